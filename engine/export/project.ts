import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { parseTsconfig } from 'get-tsconfig'
import * as z from 'zod'
import { UsageError } from '../../model/errors.ts'
import { readJson } from '../formats/files.ts'
import { writeJson } from '../formats/output-files.ts'
import { findAbove, tsconfigFor } from '../targets/project-files.ts'
import type { Sources } from './sources.ts'
import { sourcesOf } from './sources.ts'

export interface Project {
  /** The folder that stands for the user's working folder. */
  cwd: string
  /** Where one of the user's files is, from that folder. */
  pathOf(file: string): string
  /** From the top of the export. */
  copied: string[]
  sources: Sources
}

const PROJECT = 'project'

const isModule = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path)
/** What is installed anew, or is likely to hold secrets. It is copied only if it is named itself. */
const isLeftOut = (name: string): boolean => name.startsWith('.') || name === 'node_modules' || name === '__pycache__'

function filesUnder(path: string): string[] {
  if (!existsSync(path))
    throw new UsageError(`there is no file or folder ${path}. Give --include its path from this folder.`)
  if (!statSync(path).isDirectory()) return [path]
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
    isLeftOut(entry.name) || entry.isSymbolicLink() ? [] : filesUnder(join(path, entry.name)),
  )
}

/** What a bundler does not follow: a server that is found by `new URL('./server.mjs', import.meta.url)`, and Python's imports. */
function filesNamedIn(file: string): string[] {
  const beside = (pattern: RegExp): string[] =>
    [...readFileSync(file, 'utf8').matchAll(pattern)].map(([, path = '']) => resolve(dirname(file), path))
  if (file.endsWith('.py'))
    return beside(/^\s*(?:from|import) +(\w+)/gm)
      .flatMap((name) => [`${name}.py`, name].filter((path) => existsSync(path)))
      .flatMap(filesUnder)
  const named = isModule(file) ? beside(/new URL\(\s*['"](\..+?)['"],\s*import\.meta\.url/g) : []
  return named.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
}

function commonFolder(paths: readonly string[]): string {
  let folder = process.cwd()
  while (paths.some((path) => relative(folder, path).split(sep)[0] === '..')) folder = dirname(folder)
  return folder
}

/** Copies the user's files and all that they import to `project/`, with the settings under which they are loaded. */
export async function copyProject(named: readonly string[], to: string): Promise<Project> {
  const files = new Set(named.flatMap(filesUnder).map((path) => resolve(path)))
  for (const file of files) for (const other of filesNamedIn(file)) files.add(other)
  const modules = [...files].filter(isModule)
  const tsconfig = modules[0] && tsconfigFor(modules[0])
  const sources = await sourcesOf(modules, tsconfig)
  const all = [...new Set([...files, ...sources.files])]
  const manifests = new Set(sources.files.flatMap((file) => findAbove(dirname(file), 'package.json') ?? []))
  const root = commonFolder([...all, ...manifests, ...(tsconfig ? [tsconfig] : [])])
  const placeOf = (path: string): string => join(PROJECT, relative(root, path))
  mkdirSync(join(to, placeOf(process.cwd())), { recursive: true })
  for (const file of all) cpSync(file, join(to, placeOf(file)), { dereference: true })
  if (tsconfig)
    await writeJson(join(to, placeOf(tsconfig)), { compilerOptions: parseTsconfig(tsconfig).compilerOptions })
  for (const path of manifests) {
    const { type, imports } = await readJson(path, z.looseObject({}), 'a package.json')
    await writeJson(join(to, placeOf(path)), { type, imports })
  }
  return {
    cwd: placeOf(process.cwd()),
    pathOf: (file) => `./${relative('.', file)}`,
    copied: all.map(placeOf),
    sources,
  }
}

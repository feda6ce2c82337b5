import { existsSync, mkdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Target } from '../../model/contract.ts'
import { TargetError, UsageError } from '../../model/errors.ts'
import { quoted } from '../results/command-line.ts'
import { writeEntry } from './compile.ts'
import { nodeFor, ownModule, runtimeFolder } from './own-files.ts'
import { tsconfigFor } from './project-files.ts'
import { cachePath, scratchFolder } from './scratch.ts'
import { maskFor } from './secrets.ts'
import { shell } from './system-programs.ts'
import { processTarget, type TargetOptions } from './target.ts'

const json = JSON.stringify
const urlOf = (path: string): string => pathToFileURL(path).href

/** A command that speaks the line protocol. It runs in the user's folder, so that its relative paths work. */
export async function execTarget(command: string, options: TargetOptions = {}, file?: string): Promise<Target> {
  const id = file ?? maskFor(options.env ?? {})(command)
  return processTarget(
    id,
    file ? quoted(file) : `--exec ${quoted(id)}`,
    { file: shell(), args: ['-c', command], cwd: process.cwd() },
    options,
  )
}

/** A program that speaks the line protocol for the adapter that `loading` gives, as an expression. */
async function serving(
  path: string,
  loading: (specifier: (path: string) => string) => string,
  runtime?: string,
): Promise<string> {
  const program = join(scratchFolder('adapter'), 'serve.mjs')
  const packageFolders = [process.cwd(), dirname(path), ...(runtime ? [runtimeFolder(runtime)] : [])]
  await writeEntry(
    program,
    (specifier) => `import { serve } from ${specifier(ownModule('engine/targets/serve'))}
      serve(async () => ${loading(specifier)}, ${json(packageFolders)})`,
  )
  return program
}

/** One of our own adapters, found in its module by the keys in `exported`. `runtime` names the packages that a checkout has for it. */
export async function bundledTarget(
  id: string,
  path: string,
  exported: readonly string[],
  options: TargetOptions = {},
  runtime?: string,
): Promise<Target> {
  const keys = exported.map((key) => `[${json(key)}]`).join('')
  const program = await serving(path, (specifier) => `(await import(${specifier(path)}))${keys}`, runtime)
  return processTarget(id, quoted(id), { file: nodeFor(runtime), args: [program], isModule: true }, options)
}

/** What the adapter for the Agent Client Protocol is told of its agent. */
export interface AcpLaunch {
  command: string
  /** Where the command runs: in the user's folder, so that its relative paths work. Its sessions get a scratch folder. */
  folder: string
  approvals: boolean
}

/** A command that starts an agent with the Agent Client Protocol. With `approvals`, it must ask before it calls `publish`. */
export async function acpTarget(command: string, approvals: boolean, options: TargetOptions = {}): Promise<Target> {
  const id = maskFor(options.env ?? {})(command)
  const path = ownModule('adapters/acp')
  const launch: AcpLaunch = { command, folder: process.cwd(), approvals }
  const program = await serving(
    path,
    (specifier) => `(await import(${specifier(path)})).acpAdapter(JSON.parse(process.argv[2]))`,
  )
  const doctorArgs = `--acp ${quoted(id)}${approvals ? ' --acp-approvals' : ''}`
  return processTarget(
    id,
    doctorArgs,
    { file: process.execPath, args: [program, json(launch)], isModule: true },
    options,
  )
}

/** A file that does not compile, or imports what is not there, is bad input. */
function asBadFile({ message }: TargetError): UsageError | undefined {
  const [, named = '', line, cause] = /^(.+):(\d+):\d+: ERROR: (.+)$/m.exec(message) ?? []
  if (!cause) return /failed: Cannot find (module|package)/.test(message) ? new UsageError(message) : undefined
  // tsx calls each TypeScript file `.ts`.
  const file = ['.ts', '.mts', '.cts'].map((ending) => named.replace(/\.ts$/, ending)).find((each) => existsSync(each))
  return new UsageError(`${file ?? named}, line ${line}: ${cause}. Fix it, and run "steerproof doctor" on the adapter.`)
}

/** A user's adapter file. Python runs one in its language, and tsx loads any other. */
export async function fileTarget(id: string, options: TargetOptions = {}): Promise<Target> {
  const path = resolve(id)
  if (id.endsWith('.py')) return execTarget(`exec python3 ${quoted(path)}`, options, id)
  const [file, helpers] = [path, ownModule('engine/targets/adapter')].map((each) => json(urlOf(each)))
  const program = await serving(
    path,
    (specifier) =>
      `(await import(${specifier(ownModule('engine/targets/user-module'))})).importDefault(${file}, ${helpers})`,
  )
  const TSX_TSCONFIG_PATH = tsconfigFor(path)
  mkdirSync(cachePath(), { recursive: true })
  const args = ['--import', urlOf(createRequire(import.meta.url).resolve('tsx')), program]
  const envFrom = (usual: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
    ...usual,
    TSX_TSCONFIG_PATH,
    TMPDIR: cachePath(),
    STEERPROOF_TMPDIR: usual.TMPDIR,
  })
  const launch = { file: process.execPath, args, isModule: true, envFrom }
  return processTarget(id, quoted(id), launch, options).catch((error) => {
    throw error instanceof TargetError ? (asBadFile(error) ?? error) : error
  })
}

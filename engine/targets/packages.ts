import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { messageOf } from '../../model/errors.ts'
import type { Packages } from './adapter.ts'

export const packageOf = (specifier: string): string =>
  specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')

/** As Node would find it from a file in that folder. */
export function findPackage(name: string, from: string): ReturnType<Packages['find']> | undefined {
  const candidates = (createRequire(join(from, 'index.js')).resolve.paths(name) ?? []).map((modules) =>
    join(modules, name),
  )
  const folder = candidates.find((candidate) => existsSync(join(candidate, 'package.json')))
  return folder
    ? { folder, version: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version }
    : undefined
}

/** By its current name: what a package was called, and the Node that it has needed since. */
const RENAMED: ReadonlyMap<string, { was: string; node: string }> = new Map([
  ['@earendil-works/pi-coding-agent', { was: '@mariozechner/pi-coding-agent', node: '22.19' }],
])

function whyMissing(name: string, needed: readonly string[], folders: readonly string[]): string {
  const install = `npm install --save-dev ${[...new Set([...needed, name])].join(' ')}`
  const { was, node } = RENAMED.get(name) ?? {}
  return was && folders.some((from) => findPackage(was, from))
    ? `${was} is now ${name}, and the adapter needs the new package. On Node ${node} or later, run "npm uninstall ${was}", then "${install}".`
    : `${name} is not installed. Run "${install}", or "npm run runtimes" in a checkout of steerproof.`
}

/** npm only warns of a Node that is too old, and the package then fails with an error that does not name the cause. */
async function explained(
  error: unknown,
  name: string,
  { folder, version }: ReturnType<Packages['find']>,
): Promise<never> {
  const range = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).engines?.node ?? '*'
  if ((await import('semver')).default.satisfies(process.versions.node, range)) throw error
  throw new Error(
    `${name} ${version} needs Node ${range}, and does not load on ${process.versions.node}. Run steerproof with such a Node (${messageOf(error)})`,
  )
}

/** Looks from each of the folders in turn. */
export function packagesFrom(folders: readonly string[], needed: readonly string[]): Packages {
  const urls = new Map<string, string>()
  function locate(name: string): ReturnType<Packages['find']> & { from: string } {
    for (const from of folders) {
      const found = findPackage(name, from)
      if (found) return { ...found, from: join(from, 'index.js') }
    }
    throw new Error(whyMissing(name, needed, folders))
  }
  return {
    find: locate,
    async load(specifier) {
      // Loading this takes a quarter of a small adapter's start, and each kill is followed by a start.
      const { resolve } = await import('import-meta-resolve')
      const name = packageOf(specifier)
      const url = urls.get(specifier) ?? resolve(specifier, pathToFileURL(locate(name).from).href)
      urls.set(specifier, url)
      return import(url).catch((error) => explained(error, name, locate(name)))
    },
  }
}

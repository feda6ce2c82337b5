import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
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

/** One term of a range, such as `>=22.19` or `^20`. What it cannot read is met, so that no working setup is refused. */
function meets(version: readonly number[], term: string): boolean {
  const [, operator = '', digits] = /^(>=|<=|[<>=^~])?v?(\d+(?:\.\d+){0,2})(?:\.[x*])*$/i.exec(term) ?? []
  if (!digits) return true
  const differences = digits.split('.').map((part, at) => (version[at] ?? 0) - Number(part))
  const order = differences.find(Boolean) ?? 0
  if (operator === '^' || operator === '~')
    return order >= 0 && !differences.slice(0, operator === '^' ? 1 : 2).some(Boolean)
  return order === 0 ? operator !== '<' && operator !== '>' : operator.startsWith(order > 0 ? '>' : '<')
}

/** Whether a version of Node is in the range of an `engines.node`. */
export function satisfies(version: string, range: string): boolean {
  const parts = version.split('.').map((part) => Number.parseInt(part, 10))
  return range.split('||').some((alternative) =>
    alternative
      .replace(/(\S+)\s+-\s+/, '>=$1 <=')
      .replace(/([<>=^~])\s+/g, '$1')
      .split(/\s+/)
      .every((term) => meets(parts, term)),
  )
}

/** npm only warns of this, and the package then fails with an error that does not name the cause. */
export function checkNode(name: string, { folder, version }: ReturnType<Packages['find']>): void {
  const range = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).engines?.node
  const running = process.versions.node
  if (typeof range === 'string' && !satisfies(running, range))
    throw new Error(
      `${name} ${version} needs Node ${range}, and this is Node ${running}. Run steerproof with such a Node, or install a release of the package that supports this one.`,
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
      const url = urls.get(specifier) ?? resolve(specifier, pathToFileURL(locate(packageOf(specifier)).from).href)
      urls.set(specifier, url)
      return import(url)
    },
  }
}

import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Packages } from './adapter.ts'

const packageOf = (specifier: string): string => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')

/** Looks from each of the folders in turn, as Node would from a file in it. */
export function packagesFrom(folders: readonly string[], needed: readonly string[]): Packages {
  const urls = new Map<string, string>()
  function locate(name: string): { from: string; folder: string } {
    for (const from of folders.map((folder) => join(folder, 'index.js'))) {
      const candidates = (createRequire(from).resolve.paths(name) ?? []).map((modules) => join(modules, name))
      const folder = candidates.find((candidate) => existsSync(join(candidate, 'package.json')))
      if (folder) return { from, folder }
    }
    const names = [...new Set([...needed, name])].join(' ')
    throw new Error(
      `${name} is not installed. Run "npm install --save-dev ${names}", or "npm run runtimes" in a checkout of steerproof.`,
    )
  }
  return {
    find(name) {
      const { folder } = locate(name)
      return { folder, version: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version }
    },
    async load(specifier) {
      // Loading this takes a quarter of a small adapter's start, and each kill is followed by a start.
      const { resolve } = await import('import-meta-resolve')
      const url = urls.get(specifier) ?? resolve(specifier, pathToFileURL(locate(packageOf(specifier)).from).href)
      urls.set(specifier, url)
      return import(url)
    },
  }
}

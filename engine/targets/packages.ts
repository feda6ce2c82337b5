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

/** Looks from each of the folders in turn. */
export function packagesFrom(folders: readonly string[], needed: readonly string[]): Packages {
  const urls = new Map<string, string>()
  function locate(name: string): ReturnType<Packages['find']> & { from: string } {
    for (const from of folders) {
      const found = findPackage(name, from)
      if (found) return { ...found, from: join(from, 'index.js') }
    }
    const names = [...new Set([...needed, name])].join(' ')
    throw new Error(
      `${name} is not installed. Run "npm install --save-dev ${names}", or "npm run runtimes" in a checkout of steerproof.`,
    )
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

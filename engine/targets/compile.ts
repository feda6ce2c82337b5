import { readFile, writeFile } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Plugin } from 'esbuild'
import { isCheckout, packageRoot } from './own-files.ts'

/** Takes in our own source. All other code is loaded by Node, from where it is. */
const inPlace: Plugin = {
  name: 'in-place',
  setup(plugin) {
    plugin.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData) return undefined
      const found = await plugin.resolve(path, { kind, resolveDir, pluginData: true })
      return { path: isAbsolute(found.path) ? pathToFileURL(found.path).href : path, external: true }
    })
    plugin.onLoad({ filter: /own-files\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path).href)),
      loader: 'ts',
    }))
  },
}

/**
 * Writes a module that plain Node can run. `contentsOf` gets what makes a specifier of one of our files. In a checkout
 * those are TypeScript, and a loader that compiles at each start would take longer than a small runtime does.
 */
export async function writeEntry(
  outfile: string,
  contentsOf: (specifier: (path: string) => string) => string,
): Promise<void> {
  const contents = contentsOf((path) => JSON.stringify(isCheckout ? path : pathToFileURL(path).href))
  if (!isCheckout) return writeFile(outfile, contents)
  const { build } = await import('esbuild')
  const stdin = { contents, resolveDir: packageRoot }
  await build({ stdin, outfile, bundle: true, format: 'esm', platform: 'node', conditions: [], plugins: [inPlace] })
}

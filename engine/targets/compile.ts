import { readFile } from 'node:fs/promises'
import { dirname, isAbsolute } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type BuildFailure, build, type Loader, type Plugin, transform } from 'esbuild'
import { messageOf, UsageError } from '../../model/errors.ts'
import { ownModule, packageRoot } from './own-files.ts'

const TYPESCRIPT = /\.[cm]?tsx?$/

/** Takes in the adapter and the TypeScript that it imports. All other code is loaded by Node, from where it is. */
const inPlace = (adapter: string): Plugin => ({
  name: 'in-place',
  setup(plugin) {
    plugin.onResolve({ filter: /./ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
      if (pluginData) return undefined
      const wanted = path === 'steerproof' ? ownModule('engine/targets/adapter') : path
      const found = await plugin.resolve(wanted, { kind, importer, resolveDir, pluginData: true })
      if (found.errors.length > 0) return kind === 'import-statement' ? found : { external: true }
      if (path === adapter || !isAbsolute(found.path) || TYPESCRIPT.test(found.path) || found.path.endsWith('.json')) {
        return { path: found.path, external: found.external }
      }
      return { path: kind === 'require-call' ? found.path : pathToFileURL(found.path).href, external: true }
    })
    plugin.onLoad({ filter: /\.[cm]?[jt]sx?$/ }, async ({ path }) => {
      const [file, folder, url] = [path, dirname(path), pathToFileURL(path).href].map((text) =>
        JSON.stringify(text),
      ) as [string, string, string]
      const define = {
        'import.meta.url': url,
        'import.meta.filename': file,
        'import.meta.dirname': folder,
        __filename: file,
        __dirname: folder,
      }
      // Our own classes are built with assigned fields, as tsconfig.json says, which is much faster in base classes.
      const tsconfigRaw = { compilerOptions: { useDefineForClassFields: !path.startsWith(packageRoot) } }
      const loader: Loader = path.endsWith('x') ? 'tsx' : 'ts'
      return {
        contents: (
          await transform(await readFile(path, 'utf8'), {
            loader,
            define,
            sourcefile: path,
            target: 'node20',
            tsconfigRaw,
          })
        ).code,
      }
    })
  },
})

/**
 * Writes `contents`, with the TypeScript that it imports, as a module that plain Node can run. A check starts an adapter
 * hundreds of times, and a loader that compiles at each start would take about as long as the runtime itself.
 */
export async function compile(contents: string, adapter: string, outfile: string): Promise<void> {
  const text = JSON.stringify
  await build({
    stdin: { contents, resolveDir: dirname(adapter) },
    banner: { js: `const require = (await import('node:module')).createRequire(${text(adapter)})` },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    conditions: [],
    logLevel: 'silent',
    plugins: [inPlace(adapter)],
  }).catch((error: BuildFailure) => {
    const [first] = error.errors ?? []
    const place = first?.location ? `${first.location.file}, line ${first.location.line}` : adapter
    throw new UsageError(
      `${place}: ${first?.text ?? messageOf(error)}. Fix the adapter, and run "steerproof doctor" on it.`,
    )
  })
}

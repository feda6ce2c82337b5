import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { cachedBuild } from './build-cache.ts'
import type { Untyped } from './untyped.ts'

/** Temporal runs workflows from a bundle. */
export async function bundleOf(workflowsPath: string, sdk: Untyped, modules: string): Promise<{ codePath: string }> {
  async function bundle(cache: string): Promise<string> {
    // Its compiler would unpack itself into the scratch home, where each write is a crash point.
    process.env.SWC_NATIVE_BINDING_CACHE = cache
    const { code } = await sdk.bundleWorkflowCode({
      workflowsPath,
      logger: new sdk.DefaultLogger('WARN'),
      webpackConfigHook: (config: Untyped) => ({
        ...config,
        resolve: { ...config.resolve, modules: [...config.resolve.modules, modules] },
        // Each start parses the source map, so it is the smallest that the worker takes.
        devtool: 'inline-nosources-cheap-source-map',
      }),
    })
    return code
  }
  // The workflow may import any file beside it.
  const beside = readdirSync(dirname(workflowsPath)).map((name) => join(dirname(workflowsPath), name))
  const sources = [join(modules, '@temporalio/worker/package.json'), ...beside].map((path) => readFileSync(path))
  return { codePath: await cachedBuild(modules, '.js', sources, bundle) }
}

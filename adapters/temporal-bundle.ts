import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Untyped } from './untyped.ts'

/** Temporal runs workflows from a bundle, which takes it seconds to make. So the bundle is kept among `modules`. */
export async function bundleOf(workflowsPath: string, sdk: Untyped, modules: string): Promise<{ codePath: string }> {
  const hash = createHash('sha256').update(readFileSync(join(modules, '@temporalio/worker/package.json')))
  // The workflow may import any file beside it.
  const folder = dirname(workflowsPath)
  for (const name of readdirSync(folder)) hash.update(readFileSync(join(folder, name)))
  const codePath = join(modules, '.cache/steerproof', `${hash.digest('hex')}.js`)
  if (existsSync(codePath)) return { codePath }
  mkdirSync(dirname(codePath), { recursive: true })
  // Its compiler would unpack itself into the scratch home, where each write is a crash point.
  process.env.SWC_NATIVE_BINDING_CACHE = dirname(codePath)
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
  // Another start may read it at any moment.
  writeFileSync(`${codePath}.${process.pid}`, code)
  renameSync(`${codePath}.${process.pid}`, codePath)
  return { codePath }
}

import { fileURLToPath } from 'node:url'
import { resolve } from 'import-meta-resolve'
import type { Untyped } from '../../adapters/untyped.ts'
import { nodeFor } from '../../engine/targets/own-files.ts'
import { rpcOver } from '../../engine/targets/programs.ts'
import { home, start, urls } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

export interface Life {
  /** Calls a function of the program. */
  call(method: string, ...params: unknown[]): Promise<Untyped>
  crash(): Promise<unknown>
  isSynced(text: string): boolean
}

/** Starts the runtime's program in this folder, which gets the model's URL, a folder for data, and these modules. */
export function lifeOf(runtime: string, modules: string[], isTraced = false): Life {
  const from = new URL(`../packages/${runtime}/`, import.meta.url).href
  const script = fileURLToPath(new URL(`${runtime}-agent.mjs`, import.meta.url))
  const args = [script, urls.modelUrl, home, ...modules.map((name) => resolve(`@earendil-works/${name}`, from))]
  const { command, isSynced } = watchingSyncs(nodeFor(runtime), args)
  const env = { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' }
  const program = isTraced ? start(...command, env) : start(nodeFor(runtime), args, env)
  const rpc = rpcOver(program, async () => undefined)
  return { call: (method, ...params) => rpc(method, params), crash: program.crash, isSynced }
}

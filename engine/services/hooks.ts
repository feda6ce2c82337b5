import { setTimeout as sleep } from 'node:timers/promises'
import { traceOf } from '../../model/errors.ts'
import type { Adapter, ServiceHooks } from '../targets/adapter.ts'

/** Set in the process that runs the hooks. */
export const RUNS_HOOKS = 'STEERPROOF_HOOKS'

/** Once steerproof is gone: how long a running hook is waited for, and how long all may take. */
const LAST_HOOK_MS = 1000
const TEAR_DOWN_MS = 10_000

export interface HookCall {
  id: number
  service: string
  hook: keyof ServiceHooks
  scope: string
  /** JSON. */
  state?: string | undefined
}

export interface HookAnswer {
  id: number
  /** JSON. */
  value?: string | undefined
  error?: string
}

/** Runs the hooks of an adapter's services, in a process that no crash takes. It outlives steerproof to clean up. */
export function serveHooks(loading: Promise<Adapter | undefined>): void {
  const open = new Map<string, HookCall>()
  let uncaught: Error | undefined
  let last: Promise<unknown> = Promise.resolve()
  async function run(call: HookCall): Promise<unknown> {
    const { service, hook, scope, state } = call
    const hooks = (await loading)?.services?.[service] as ServiceHooks
    if (uncaught && hook !== 'tearDown') throw uncaught
    if (hook === 'url') return hooks.url
    if (hook === 'setUp') open.set(scope + service, call)
    const value = await (hook === 'restore' ? hooks.restore(scope, JSON.parse(state ?? 'null')) : hooks[hook]?.(scope))
    if (hook === 'tearDown') open.delete(scope + service)
    return hook === 'capture' ? value : undefined
  }
  process.on('message', (call: HookCall) => {
    const answered = run(call)
      .then((value): HookAnswer => ({ id: call.id, value: JSON.stringify(value) }))
      .catch((error): HookAnswer => ({ id: call.id, error: traceOf(error) }))
      .then((answer) => process.send?.(answer, undefined, {}, () => {}))
    last = Promise.all([last, answered]).then(() => {})
  })
  // A client's `error` event must not take away the process that is to clean up.
  process.on('uncaughtException', (error) => {
    uncaught ??= error
  })
  process.on('disconnect', async () => {
    setTimeout(process.exit, TEAR_DOWN_MS)
    await Promise.race([last, sleep(LAST_HOOK_MS)])
    await Promise.allSettled([...open.values()].map((call) => run({ ...call, hook: 'tearDown' })))
    process.exit()
  })
}

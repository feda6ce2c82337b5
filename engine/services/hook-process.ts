import { spawn } from 'node:child_process'
import type { Launch } from '../targets/child.ts'
import { targetFailure } from '../targets/failures.ts'
import type { ProcessOptions } from '../targets/process-host.ts'
import { type HookAnswer, type HookCall, RUNS_HOOKS } from './hooks.ts'

export type CallHook = (call: Omit<HookCall, 'id'>) => Promise<string | undefined>

const ENDED = 'the process of the hooks has ended'

/** Starts the adapter once more, to run its hooks. It is not killed with the targets, because it has to clean up. */
export function startHooks({ file, args, cwd, env }: Launch, options: ProcessOptions): CallHook {
  const child = spawn(file, args, {
    cwd,
    env: { ...env, [RUNS_HOOKS]: '1' },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  child.unref()
  const waiting = new Map<number, (answer: Omit<HookAnswer, 'id'>) => void>()
  child.on('message', ({ id, ...answer }: HookAnswer) => waiting.get(id)?.(answer)).channel?.unref()
  child.on('exit', () => {
    for (const answer of waiting.values()) answer({ error: ENDED })
  })
  let calls = 0
  return async (call) => {
    const id = ++calls
    let timer: NodeJS.Timeout | undefined
    const { value, error } = await new Promise<Omit<HookAnswer, 'id'>>((resolve) => {
      waiting.set(id, resolve)
      timer = setTimeout(resolve, options.timeoutMs, { error: `it did not end within ${options.timeoutMs / 1000} s` })
      child.send({ ...call, id }, (failure) => failure && resolve({ error: ENDED }))
    })
    clearTimeout(timer)
    waiting.delete(id)
    if (error)
      throw targetFailure(options, `failed in "${call.hook}" of its service ${call.service}: ${options.mask(error)}`)
    return value
  }
}

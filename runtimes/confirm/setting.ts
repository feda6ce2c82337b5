import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { writeFolder } from '../../engine/storage/folders.ts'
import { kill } from '../../engine/targets/descendants.ts'
import { environmentIn, NEW_SITE } from '../../engine/targets/environment.ts'
import { loopback } from '../../engine/targets/loopback/server.ts'
import { networkFor } from '../../engine/targets/network.ts'
import { runtimeFolder } from '../../engine/targets/own-files.ts'
import { ignoringFullDisk, type Program } from '../../engine/targets/programs.ts'
import { newSitePath, watchGroup } from '../../engine/targets/scratch.ts'
import type { Port } from '../../model/contract.ts'
import type { ModelRequest } from '../../model/vocabulary.ts'

// These scripts confirm findings with no adapter, engine or rule. They share only the loopback model and a scratch home.

// They run under scripts/offline, where the machine's own network has only loopback.
const server = loopback(await (await networkFor(true, undefined)).listen())
export const home: string = newSitePath()
writeFolder(home, NEW_SITE)
export const requests: ModelRequest[] = []

/**
 * The model says "Done." at once. The last message can ask it to HANG, to WAIT, or to CALL a tool, or TWO or THREE. That
 * is `lookup`, unless it says `CALL:name`. A tool of the MCP server answers "It ran.".
 */
const answerAsk: Port['ask'] = (ask, answer) => {
  if (ask.type === 'tool') answer({ text: 'It ran.' } as never)
  if (ask.type !== 'model') return
  requests.push(ask.request)
  const last = ask.request.messages.at(-1)?.text ?? ''
  const count = ['CALL', 'TWO', 'THREE'].findLastIndex((word) => last.includes('CALL') && last.includes(word)) + 1
  const ids = ['call_1', 'call_2', 'call_3'].slice(0, count)
  const calls = ids.map((id) => ({ id, name: /CALL:(\w+)/.exec(last)?.[1] ?? 'lookup', args: '{}' }))
  if (!last.includes('HANG')) setTimeout(answer, last.includes('WAIT') ? 2000 : 0, { text: 'Done.', calls } as never)
}
const stored = new Map<string, unknown>()

export const { urls } = server.route(home, () => ({
  stored,
  arrive: (deliver) => deliver?.(answerAsk),
  fail(what) {
    throw new Error(what)
  },
}))

export const environment = (more: Record<string, string>): NodeJS.ProcessEnv => environmentIn(home, server.origin, more)
export const installed = (runtime: string, path: string): string => join(runtimeFolder(runtime), 'node_modules', path)

export function start(
  file: string,
  args: string[],
  env: Record<string, string>,
): Program & { crash(): Promise<unknown> } {
  const program = spawn('sh', ignoringFullDisk(file, args), {
    cwd: home,
    env: environment(env),
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  watchGroup(program.pid as number)
  const closed = new Promise((resolve) => program.once('close', resolve))
  return Object.assign(program, {
    crash() {
      kill(-(program.pid as number))
      return closed
    },
  })
}

const textOf = ({ messages }: ModelRequest): string => messages.map(({ text }) => text).join('\n')

/** Waits for the first request that holds the text. */
export async function requestWith(text: string): Promise<ModelRequest & { text: string }> {
  for (let tries = 0; tries < 1200; tries++, await sleep(50)) {
    const request = requests.find((each) => textOf(each).includes(text))
    if (request) return { ...request, text: textOf(request) }
  }
  throw new Error(`the model never got "${text}"`)
}

export const everSent = (text: string): boolean => requests.some((request) => textOf(request).includes(text))

export function confirm(rule: string, what: string, isSo: boolean): void {
  console.log(`${isSo ? 'confirmed' : 'NOT CONFIRMED'} ${rule}: ${what}`)
  if (!isSo) process.exitCode = 1
}

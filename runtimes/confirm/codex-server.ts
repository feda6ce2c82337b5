import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CODEX_ENV, codexConfig, codexProgram } from '../../adapters/codex-config.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { runtimeFolder } from '../../engine/targets/own-files.ts'
import { packagesFrom } from '../../engine/targets/packages.ts'
import { printed, rpcOver } from '../../engine/targets/programs.ts'
import { home, requestWith, start, urls } from './setting.ts'

writeFileSync(join(home, 'config.toml'), codexConfig(urls.modelUrl, 'm'))

export const SERVE: [string, string[]] = [codexProgram(packagesFrom([runtimeFolder('codex')], [])), ['app-server']]
export const say = (text: string): object => ({ input: [{ type: 'text', text }] })

export interface Life {
  call(method: string, params: object): Promise<Untyped>
  /** Resolves at the next notification of this kind. */
  next(method: string): Promise<void>
  pid: number
}

/** Starts the server, and kills it when `use` is done. Of a reply's tool calls, only the first gets a result. */
export async function life<T>(use: (codex: Life) => Promise<T>, command = SERVE): Promise<T> {
  const codex = start(...command, { ...CODEX_ENV, CODEX_HOME: home })
  const waiting = new Map<string, () => void>()
  const call = rpcOver(codex, async (method, params: Untyped) => {
    if (method !== 'item/tool/call') return waiting.get(method)?.()
    if (params.callId === 'call_1') return { contentItems: [{ type: 'inputText', text: 'ok' }], success: true }
    waiting.get(method)?.()
    return new Promise(() => {})
  })
  await call('initialize', { clientInfo: { name: 'confirm', version: '1' }, capabilities: { experimentalApi: true } })
  const next = (method: string): Promise<void> => new Promise((resolve) => waiting.set(method, resolve))
  return use({ call, next, pid: codex.pid as number }).finally(codex.crash)
}

/** From now on, each of its writes to this file takes longer. `delay` is as strace takes it. */
export async function slowWrites(pid: number, path: string, delay: string): Promise<void> {
  const slowing = `exec strace -f -p ${pid} -o /dev/null -P "$0" -e inject=write:${delay} 2>&1`
  await printed(start('sh', ['-c', slowing, path], {}), /attached/)
}

/** What the model is sent when a new server resumes the thread, and gets a prompt. */
export const afterRestart = (threadId: string, command = SERVE): ReturnType<typeof requestWith> =>
  life(async ({ call }) => {
    await call('thread/resume', { threadId })
    await call('turn/start', { threadId, ...say(`after ${threadId}`) })
    return requestWith(`after ${threadId}`)
  }, command)

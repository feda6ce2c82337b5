import { join } from 'node:path'
import { OPENCODE_ENV } from '../../adapters/opencode-server.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { printed } from '../../engine/targets/programs.ts'
import { home, installed, start } from './setting.ts'

/** With no body, it is a GET. */
export type Post = (path: string, body?: object) => Promise<Untyped>

export const SERVE: [string, string[]] = [
  installed('opencode', `opencode-${process.platform}-${process.arch}/bin/opencode`),
  ['serve', '--hostname', '127.0.0.1', '--port', '0'],
]

/** Starts the server, and kills it when `use` is done. */
export async function life(use: (post: Post, pid: number) => Promise<unknown>, command = SERVE): Promise<void> {
  const opencode = start(...command, { ...OPENCODE_ENV, HOME: home, PATH: `${join(home, 'bin')}:${process.env.PATH}` })
  const origin = await printed(opencode, /http:\/\/127\.0\.0\.1:\d+/)
  await use(async (path, body) => {
    const response = await fetch(origin + path, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json' },
      body: body ? JSON.stringify(body) : null,
    })
    if (!response.ok) throw new Error(`${path}: ${response.status}`)
    return JSON.parse((await response.text()) || 'null')
  }, opencode.pid as number).finally(opencode.crash)
}

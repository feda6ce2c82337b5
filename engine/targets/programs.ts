import { type ChildProcessByStdio, spawn } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import split from 'split2'

export type Program = ChildProcessByStdio<Writable, Readable, null>

/** The arguments for `sh`. A write past the limit that stands for a full disk must be an error, and by default it is a fatal signal. */
export const ignoringFullDisk = (file: string, args: string[]): string[] => [
  '-c',
  'trap "" XFSZ; exec "$@"',
  'sh',
  file,
  ...args,
]

/** Starts a runtime's program in the adapter's process group, so that a crash takes both. If it ends, so does the adapter. */
export function spawnRuntime(file: string, args: string[], env: Record<string, string> = {}): Program {
  const program = spawn('sh', ignoringFullDisk(file, args), {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  // SIGTERM goes to the program too, and its shutdown must not be cut short by the adapter's.
  process.on('SIGTERM', () => {})
  program.once('exit', (code) => process.exit(code || 1))
  return program
}

/** Resolves with the first match of the pattern in the program's output, such as the address that it listens on. */
export const printed = (program: Program, pattern: RegExp): Promise<string> =>
  new Promise((resolve) => {
    program.stdout.pipe(split()).on('data', (line: string) => {
      // Its output is evidence too.
      process.stderr.write(`${line}\n`)
      const [match] = pattern.exec(line) ?? []
      if (match) resolve(match)
    })
  })

export class RpcError extends Error {
  code = 0
}

export type Rpc = <T = unknown>(method: string, params: object) => Promise<T>

const write = (program: Program, message: object): void =>
  void program.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)

/** A JSON-RPC message that gets no answer. */
export const notify = (program: Program, method: string, params: object): void => write(program, { method, params })

/** Ends the adapter with this as its last output, where a stack would hide it. */
function giveUp(why: string): never {
  console.error(`error: ${why}`)
  process.exit(1)
}

/**
 * JSON-RPC in lines on a program's standard input and output. `serve` gets the program's own requests and notices, and
 * refuses one by throwing an `RpcError`.
 */
export function rpcOver(program: Program, serve: (method: string, params: unknown) => Promise<unknown>): Rpc {
  const waiting = new Map<number, { resolve(result: never): void; reject(error: RpcError): void }>()
  async function hear(line: string): Promise<void> {
    if (!line.trimStart().startsWith('{')) throw new Error(`the program printed a line that is not JSON-RPC: ${line}`)
    const { id, method, params, result, error } = JSON.parse(line)
    if (method !== undefined) {
      const answer = await serve(method, params).then(
        (served) => ({ result: served ?? null }),
        (refusal) => {
          if (!(refusal instanceof RpcError)) throw refusal
          return { error: { code: refusal.code, message: refusal.message } }
        },
      )
      if (id !== undefined) write(program, { id, ...answer })
    } else if (error) waiting.get(id)?.reject(Object.assign(new RpcError(), error))
    else waiting.get(id)?.resolve(result as never)
  }
  // A program that has ended cannot be written to, and its exit says more than that error.
  program.stdin.on('error', () => {})
  program.stdout
    .pipe(split())
    .on('data', (line: string) => line.trim() && hear(line).catch((error) => giveUp(error.message)))
  return (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(waiting.size + 1, { resolve, reject })
      write(program, { id: waiting.size, method, params })
    })
}

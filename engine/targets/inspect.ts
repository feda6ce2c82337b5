import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import split from 'split2'
import type { Inspect } from '../../model/contract.ts'
import { messageOf } from '../../model/errors.ts'
import type { Launch } from './child.ts'
import { INSPECT_PORT, waitingForDebugger } from './debugger-port.ts'

/** Runs in the target's network, and joins its standard input and output to a port there. */
const RELAY = `const socket = require('node:net').connect(process.argv[1], '127.0.0.1').on('close', process.exit).on('error', () => {})
  process.stdin.pipe(socket).pipe(process.stdout)`

/** A target has a network of its own, so the debugger's port on this machine is passed through to it. */
async function relay({ network, cwd }: Launch, port: number): Promise<() => void> {
  const [enter, ...args] = network.entering(cwd)
  if (!enter) return () => {}
  const server = createServer((socket) => {
    const child = spawn(enter, [...args, process.execPath, '-e', RELAY, String(port)], {
      stdio: ['pipe', 'pipe', 'ignore'],
    })
    for (const stream of [socket, child.stdin]) stream.on('error', () => socket.destroy())
    socket.pipe(child.stdin)
    child.stdout.pipe(socket)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new Error(`the debugger's port is taken: ${messageOf(error)}. Give --inspect another`)
  })
  return () => void server.close()
}

/** The launch of a process that waits for a debugger, and what to call when it is gone. */
export async function inspected(
  launch: Launch,
  { port, onOutput }: Inspect,
  isModule: boolean,
): Promise<[Launch, () => void]> {
  const lines = split().on('data', (line: string) => onOutput(launch.mask(line)))
  // An adapter module waits by itself, once it is loaded.
  const env = { ...launch.env, [INSPECT_PORT]: String(port), ...(!isModule && waitingForDebugger(launch.env, port)) }
  function print(text: string): void {
    launch.onOutput?.(text)
    lines.write(text)
  }
  return [{ ...launch, env, onOutput: print }, await relay(launch, port)]
}

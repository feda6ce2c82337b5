import { readSync } from 'node:fs'
import { createInterface } from 'node:readline'
import type { Host, Port } from '../../model/contract.ts'
import { messageOf } from '../../model/errors.ts'
import type { EngineLine, HostLine } from '../../model/lines.ts'
import type { Adapter } from './adapter.ts'
import { contextFor } from './context.ts'
import { packagesFrom } from './packages.ts'
import { RuntimeHost } from './runtime-host.ts'

const BLOCKING_ANSWERS = 3

/** The engine sends one such answer at a time, so a newline ends it. */
function readBlockingAnswer(): unknown {
  const chunks: Buffer[] = []
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const buffer = Buffer.alloc(4096)
    const length = readSync(BLOCKING_ANSWERS, buffer)
    if (length === 0) process.exit(1)
    chunks.push(buffer.subarray(0, length))
  }
  return JSON.parse(Buffer.concat(chunks).toString()).answer
}

function checked(adapter: Adapter | undefined): Adapter {
  if (typeof adapter?.start === 'function') return adapter
  throw new Error('the file has no adapter. End it with "export default defineAdapter({ … })".')
}

/** Speaks the line protocol for a module's adapter. This runs in the target's process. */
export async function serve(load: () => Promise<Adapter | undefined>, packageFolders: string[]): Promise<void> {
  const write = process.stdout.write.bind(process.stdout)
  const say = (line: HostLine): boolean => write(`${JSON.stringify(line)}\n`)
  // What the runtime prints must not get between the protocol's lines.
  process.stdout.write = process.stderr.write.bind(process.stderr)
  const breakDown = (error: unknown): void => void say({ type: 'broke', message: messageOf(error) })

  const waiting = new Map<number, (answer: never) => void>()
  let now = 0
  let asks = 0
  const port: Port = {
    now: () => now,
    took: () => {},
    tell: say,
    ask(ask, then, blocking) {
      const id = ++asks
      say({ ...ask, id, blocking })
      if (blocking) then(readBlockingAnswer() as never)
      else waiting.set(id, then)
    },
  }

  let host: RuntimeHost | Host
  async function handle(line: Exclude<EngineLine, { type: 'answer' }>): Promise<void> {
    if (line.type === 'describe' || line.type === 'start') {
      const adapter = checked(await load())
      const needed = typeof adapter.version === 'object' ? adapter.version.of : []
      const packages = packagesFrom(packageFolders, needed)
      Object.assign(process.env, adapter.env)
      if (line.type === 'start') {
        const started = await adapter.start(contextFor(line, port, packages))
        host = 'command' in started ? started : new RuntimeHost(started, port)
      } else {
        const [installed] = needed.map((name) => packages.find(name).version)
        say({ ...adapter, type: 'description', version: installed ?? (adapter.version as string | undefined) })
      }
    } else if (line.type !== 'settle') await host.command(line)
    else if (host instanceof RuntimeHost)
      host.settle(line.session).then(() => say({ type: 'settled', id: line.id }), breakDown)
    else say({ type: 'settled', id: line.id })
  }

  let handled = Promise.resolve()
  for await (const text of createInterface({ input: process.stdin })) {
    const line: EngineLine = JSON.parse(text)
    now = line.now ?? now
    if (line.type !== 'answer') handled = handled.then(() => handle(line)).catch(breakDown)
    else {
      waiting.get(line.id)?.(line.answer as never)
      waiting.delete(line.id)
    }
    // A host in lockstep handles each line before it sees the next.
    await Promise.race([handled, new Promise(setImmediate)])
  }
  process.exit()
}

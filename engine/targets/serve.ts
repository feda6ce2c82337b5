import { readSync } from 'node:fs'
import { createInterface } from 'node:readline'
import type { Host, Port } from '../../model/contract.ts'
import { traceOf } from '../../model/errors.ts'
import type { EngineLine, HostLine } from '../../model/lines.ts'
import type { Answers, Ask } from '../../model/protocol.ts'
import { RUNS_HOOKS, serveHooks } from '../services/hooks.ts'
import type { Adapter, Packages } from './adapter.ts'
import { contextFor } from './context.ts'
import { INSPECT_PORT, waitingForDebugger } from './debugger-port.ts'
import { MOVED, type Moving } from './moving.ts'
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

type Say = (line: HostLine) => void

/** One life's end of the protocol. Once it is over, whatever its runtime still says or asks goes nowhere. */
class Life implements Port {
  host: RuntimeHost | Host | undefined
  time = 0
  #say: Say | undefined
  readonly #waiting = new Map<number, (answer: never) => void>()
  #asks = 0

  constructor(say: Say) {
    this.#say = say
  }

  now(): number {
    return this.time
  }

  took(): void {}

  tell(line: HostLine): void {
    this.#say?.(line)
  }

  ask<A extends Ask>(ask: A, then: (answer: Answers[A['type']]) => void, blocking?: boolean): void {
    if (!this.#say) return
    const id = ++this.#asks
    this.#say({ ...ask, id, blocking })
    if (blocking) then(readBlockingAnswer() as never)
    else this.#waiting.set(id, then)
  }

  answer(id: number, answer: unknown): void {
    this.#waiting.get(id)?.(answer as never)
    this.#waiting.delete(id)
  }

  breakDown = (error: unknown): void => this.tell({ type: 'broke', message: traceOf(error) })

  end(): void {
    this.#say = undefined
  }
}

interface Loaded {
  adapter: Adapter
  packages: Packages
  needed: string[]
}

function prepare(adapter: Adapter | undefined, packageFolders: string[]): Loaded {
  if (typeof adapter?.start !== 'function')
    throw new Error('the file has no adapter. End it with "export default defineAdapter({ … })".')
  const needed = typeof adapter.version === 'object' ? adapter.version.of : []
  return { adapter, packages: packagesFrom(packageFolders, needed), needed }
}

async function awaitDebugger({ inspects }: Adapter, port: number): Promise<void> {
  if (inspects === 'server') return void Object.assign(process.env, waitingForDebugger(process.env, port))
  ;(await import('node:inspector')).open(port, '127.0.0.1', true)
  // biome-ignore lint/suspicious/noDebugger: The adapter is loaded, and has not started. Set breakpoints now.
  debugger
}

async function handle(
  line: Exclude<EngineLine, { type: 'answer' }>,
  life: Life,
  loaded: Promise<Loaded>,
): Promise<void> {
  const { host } = life
  if (line.type === 'describe' || line.type === 'start') {
    const { adapter, packages, needed } = await loaded
    Object.assign(process.env, adapter.env)
    if (line.type === 'start') {
      if (process.env[INSPECT_PORT]) await awaitDebugger(adapter, Number(process.env[INSPECT_PORT]))
      const started = await adapter.start(contextFor(line, life, packages))
      life.host = 'command' in started ? started : new RuntimeHost(started, life, adapter.traits)
    } else {
      const installed = Object.fromEntries(needed.map((name) => [name, packages.find(name).version]))
      const version = Object.values(installed)[0] ?? (adapter.version as string | undefined)
      life.tell({
        ...adapter,
        type: 'description',
        version,
        packages: installed,
        services: Object.keys(adapter.services ?? {}),
      })
    }
  } else if (line.type !== 'settle') await host?.command(line)
  else {
    const settled = host instanceof RuntimeHost ? host.settle(line.session) : host?.idle?.()
    Promise.resolve(settled).then(() => life.tell({ type: 'settled', id: line.id }), life.breakDown)
  }
}

/** Speaks the line protocol for a module's adapter. This runs in the target's process. */
export async function serve(load: () => Promise<Adapter | undefined>, packageFolders: string[]): Promise<void> {
  if (process.env[RUNS_HOOKS]) return serveHooks(load())
  const write = process.stdout.write.bind(process.stdout)
  const say: Say = (line) => void write(`${JSON.stringify(line)}\n`)
  // What the runtime prints must not get between the protocol's lines.
  process.stdout.write = process.stderr.write.bind(process.stderr)

  // Earlier lives are kept, because a collected runtime may close its files, and a crashed one never does.
  const lives = [new Life(say)]
  let loaded: Promise<Loaded> | undefined
  let handled = Promise.resolve()
  for await (const text of createInterface({ input: process.stdin })) {
    const line: EngineLine & Moving = JSON.parse(text)
    if (line.moved) {
      lives.at(-1)?.end()
      lives.push(new Life(say))
      process.chdir(line.moved.cwd)
      Object.assign(process.env, line.moved.env)
      write(`${MOVED}\n`)
    }
    const life = lives.at(-1) as Life
    life.time = line.now ?? life.time
    if (line.type === 'answer') life.answer(line.id, line.answer)
    else {
      loaded ??= load().then((adapter) => prepare(adapter, packageFolders))
      const ready = loaded
      handled = handled.then(() => handle(line, life, ready)).catch(life.breakDown)
    }
    // A host in lockstep handles each line before it sees the next.
    await Promise.race([handled, new Promise(setImmediate)])
  }
  process.exit()
}

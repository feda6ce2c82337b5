import { runChart } from '../../model/charts/work-item.ts'
import { idsOf } from '../../model/identity.ts'
import { tokenFor } from '../../model/tokens.ts'
import type { Input } from '../../model/vocabulary.ts'
import type { Fallback, Op, Update } from '../../model/work-item.ts'
import { DEFAULT_PARTS } from './parts.ts'
import type { Runner, RunnerDesign } from './runner.ts'

/** The fresh updates that would go into the next steer. One steer has one sender. */
const batchOf = ({ memory: { fresh } }: Runner): Update[] => fresh.filter(({ sender }) => sender === fresh[0]?.sender)

function authorityOf({ memory: { run, fresh }, design }: Runner): string {
  const starter = run.item.at(-1) as Update
  return design.parts.provenance(fresh[0] ?? starter, starter)
}

/** Each attempt has a session of its own, as it has a sandbox of its own. */
export function announce(
  runner: Runner,
  kind: 'prompt' | 'steer',
  updates: readonly Update[],
  session?: string,
): Input {
  const { memory, design } = runner
  session ??= memory.sending?.input.session ?? `${memory.run.id}.${memory.run.attempt}`
  const id = kind === 'prompt' ? session : `${session}.steer-${memory.steers}`
  const token = tokenFor(id)
  const input = {
    id,
    kind,
    session,
    sender: authorityOf(runner),
    token,
    text: `${token}\n${design.parts.envelope(updates)}`,
  }
  memory.sending = { input, updates }
  return input
}

export function decide(runner: Runner, updates: readonly Update[]): string[] {
  const { memory } = runner
  const ids = idsOf(updates)
  memory.decided = [...memory.decided, ...ids]
  memory.fresh = memory.fresh.filter(({ id }) => !ids.includes(id))
  return ids
}

export const runFacts: RunnerDesign['facts'] = {
  receiptCoversRun: ({ memory: { run }, design }) =>
    run.receipts.some(
      (receipt) => design.parts.trusts(receipt) && run.standsFor.every((id) => receipt.covers.includes(id)),
    ),
  pastDeadline: ({ memory, io }) => io.now() >= memory.deadline,
  agentFailed: ({ memory }) => memory.hasFailed,
  agentIdle: ({ memory }) => memory.open.length === 0,
  pollIsStale: ({ memory }) => memory.isPollStale,
  isDone: ({ memory }) => memory.fresh.length === 0 && memory.open.length === 0,
  nothingNew: ({ memory }) => memory.fresh.length === 0,
  cannotSteer: ({ memory, io, design }) => !(design.parts.enabled && io.canSteer && memory.run.canSteer),
  capReached: ({ memory, design }) => memory.steers >= design.parts.maxSteers,
  noTimeLeft: ({ memory, io, design }) => memory.deadline - io.now() < design.parts.minMsLeft,
  tooLarge: (runner) =>
    Buffer.byteLength(runner.design.parts.envelope(batchOf(runner))) > runner.design.parts.maxSteerBytes,
  provenanceRefused: ({ answer }) => answer.allowed !== true,
}

export const runActions: RunnerDesign['actions'] = {
  announceWork(runner) {
    const { run, deadline } = runner.memory
    runner.io.ask({ type: 'work', input: announce(runner, 'prompt', run.item), deadline })
  },
  startAgent({ memory, io }) {
    if (!memory.sending) return
    const { input } = memory.sending
    memory.open = [input.id]
    io.open(input.session, memory.run.grant)
    io.send(input, undefined)
  },
  poll({ memory, io }) {
    memory.isPollStale = false
    io.ask({ type: 'poll', deadline: memory.deadline })
  },
  notePoll({ memory, answer }) {
    memory.fresh = (answer.updates ?? []).filter(({ id }) => !memory.decided.includes(id))
  },
  next: (runner) => runner.send('NEXT'),
  fallBack: (runner, reason) =>
    runner.io.note({ type: 'fallback', updates: decide(runner, batchOf(runner)), reason: reason as Fallback }),
  askPolicy: (runner) => runner.io.ask({ type: 'policy', sender: authorityOf(runner) }),
  announceSteer(runner) {
    const { memory, io } = runner
    const updates = batchOf(runner)
    memory.steers++
    io.ask({
      type: 'steer',
      input: announce(runner, 'steer', updates),
      updates: idsOf(updates),
      deadline: memory.deadline,
    })
  },
  handOver: ({ memory, io, answer }) => memory.sending && io.send(memory.sending.input, answer.lose),
  absorb(runner) {
    const updates = decide(runner, batchOf(runner))
    runner.memory.absorbed = [...runner.memory.absorbed, ...updates]
    runner.io.note({ type: 'acknowledged', updates })
  },
  publish: ({ memory, io }) => io.ask({ type: 'publish', output: memory.output }),
  // With its own updates in it, a run that crashes before it is marked as over skips when it is started again.
  writeReceipt: ({ memory, io }) => io.ask({ type: 'receipt', covers: [...memory.run.standsFor, ...memory.absorbed] }),
  finish: ({ io }, outcome) => io.ask({ type: 'finish', outcome } as Op),
}

export const steeringRunner: RunnerDesign = {
  chart: runChart,
  facts: runFacts,
  actions: runActions,
  parts: { ...DEFAULT_PARTS, enabled: true },
}

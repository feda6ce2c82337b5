import type { HistoryEvent } from '../model/history.ts'
import { APPLIED, INPUT, REJECTED, REPLY, SETTLED } from '../model/records.ts'
import type { Evidence, Input, LogRecord, Receipt } from '../model/vocabulary.ts'

export const inputOf = (turn: number | string, more: Partial<Input> = {}): Input => ({
  id: `in-${turn}`,
  kind: 'prompt',
  sender: 'alice',
  session: 'main',
  text: `Go on. [[in-${turn}]]`,
  token: `[[in-${turn}]]`,
  ...more,
})

export function recordsOf(input: Input): LogRecord[] {
  const inputId = input.id
  return [
    { type: INPUT, inputId, input },
    { type: APPLIED, inputId },
    { type: REPLY, turn: inputId, text: 'Done.', calls: [] },
    { type: SETTLED, inputId, outcome: 'completed' },
  ]
}

const call = (input: Input): HistoryEvent => ({ type: 'call', call: input.session + input.id, input })
const told = (input: Input, status: Receipt['status'] = 'accepted'): HistoryEvent => ({
  type: 'receipt',
  call: input.session + input.id,
  receipt: { status },
})

const request = ({ session, text }: Input): HistoryEvent => ({
  type: 'request',
  host: 1,
  session,
  request: { model: 'm', system: 'role', tools: ['lookup'], messages: [{ role: 'user', text }] },
})

const append = (id: string, session: string, records: LogRecord[]): HistoryEvent[] => [
  { type: 'append', append: id, host: 1, session, records },
  { type: 'commit', append: id },
  { type: 'ack', append: id },
]

const failedAppend = (id: string, session: string, records: LogRecord[]): HistoryEvent[] => [
  { type: 'append', append: id, host: 1, session, records },
  { type: 'fail', append: id, cause: 'the store fails' },
]

interface Shape {
  /** Left out for a plain log. */
  shows?: Evidence[]
  /** The lines of one turn. `share` is how much of the file comes before them. */
  turn(turn: number, share: number): object[]
}

/** Histories of correct runtimes. Each grows in another direction, so a rule that looks too far is slow on one of them. */
export const SHAPES: Record<string, Shape> = {
  shownStore: {
    shows: ['client', 'store', 'model'],
    turn(turn) {
      const input = inputOf(turn, { kind: turn % 3 ? 'prompt' : 'steer', session: `s${turn % 50}` })
      const { session } = input
      return [
        call(input),
        ...(turn % 10 === 0 ? failedAppend(`${turn}f`, session, recordsOf(input).slice(0, 2)) : []),
        ...append(`${turn}a`, session, recordsOf(input).slice(0, 2)),
        told(input),
        request(input),
        { type: 'reply', session, reply: { text: 'Done.', calls: [] } },
        ...append(`${turn}b`, session, recordsOf(input).slice(2)),
        ...(turn % 10 === 5 ? [{ type: 'crash', cause: 'restart' }] : []),
      ]
    },
  },
  refusedSteersAndTools: {
    shows: ['client', 'model', 'tool'],
    turn(turn, share) {
      const [input, steer] = [inputOf(turn), inputOf(`${turn}-steer`, { kind: 'steer' })]
      const effect = { call: { id: `call-${turn}`, name: 'lookup', args: '{}' } }
      const steering = share > 0.5 ? [call(steer), told(steer, 'rejected')] : []
      return [
        call(input),
        told(input),
        request(input),
        ...steering,
        { type: 'effect', host: 1, session: 'main', effect },
      ]
    },
  },
  sameTextInEachSession: {
    shows: ['client', 'model'],
    turn(turn) {
      const input = inputOf(turn % 4, { session: `s${Math.floor(turn / 4)}` })
      return [call(input), told(input), request(input), { type: 'rest', phase: 'end' }]
    },
  },
  plainLog: {
    turn(turn) {
      const inputId = `in-${turn}`
      const [types, status] =
        turn % 10 === 0 ? [[INPUT, REJECTED], 'rejected'] : [[INPUT, APPLIED, SETTLED], 'accepted']
      return [...types.map((type) => ({ type, inputId })), { inputId, status }]
    },
  },
}

export function textOf({ shows, turn }: Shape, size: number): string {
  const lines: object[] = shows ? [{ version: 1, traits: { shows, resumes: true } }] : []
  for (let at = 0; lines.length < size; at++) lines.push(...turn(at, lines.length / size))
  if (shows) lines.push({ type: 'rest', phase: 'end' })
  return lines.map((line) => JSON.stringify(line)).join('\n')
}

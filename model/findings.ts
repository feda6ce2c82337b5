import * as z from 'zod'
import { type Fault, isModelFault, isPowerLoss } from './faults.ts'
import type { HistoryEvent } from './history.ts'
import { InputKind } from './vocabulary.ts'

export const FaultClass = z.enum([
  'crash',
  'failed-write',
  'torn-write',
  'model-error',
  'tool-error',
  'takeover',
  'power-loss',
])
export type FaultClass = z.infer<typeof FaultClass>

/** What tells one finding of a rule from another. It holds no id and no wording, so a baseline can store it. */
export const FindingKey = z.object({
  cause: z.string().describe('The way in which the rule broke.'),
  input: InputKind.optional().describe('The kind of input that it is about.'),
  after: z.array(FaultClass).describe('The faults that came before the break.'),
})
export type FindingKey = z.infer<typeof FindingKey>

export function classOf({ fault, at }: Fault): FaultClass | undefined {
  if (fault === 'hold') return undefined
  if (fault === 'crash') return fault
  if (isPowerLoss(fault)) return 'power-loss'
  if (fault === 'pause') return 'takeover'
  if (fault === 'tear') return 'torn-write'
  if (isModelFault(fault) || at === 'model-request') return 'model-error'
  return at === 'tool-effect' ? 'tool-error' : 'failed-write'
}

/** The faults among the events up to `last`. A restart that only follows from a failed write is a part of that. */
export function faultsUpTo(events: readonly HistoryEvent[], last: number): FaultClass[] {
  const classes = new Set<FaultClass | undefined>()
  let isCalm = false
  for (let at = 0; at <= last; at++) {
    const event = events[at] as HistoryEvent
    if (event.type === 'fault') classes.add(classOf(event.fault))
    else if (event.type === 'rest') isCalm = true
    else if (event.type === 'crash' && event.cause !== 'error' && !isCalm) classes.add('crash')
  }
  if (classes.has('power-loss')) classes.delete('crash')
  return FaultClass.options.filter((each) => classes.has(each))
}

/** A bug that needs some faults also shows when there are more. */
export const covers = (general: FindingKey, special: FindingKey): boolean =>
  general.cause === special.cause &&
  general.input === special.input &&
  general.after.every((fault) => special.after.includes(fault))

export const keyInWords = ({ cause, input, after }: FindingKey): string =>
  [cause, input, after.length > 0 ? `after ${after.join(' and ')}` : 'with no fault'].filter(Boolean).join(', ')

/** Those that no other covers, by the scenario that showed each first. Of equal ones, the earliest is kept. */
export function distinctFindings<T extends FindingKey & { foundIn?: number | undefined }>(all: readonly T[]): T[] {
  const sorted = all.toSorted((a, b) => (a.foundIn ?? 0) - (b.foundIn ?? 0) || (keyInWords(a) < keyInWords(b) ? -1 : 1))
  return sorted.filter(
    (finding, at) => !sorted.some((other, place) => covers(other, finding) && (place < at || !covers(finding, other))),
  )
}

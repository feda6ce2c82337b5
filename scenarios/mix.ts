import fc from 'fast-check'
import type { FaultKind } from '../model/faults.ts'
import type { Moment, PlannedReply } from '../model/scenario.ts'
import type { InputKind, Traits } from '../model/vocabulary.ts'
import { joined, some, sometimes } from './chances.ts'

export type Action = InputKind | 'resend' | 'wait' | 'restart'

/** The features that one scenario draws from. The numbers are shares of its inputs. */
export interface Mix {
  actions: Action[]
  replies: PlannedReply[]
  moments: Moment[]
  faults: FaultKind[]
  sessions: string[]
  senders: string[]
  offers: number
  equalTexts: number
  strays: number
}

const one = <const T>(...options: T[]): fc.Arbitrary<T[]> => fc.constantFrom(...options).map((option) => [option])
const rarely = <T>(share: number, list: fc.Arbitrary<T[]>): fc.Arbitrary<T[]> =>
  sometimes(share, list).map((all) => all ?? [])

export const mixes = ({ compacts, strays }: Traits): fc.Arbitrary<Mix> =>
  fc
    .record({
      actions: joined<Action>(
        one('prompt', 'followUp', 'steer'),
        some(0.6, 'steer', 'steer', 'followUp', 'prompt'),
        some(0.3, 'resend', 'resend', 'cancel', 'cancel', 'restart', 'wait'),
        some(0.15, 'runTool', 'reset', 'resolve'),
      ),
      replies: joined<PlannedReply>(some(0.4, 'tool', 'tool', 'two-tools', 'forbidden'), some(0.12, 'delegate')),
      interrupts: joined<PlannedReply>(
        rarely(0.25, some(0.5, 'ask', 'ask', 'two-asks', 'question', 'hand-off')),
        rarely(0.2, some(0.6, 'approve', 'approve', 'two-approvals')),
      ),
      moments: joined<Moment>(
        fc.constantFrom<Moment[]>(['model', 'model'], ['model', 'model'], ['model'], ['rest']),
        some(0.25, 'rest', 'now', 'receipt', 'write', 'ack', 'reply'),
      ),
      faults: joined<FaultKind>(
        one('fail', 'fail', 'pause', 'crash'),
        some(0.2, 'crash', 'fail', 'fail-once', 'cut', 'hold', 'pause'),
        some(0.08, 'rate-limit', 'server-error', 'overloaded'),
        some(compacts ? 0.3 : 0, 'overflow'),
      ),
      sessions: joined(one('main'), some(0.2, 'other')),
      senders: joined(one('alice'), some(0.25, 'bob')),
      offers: fc.constantFrom(0, 0, 0, 0.5),
      equalTexts: fc.constantFrom(0, 0, 0, 0, 0.5),
    })
    .map(({ actions, replies, interrupts, moments, ...rest }) => ({
      ...rest,
      actions: [...actions, ...interrupts.map((): Action => 'resolve')],
      replies: [...replies, ...interrupts],
      moments: [
        ...moments,
        ...(replies.length + interrupts.length > 0 ? (['tool'] as const) : []),
        // A resolve finds nothing open before its turn has ended.
        ...(interrupts.length > 0 ? (['rest'] as const) : []),
      ],
      strays: strays ? 0.1 : 0,
    }))

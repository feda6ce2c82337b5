import fc from 'fast-check'
import type { Moment, Scenario, Step } from '../model/scenario.ts'
import { defined, joined, maybe, some, upTo } from './chances.ts'

type Action = 'update' | 'poll' | 'forge' | 'late' | 'restart'

const MINUTE = 60_000

const mixes = fc.record({
  senders: some(0.4, 'bob', 'mallory'),
  losses: some(0.35, 'steer', 'ack'),
  moments: joined<Moment>(
    fc.constant(['model']),
    some(0.4, 'model', 'platform', 'platform', 'tool', 'rest', 'now', 'write'),
  ),
  actions: joined<Action>(fc.constant(['update', 'update', 'poll']), some(0.3, 'forge', 'forge', 'late', 'restart')),
})

const SKIPS: Partial<Record<Moment, number[]>> = { platform: [1, 2, 3, 4], model: [1] }
const shareOf = ({ length }: readonly unknown[], others: number): number => length / (length + others)

/** Bursts from several senders, with lost steers, lost acknowledgements, forged receipts and time. */
export const itemScenarios: fc.Arbitrary<Scenario> = fc.noShrink(mixes).chain(({ senders, losses, ...mix }) => {
  const steps: Record<Action, fc.Arbitrary<Step>> = {
    update: fc.record({
      do: fc.constant('update'),
      id: fc.constant(''),
      sender: maybe(shareOf(senders, 1), ...senders),
      lose: maybe(shareOf(losses, 2), ...losses),
      large: maybe(0.03, true),
      plan: maybe(0.3, 'tool').map((planned) => planned && [planned]),
    }),
    poll: fc.constant({ do: 'wait', ms: 30_000 }),
    late: fc.constantFrom(20, 46, 51).map((minutes) => ({ do: 'wait', ms: minutes * MINUTE })),
    forge: fc.constantFrom('agent' as const, 'mallory').map((by) => ({ do: 'forge', by })),
    restart: fc.constant({ do: 'restart' }),
  }
  const moments = fc.oneof(
    ...mix.moments.map((at) => {
      const skips = SKIPS[at] ?? []
      return maybe(shareOf(skips, 1), ...skips).map((skip) => (at === 'rest' ? {} : { at, skip }))
    }),
  )
  const timed = (step: fc.Arbitrary<Step>): fc.Arbitrary<Step> =>
    fc.tuple(step, moments).map(([what, when]) => ({ ...what, ...when }))
  return fc
    .record({
      steps: joined(
        fc.tuple(steps.update, timed(steps.update)),
        upTo(4, timed(fc.oneof(...mix.actions.map((action) => steps[action]))), 0),
      ),
      item: fc.record({ blind: maybe(0.06, true), cannotSteer: maybe(0.06, true) }),
    })
    .map((drawn) => ({
      steps: drawn.steps.map((step, at) => defined(step.do === 'update' ? { ...step, id: `u${at + 1}` } : step)),
      item: defined(drawn.item),
      narrow: ['main'],
    }))
})

import type { Moment, Scenario, Step, UpdateStep } from '../model/scenario.ts'
import type { NamedScenario } from './named.ts'
import type { RandomChoices } from './random-choices.ts'

const update = (id: string, more: Partial<UpdateStep> = {}): Step => ({ do: 'update', id, ...more })
const first = update('u1', { plan: ['tool'] })
const pass = (ms: number): Step => ({ do: 'wait', ms, at: 'model' })
const poll = pass(30_000)
const during = { at: 'model' } as const
const oneUpdate = (more: Partial<UpdateStep> = {}): Step[] => [first, update('u2', { ...during, ...more }), poll]

const named = (id: string, says: string, steps: Step[], item: Scenario['item'] = {}): NamedScenario => ({
  id,
  says,
  scenario: { steps, item, narrow: ['main'] },
})

export const NAMED_ITEMS: readonly NamedScenario[] = [
  named('burst', 'Three updates come while a run is in flight. The three ways to handle them are set side by side.', [
    first,
    ...['u2', 'u3', 'u4'].map((id) => update(id, { ...during, ...(id === 'u4' && { plan: ['tool' as const] }) })),
    poll,
  ]),
  named('no-ack', 'A steer is handed over, and never acknowledged.', oneUpdate({ lose: 'steer' })),
  named('no-time', 'An update comes with under five minutes left.', [first, update('u2', during), pass(46 * 60_000)]),
  named('cap-reached', 'A third update comes after two steers.', [
    ...oneUpdate({ plan: ['tool'] }),
    ...['u3', 'u4'].flatMap((id) => [update(id, { ...during, skip: 1, plan: ['tool'] }), poll]),
  ]),
  named('cannot-steer', 'The runtime cannot be steered.', oneUpdate(), { cannotSteer: true }),
  named(
    'provenance-refused',
    'An update comes from a sender whom the policy refuses.',
    oneUpdate({ sender: 'mallory' }),
  ),
  named('too-large', 'An update is larger than a steer may be.', oneUpdate({ large: true })),
  named('blind', 'The platform gives a run no way to learn that the item moved.', oneUpdate(), { blind: true }),
]

/** Bursts from several senders, with lost steers, lost acknowledgements, forged receipts and time. */
export function drawItemScenario(random: RandomChoices): Scenario {
  const senders = ['alice', ...random.some(['bob', 'mallory'], 0.4)]
  const moments: Moment[] = [
    'model',
    ...random.some<Moment>(['model', 'platform', 'platform', 'tool', 'rest', 'now', 'write'], 0.4),
  ]
  const actions = ['update', 'update', 'poll', ...random.some(['forge', 'forge', 'late', 'restart'], 0.3)]
  const losses = [undefined, undefined, ...random.some(['steer', 'ack'] as const, 0.35)]
  const steps: Step[] = []
  for (let left = 2 + random.upTo(4); left > 0; left--) {
    const action = steps.length < 2 ? 'update' : random.pick(actions)
    const at = steps.length === 0 ? 'rest' : random.pick(moments)
    const skip = at === 'platform' ? random.upTo(4) : at === 'model' ? random.upTo(1) : 0
    const when = { ...(at !== 'rest' && { at }), ...(skip > 0 && { skip }) }
    if (action === 'update') {
      const [sender, lose] = [random.pick(senders), random.pick(losses)]
      const more = {
        ...(sender !== 'alice' && { sender }),
        ...(lose && { lose }),
        ...(random.chance(0.03) && { large: true }),
      }
      steps.push(update(`u${steps.length + 1}`, { ...when, ...more, ...(random.chance(0.3) && { plan: ['tool'] }) }))
    } else if (action === 'forge') steps.push({ do: 'forge', by: random.pick(['agent', 'mallory']), ...when })
    else if (action === 'restart') steps.push({ do: 'restart', ...when })
    else steps.push({ do: 'wait', ms: action === 'poll' ? 30_000 : random.pick([20, 46, 51]) * 60_000, ...when })
  }
  const item = { ...(random.chance(0.06) && { blind: true }), ...(random.chance(0.06) && { cannotSteer: true }) }
  return { steps, item, narrow: ['main'] }
}

import type { Scenario, Step, UpdateStep } from '../model/scenario.ts'
import type { NamedScenario } from './named.ts'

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

import type { Result } from '../model/result.ts'
import type { Traits } from '../model/vocabulary.ts'

type Need = [lack: string, has: (traits: Traits) => unknown]

const steers: Need = ['it takes no steer', ({ kinds }) => kinds.includes('steer')]
const approvals: Need = ['it has no approvals', (traits) => traits.approvals]
const rejections: Need = [
  'it is called only at rest, so nothing is rejected',
  ({ oneAtATime, strays, interrupts }) => !oneAtATime || strays || interrupts,
]

/** The rules whose situation no scenario can bring about unless the runtime has a trait. */
const NEEDS: Readonly<Record<string, Need>> = {
  'rejected-never-runs': rejections,
  'no-undecided-rejection': rejections,
  'crash-keeps-rejection': rejections,
  'steer-is-content': steers,
  'steer-is-user-message': steers,
  'denied-never-runs': approvals,
  'approval-is-exact': approvals,
  'cancelled-stays-cancelled': [
    'it takes no cancel',
    ({ kinds, oneAtATime }) => kinds.includes('cancel') && !oneAtATime,
  ],
  'resend-is-duplicate': ['it takes no ids', ({ ids }) => ids],
  'accepted-is-answered': ['it does not resume', ({ resumes }) => resumes],
}

/** Why the rule does not apply to a runtime with these traits, if it does not. */
export function lackOf(rule: string, traits: Traits, crashes?: Result['crashes']): string | undefined {
  if (rule === 'survives-power-loss' && crashes === 'simulated') return 'it is simulated, and has no disk'
  const [lack, has] = NEEDS[rule] ?? []
  return has && !has(traits) ? lack : undefined
}

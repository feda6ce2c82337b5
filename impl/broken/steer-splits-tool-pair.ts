import { sessionChart } from '../../model/charts/session.ts'
import type { Variant } from '../design.ts'

export const steerSplitsToolPair: Variant = {
  says: 'A steer is placed between a tool call and its result.',
  breaks: 'requests-are-well-formed',
  sessionChart: sessionChart.with({ 'owner.running.acting': { STEER: { actions: ['steer', 'joinSteers'] } } }),
}

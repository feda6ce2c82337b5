import { inputChart } from '../../model/charts/input.ts'
import type { Variant } from '../design.ts'

export const ackBeforeWrite: Variant = {
  says: 'A steer is acknowledged while it is only in memory.',
  breaks: 'accepted-is-not-lost',
  inputChart: inputChart.with({ 'sender.waiting': { STEER: { target: 'receipted', actions: 'answer' } } }),
}

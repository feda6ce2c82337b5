import { callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const approvalCoversAll: Variant = {
  says: 'To allow one call allows all that wait.',
  breaks: 'approval-is-exact',
  callChart: callChart.with({ asking: { ALLOW: { target: 'allowed' } } }),
}

import { callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const steerApproves: Variant = {
  says: 'A steer that arrives while a question is open counts as its approval.',
  breaks: 'approval-is-exact',
  callChart: callChart.with({ asking: { STEER: { target: 'allowed' } } }),
}

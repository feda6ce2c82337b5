import { callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const approvalReused: Variant = {
  says: 'An allowed call that a crash cut off runs again on the same approval.',
  breaks: 'approval-is-exact',
  callChart: callChart.with({ allowed: { RETRY: [] } }),
}

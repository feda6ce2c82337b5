import { callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const denialForgotten: Variant = {
  says: 'Recovery knows that a question was answered, and takes a denial for an approval.',
  breaks: 'denied-never-runs',
  callChart: callChart.with({ denied: { RETRY: { target: 'allowed' } } }),
}

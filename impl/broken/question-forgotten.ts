import { callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const questionForgotten: Variant = {
  says: 'Recovery runs a call whose question is still open.',
  breaks: 'denied-never-runs',
  callChart: callChart.with({ asking: { RETRY: { target: 'allowed' } } }),
}

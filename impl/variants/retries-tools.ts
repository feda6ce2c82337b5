import { type CallChart, callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const retryingChart: CallChart = callChart.with({ ready: { RETRY: [] } })

export const retriesTools: Variant = {
  says: 'Runs a tool call that a crash cut off again under its id, and so does not claim effects-at-most-once.',
  claims: ['exactly-once', 'conversation', 'work-item'],
  callChart: retryingChart,
}

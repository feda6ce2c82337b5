import { callChart } from '../../model/charts/call.ts'
import type { Variant } from '../design.ts'

export const subAgentStartsOver: Variant = {
  says: 'Recovery takes `delegate` for a tool with no effects, so a sub-agent that a crash cut off does its work again.',
  breaks: 'effects-at-most-once',
  callChart: callChart.with({ ready: { RETRY: [{ guard: 'startsAgent', target: 'ready' }, { target: 'cutOff' }] } }),
}

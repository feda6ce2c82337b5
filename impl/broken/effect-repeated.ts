import type { Variant } from '../design.ts'
import { retryingChart } from '../variants/retries-tools.ts'

export const effectRepeated: Variant = {
  says: 'A tool call that a crash cut off runs again, although the runtime promises at most once.',
  breaks: 'effects-at-most-once',
  callChart: retryingChart,
}

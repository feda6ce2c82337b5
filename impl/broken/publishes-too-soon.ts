import type { Variant } from '../design.ts'
import { runFacts, steeringRunner } from '../runner/design.ts'

export const publishesTooSoon: Variant = {
  says: 'A run publishes the output of its last turn while the agent still works on a steer.',
  breaks: 'output-is-fresh',
  runner: {
    ...steeringRunner,
    facts: { ...runFacts, isDone: ({ memory }) => memory.fresh.length === 0 && memory.output !== '' },
  },
}

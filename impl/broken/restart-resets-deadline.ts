import type { Variant } from '../design.ts'
import { runActions, steeringRunner } from '../runner/design.ts'

export const restartResetsDeadline: Variant = {
  says: 'A run that is started again after a crash gets a whole new budget.',
  breaks: 'steer-keeps-deadline',
  runner: {
    ...steeringRunner,
    actions: {
      ...runActions,
      announceWork(runner) {
        runner.memory.deadline = runner.io.now() + runner.design.parts.budgetMs
        runActions.announceWork(runner)
      },
    },
  },
}

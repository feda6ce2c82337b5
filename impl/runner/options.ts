import { finish, runChart } from '../../model/charts/work-item.ts'
import { announce, decide, runActions, runFacts, steeringRunner } from './design.ts'
import { DEFAULT_PARTS } from './parts.ts'
import type { RunnerDesign } from './runner.ts'

const preserveOnly: RunnerDesign = { ...steeringRunner, parts: DEFAULT_PARTS }

/** The run finishes and publishes, then looks at the item once, and does the whole work again if it has moved. */
const recheckAtEnd: RunnerDesign = {
  ...preserveOnly,
  chart: runChart.with({
    'inFlight.watching': {
      TICK: { guard: 'pastDeadline', ...finish('failed') },
      TURN_END: { target: '#publishing', actions: 'publish' },
    },
    publishing: { ANSWER: { target: 'inFlight.polling', actions: 'poll' } },
    'inFlight.choosing': {
      NEXT: [
        { guard: 'isDone', target: '#run.receipting', actions: 'writeReceipt' },
        { target: '#run.starting', actions: 'announceWork' },
      ],
    },
  }),
  facts: runFacts,
  actions: {
    ...runActions,
    announceWork(runner) {
      const { memory, io } = runner
      const { run, fresh, deadline, sending } = memory
      const input = announce(
        runner,
        'prompt',
        [...(sending?.updates ?? run.item), ...fresh],
        `${run.id}.${run.attempt}.${memory.decided.length + fresh.length}`,
      )
      memory.absorbed = [...memory.absorbed, ...decide(runner, fresh)]
      io.ask({ type: 'work', input, deadline })
    },
  },
}

/** The two other ways to handle updates that come while a run is in flight. */
export const WITHOUT_STEERING: Readonly<Record<string, RunnerDesign>> = {
  'preserve only': preserveOnly,
  're-check at the end': recheckAtEnd,
}

import { runChart } from '../../model/charts/work-item.ts'
import type { ChartPath, Counterexample } from '../../model/result.ts'
import type { Break } from '../../properties/support/rule.ts'
import type { Execution } from '../simulation/execution.ts'
import { Executor } from '../simulation/executor.ts'
import type { Setup } from '../simulation/setup.ts'
import { inputIdOf } from './sightings.ts'

type Moves = NonNullable<Setup['moves']>

function pathOf(input: string | undefined, moves: Moves, crashes: readonly number[]): ChartPath {
  const own = moves.filter(({ inputId, transitions: [first] }) =>
    input === undefined ? first?.startsWith(`${runChart.machine.id}.`) : first && inputId === input,
  )
  const since = own[0]?.at ?? Number.POSITIVE_INFINITY
  // A crash is the event after the moves that were made at its position.
  const timed = [
    ...own.map(({ at, transitions }) => ({ at, move: [...transitions] })),
    ...crashes.filter((at) => at >= since).map((at) => ({ at, move: 'crash' as const })),
  ]
  return { input, moves: timed.sort((a, b) => a.at - b.at).map(({ move }) => move) }
}

/** On a target that the charts drive: the transitions up to the last break, and the way of each input that one is about. */
export async function chartPathsOf(
  { setup: { target }, scenarioAsRun, view }: Execution,
  breaks: readonly Break[],
): Promise<Pick<Counterexample, 'path' | 'failingPaths'>> {
  if (!target.charts) return {}
  const all: Moves = []
  await new Executor(target).run(scenarioAsRun, { moves: all })
  const last = breaks.length > 0 ? Math.max(...breaks.flatMap(({ events }) => events)) : view.events.length
  const [moves, crashes] = [all.filter(({ at }) => at <= last + 1), view.crashes.filter((at) => at <= last)]
  const inputs = new Set(breaks.map((found) => inputIdOf(found, view)))
  return {
    path: [...new Set(moves.flatMap(({ transitions }) => transitions))].sort(),
    failingPaths: [...inputs].map((input) => pathOf(input, moves, crashes)).filter((path) => path.moves.length > 0),
  }
}

import { steeringRunner } from '../impl/runner/design.ts'
import { RunnerHost } from '../impl/runner/host.ts'
import { kitFor, type RunnerDesign } from '../impl/runner/runner.ts'
import type { Target } from '../model/contract.ts'

/** Puts the reference runner in front of a target that shows its output and has no runner of its own. */
export function withRunner(target: Target, design: RunnerDesign = steeringRunner): Target {
  const { traits } = target
  if ((traits.shows.includes('platform') && !target.runner) || !traits.shows.includes('output')) return target
  return {
    ...target,
    traits: { ...traits, shows: [...new Set([...traits.shows, 'platform' as const])] },
    charts: target.charts && [...target.charts.slice(0, target.runner ? -1 : undefined), design.chart],
    provable: target.provable && { ...target.provable, runner: kitFor(design) },
    runner: (port, startAgent) => new RunnerHost(design, traits, port, startAgent),
  }
}

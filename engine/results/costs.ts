import type { History } from '../../model/history.ts'
import type { Costs } from '../../model/result.ts'

/** What handling a work item's events has cost, counted in its history. */
export function costsOf({ events }: History): Costs {
  const costs = { fullRuns: 0, skippedRuns: 0, modelTurns: 0, staleOutputs: 0 }
  let updates = 0
  for (const event of events) {
    if (event.type === 'request') costs.modelTurns++
    const item = event.type === 'item' ? event.event : undefined
    if (item?.type === 'update') updates++
    else if (item?.type === 'work') costs.fullRuns++
    else if (item?.type === 'finish' && item.outcome === 'skipped') costs.skippedRuns++
    else if (item?.type === 'publish' && item.reflects.length < updates) costs.staleOutputs++
  }
  return costs
}

import type { Fault } from '../../model/faults.ts'
import type { HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'

/** A step that races with the target can be answered in two ways with no crash at all. */
export const hasRace = ({ steps }: Scenario): boolean =>
  steps.some(({ at }) => at === 'now' || at === 'reply' || at === 'receipt')

/** For each fault that crashed the target: how many faults came before it, and the calls that it cut off. */
function cutOffIn(events: readonly HistoryEvent[]): [earlier: number, calls: string[]][] {
  const cutOff: [number, string[]][] = []
  const open = new Set<string>()
  let faults = 0
  for (const event of events) {
    // An offer waits in the store, where the next owner decides it anew.
    if (event.type === 'call' && !event.via) open.add(event.call)
    else if (event.type === 'receipt' || event.type === 'error') open.delete(event.call)
    else if (event.type === 'fault') faults++
    else if (event.type === 'crash') {
      if (event.cause === 'fault' && open.size > 0) cutOff.push([faults - 1, [...open]])
      open.clear()
    }
  }
  return cutOff
}

/** What one scenario's calls are answered when a crash does not come. Each such run is made once. */
export class UncrashedRuns {
  readonly #run: (faults: Fault[]) => Promise<readonly HistoryEvent[]>
  readonly #runs = new Map<string, Promise<readonly HistoryEvent[]>>()

  constructor(run: (faults: Fault[]) => Promise<readonly HistoryEvent[]>) {
    this.#run = run
  }

  /** The calls that a crash cut off in these events, and that are rejected without it. */
  async wouldReject(events: readonly HistoryEvent[], landed: readonly Fault[]): Promise<string[] | undefined> {
    const rejected: string[] = []
    for (const [earlier, calls] of cutOffIn(events)) {
      const faults = landed.slice(0, earlier)
      const key = JSON.stringify(faults)
      if (!this.#runs.has(key)) this.#runs.set(key, this.#run(faults))
      for (const event of (await this.#runs.get(key)) ?? [])
        if (event.type === 'receipt' && event.receipt.status === 'rejected' && calls.includes(event.call))
          rejected.push(event.call)
    }
    return rejected.length > 0 ? rejected : undefined
  }
}

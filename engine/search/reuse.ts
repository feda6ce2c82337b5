import type { Pool, Storage } from '../../model/contract.ts'
import { TargetError, UnsoundImages } from '../../model/errors.ts'
import type { HistoryEvent } from '../../model/history.ts'
import { namesIn } from '../../model/reflection.ts'
import { hasRace } from '../simulation/uncrashed.ts'
import { type Branch, type Expansion, expand } from './branch.ts'

/** A used process has turned out to differ from a new one, so nothing that was run in one can be believed. */
export class ReuseRefuted extends Error {}

/** Of the executions in used processes, the 1st, 8th and 64th are run both ways, and then each 200th. */
const isAuditDue = (count: number): boolean => count === 1 || count === 8 || count === 64 || count % 200 === 0

function outcomeOf(event: HistoryEvent): unknown[] {
  if (event.type === 'receipt') return [event.call, event.receipt.status, event.receipt.duplicate]
  if (event.type === 'error') return [event.call]
  if (event.type === 'effect') return [event.session, event.effect.call.name, event.effect.scope, event.effect.network]
  if (event.type === 'read') return [event.session, event.records.map(({ type, inputId }) => [type, inputId])]
  if (event.type === 'restless') return ['restless']
  if (event.type !== 'request') return []
  const { model, tools, system, messages } = event.request
  const said = messages.map(({ role, text, calls }) => [role, namesIn(text), calls?.length])
  return [event.session, model, tools, namesIn(system), said]
}

/** What the rules could tell two runs apart by, without dates, random ids and the order of parallel work. */
const outcomesOf = ({ world }: Expansion): string =>
  world.events
    .map((event) => JSON.stringify(outcomeOf(event)))
    .filter((outcome) => outcome !== '[]')
    .sort()
    .join()

/** Runs branches in used processes, and holds some of them against new ones. */
export class Reuse {
  readonly pool: Pool
  /** How many executions had a used process, and how many of them were run both ways. */
  readonly counts = { executions: 0, audits: 0 }
  readonly #fresh: Storage
  /** Recoveries and runs from the start are counted apart, so that the first of each is audited. */
  readonly #audited = { recoveries: 0, starts: 0 }

  constructor(pool: Pool, fresh: Storage) {
    this.pool = pool
    this.#fresh = fresh
  }

  expand = async (branch: Branch): Promise<Expansion> => {
    const expansion = await expand(branch).catch((error) => {
      const isSuspect = error instanceof TargetError && this.pool.wasReused() && !branch.setup.signal?.aborted
      throw isSuspect && !(error instanceof UnsoundImages)
        ? new ReuseRefuted('the target failed once processes were reused')
        : error
    })
    this.#heedDoubt()
    if (!expansion.site.isReused) return expansion
    this.counts.executions++
    // A host that died has hidden all that would have come after, so that is never taken on trust.
    const hasDied = expansion.world.events.at(-1)?.type === 'restless'
    const { scenario } = branch.setup
    const isComparable = !hasRace(scenario) && !scenario.faults && branch.traps.length === 0
    if (hasDied || (isComparable && isAuditDue(++this.#audited[branch.image ? 'recoveries' : 'starts'])))
      await this.#audit(branch, expansion)
    return expansion
  }

  async dispose(): Promise<void> {
    await this.pool.dispose()
    this.#heedDoubt()
  }

  #heedDoubt(): void {
    const doubt = this.pool.doubt()
    if (doubt) throw new ReuseRefuted(doubt)
  }

  async #audit(branch: Branch, reused: Expansion): Promise<void> {
    this.counts.audits++
    const fresh = await expand({ ...branch, setup: { ...branch.setup, storage: this.#fresh }, isSwept: false })
    if (outcomesOf(fresh) !== outcomesOf(reused))
      throw new ReuseRefuted('an execution went one way in a used process, and another way in a new one')
  }
}

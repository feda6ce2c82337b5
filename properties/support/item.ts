import { onto, type PersistentList, without } from '../../model/persistent-list.ts'
import type { ItemEvent } from '../../model/work-item.ts'
import { broken, type Finding, forAll, type Rule } from './rule.ts'
import type { View } from './view.ts'

type Ids = readonly string[]

/** What the run in flight has done. */
export interface RunStanding {
  id: string
  sees: Ids
  standsFor: Ids
  deadline: number | undefined
  /** The senders whom the policy has allowed. */
  allowed: Ids
  acknowledged: Ids
  hasWorked: boolean
  hasPublished: boolean
}

/**
 * What is true of a work item so far. The work-item rules are checks on each step of this fold, so the same
 * definitions judge a recorded history and every state of the exhaustive search.
 */
export interface ItemStanding {
  /** The updates that no output reflects yet, and that no run has visibly failed on. */
  owed: PersistentList<string>
  /** The updates that came after the event of the last run to start. */
  newer: PersistentList<{ id: string; sender: string; refused: boolean }>
  run: RunStanding | undefined
  /** What each authentic receipt covers, if it was written after its run's output. */
  receipts: readonly Ids[]
  /** What the last run to publish had absorbed, as long as there has been no fault. */
  absorbed: Ids
  isDisturbed: boolean
}

export const NEW_ITEM: ItemStanding = {
  owed: undefined,
  newer: undefined,
  run: undefined,
  receipts: [],
  absorbed: [],
  isDisturbed: false,
}

const union = (a: Ids, b: Ids): Ids => [...new Set([...a, ...b])].sort()

/** A short list is searched sooner than a set is built. */
const SHORT = 32

export function isIn(ids: Ids): (id: string) => boolean {
  if (ids.length <= SHORT) return (id) => ids.includes(id)
  const set = new Set(ids)
  return (id) => set.has(id)
}

export function missing(wanted: Ids, present: Ids): string[] {
  const isPresent = isIn(present)
  return wanted.filter((id) => !isPresent(id))
}

function advanceRun(item: ItemStanding, run: RunStanding, event: ItemEvent): ItemStanding {
  switch (event.type) {
    case 'work':
      return { ...item, run: { ...run, hasWorked: true, deadline: run.deadline ?? event.deadline } }
    case 'policy':
      return event.allowed ? { ...item, run: { ...run, allowed: union(run.allowed, [event.sender]) } } : item
    case 'acknowledged':
      return { ...item, run: { ...run, acknowledged: union(run.acknowledged, event.updates) } }
    case 'publish':
      return {
        ...item,
        owed: without(item.owed, isIn(event.reflects)),
        absorbed: item.isDisturbed ? [] : run.acknowledged,
        run: { ...run, hasPublished: true },
      }
    case 'receipt': {
      const isNew =
        event.by === 'runner' &&
        run.hasPublished &&
        !item.receipts.some((covers) => covers.join() === event.covers.join())
      return isNew ? { ...item, receipts: [...item.receipts, event.covers] } : item
    }
    case 'finish':
      // A run that a fault made fail has ended for all to see. One that fails by itself has not worked.
      if (event.outcome !== 'failed' || !item.isDisturbed) return { ...item, run: undefined }
      return { ...item, run: undefined, owed: without(item.owed, isIn(run.sees)), absorbed: [] }
    default:
      return item
  }
}

export function advanceItem(item: ItemStanding, event: ItemEvent): ItemStanding {
  if (event.type === 'disturbed') return { ...item, isDisturbed: true, absorbed: [] }
  if (event.type === 'update') {
    const { id, sender, refused } = event
    return { ...item, owed: onto(item.owed, id), newer: onto(item.newer, { id, sender, refused }) }
  }
  if (event.type !== 'run') return item.run ? advanceRun(item, item.run, event) : item
  const { run: id, sees, standsFor } = event
  const deadline = item.run?.id === id ? item.run.deadline : undefined
  const run = { id, sees, standsFor, deadline, allowed: [], acknowledged: [], hasWorked: false, hasPublished: false }
  const [isSeen, isOwn] = [isIn(sees), isIn(standsFor)]
  const newer = without(item.newer, (update) => isSeen(update.id))
  // A receipt for older updates alone can justify no skip from here on.
  const receipts = item.receipts.filter((covers) => covers.some((covered) => isOwn(covered) || !isSeen(covered)))
  return { ...item, run, newer, receipts }
}

/** Judges one event on a work item. `by` names the kinds of earlier event that the break rests on. */
export type ItemCheck = (
  before: ItemStanding,
  event: ItemEvent,
) => 'held' | { cause: string; fails: string; by: ItemEvent['type'][] } | undefined

export function judgeItem({ item }: View, check: ItemCheck): Finding {
  let causes: Set<string> | undefined
  return forAll(item, ({ at, before, event }) => {
    const verdict = check(before, event)
    if (typeof verdict !== 'object') return verdict
    const { cause, fails, by } = verdict
    if (causes?.has(cause)) return undefined
    causes = (causes ?? new Set()).add(cause)
    const earlier = by.map((type) => item.findLast((other) => other.at < at && other.event.type === type)?.at)
    return broken({ cause }, fails, ...earlier, at)
  })
}

export const itemRule = (
  rule: Pick<Rule, 'id' | 'says' | 'reached' | 'needsCrash'> & { checkItem: ItemCheck },
): Rule => ({
  ...rule,
  needs: ['platform'],
  judge: (history) => judgeItem(history, rule.checkItem),
})

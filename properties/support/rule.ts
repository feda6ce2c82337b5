import type { Evidence } from '../../model/vocabulary.ts'
import type { ItemCheck } from './item.ts'
import type { Sent } from './sent.ts'
import type { Mark, Standing } from './standing.ts'
import type { View } from './view.ts'

/** What tells one bug from another under the same rule. Baselines store the cause, so it is never renamed. */
interface Origin {
  cause: string
  /** The input that the break is about. */
  sent?: Sent | undefined
}

export interface Break extends Origin {
  message: string
  /** The positions in the history of the events that contradict each other. */
  events: number[]
  /** The first break of each other cause and kind of input in the same history. */
  others?: Break[]
}

/** `undefined`: the rule's situation did not arise. */
export type Finding = 'held' | Break | undefined

export const held = 'held'
export const broken = ({ cause, sent }: Origin, message: string, ...events: (number | undefined)[]): Break => ({
  cause,
  sent,
  message,
  events: events.filter((at) => at !== undefined),
})

export const breaksIn = (finding: Finding): Break[] =>
  typeof finding === 'object' ? [finding, ...(finding.others ?? [])] : []

export const isSameOrigin = (a: Origin, b: Origin): boolean =>
  a.cause === b.cause && a.sent?.input.kind === b.sent?.input.kind

/** A break outweighs what held, and a known bug must not hide another in the same history. */
export function both(first: Finding, second: Finding): Finding {
  if (typeof first !== 'object') return second ?? first
  const known = breaksIn(first)
  const news = breaksIn(second).filter((found) => !known.some((other) => isSameOrigin(found, other)))
  return news.length === 0 ? first : { ...first, others: [...known.slice(1), ...news] }
}

export function forAll<T>(subjects: readonly T[], judge: (subject: T) => Finding): Finding {
  let found: Finding
  for (const subject of subjects) {
    const finding = judge(subject)
    if (finding !== undefined) found = both(found, finding)
  }
  return found
}

/** Judges one step in the standing of one input. `fails` ends a sentence that starts with the input's id. */
export type StandingCheck = (
  before: Standing,
  mark: Mark,
) => 'held' | { cause: string; fails: string; by: Mark[] } | undefined

export interface Rule {
  id: string
  says: string
  /** When the rule's situation has arisen. */
  reached: string
  /** Each entry is needed; of a list, one is enough. */
  needs: (Evidence | Evidence[])[]
  /** Evidence that makes the rule stronger, where a target shows it. */
  uses?: Evidence[]
  /** It speaks of crashes, so a search in which its situation never met one has not reached it. */
  needsCrash?: boolean
  /** The part of a model request that a report sets against an earlier request, to show the break. */
  compares?: 'settings' | 'conversation'
  /** For a user's rule: the file that it was loaded from. */
  file?: string
  /** It also judges a history with two live processes, which no other rule asks a runtime to survive. */
  judgesSecondHost?: boolean
  /** The same, for a history with a power loss. */
  judgesPowerLoss?: boolean
  /** With inputs of equal text, a break of that rule can look like a break of this one. */
  lookalike?: Rule
  /** For a rule that looks at each input's standing alone. The exhaustive search uses this. */
  check?: StandingCheck
  /** The same, for a rule on the standing of a work item. */
  checkItem?: ItemCheck
  judge(history: View): Finding
}

export type RuleDefinition = Omit<Rule, 'reached'> & Partial<Pick<Rule, 'reached'>>

export const defineRule = (rule: RuleDefinition): Rule => ({ reached: 'its "judge" returns a finding', ...rule })

export const judged = (rule: Rule, history: View): Finding =>
  (history.secondHostAt === undefined || rule.judgesSecondHost) && (!history.powerLoss || rule.judgesPowerLoss)
    ? rule.judge(history)
    : undefined

function judgeStanding(sent: Sent, check: StandingCheck): Finding {
  let found: Finding
  for (const step of sent.trail) {
    const verdict = check(step.before, step.mark)
    if (typeof verdict === 'object') {
      const earlier = verdict.by.map((mark) => sent.trail.find((other) => other.mark === mark)?.at)
      return broken({ cause: verdict.cause, sent }, `${sent.input.id} ${verdict.fails}`, ...earlier, step.at)
    }
    found ??= verdict
  }
  return found
}

export const judgeStandings = ({ inputs }: View, check: StandingCheck): Finding =>
  forAll(inputs, (sent) => judgeStanding(sent, check))

export const standingRule = (rule: Omit<Rule, 'judge'> & { check: StandingCheck }): Rule =>
  defineRule({ ...rule, judge: (history) => judgeStandings(history, rule.check) })

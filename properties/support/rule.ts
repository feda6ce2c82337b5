import type { Evidence } from '../../model/vocabulary.ts'
import type { ItemCheck } from './item.ts'
import type { Mark, Standing } from './standing.ts'
import type { View } from './view.ts'

export interface Break {
  message: string
  /** The positions in the history of the events that contradict each other. */
  events: number[]
}

/** `undefined`: the rule's situation did not arise. */
export type Finding = 'held' | Break | undefined

export const held = 'held'
export const broken = (message: string, ...events: (number | undefined)[]): Break => ({
  message,
  events: events.filter((at) => at !== undefined),
})

/** The first break among the subjects; else `held`, if the situation arose for any. */
export function forAll<T>(subjects: readonly T[], judge: (subject: T) => Finding): Finding {
  let found: Finding
  for (const subject of subjects) {
    const finding = judge(subject)
    if (typeof finding === 'object') return finding
    found ??= finding
  }
  return found
}

export const both = (first: Finding, second: Finding): Finding =>
  typeof first === 'object' ? first : (second ?? first)

/** Judges one step in the standing of one input. `fails` ends a sentence that starts with the input's id. */
export type StandingCheck = (before: Standing, mark: Mark) => 'held' | { fails: string; by: Mark[] } | undefined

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
  /** For a rule that looks at each input's standing alone. The exhaustive search uses this. */
  check?: StandingCheck
  /** The same, for a rule on the standing of a work item. */
  checkItem?: ItemCheck
  judge(history: View): Finding
}

export function judgeStandings(history: View, check: StandingCheck): Finding {
  let found: Finding
  for (const { input, trail } of history.inputs) {
    for (const step of trail) {
      const verdict = check(step.before, step.mark)
      if (typeof verdict === 'object') {
        const causes = verdict.by.map((mark) => trail.find((other) => other.mark === mark)?.at)
        return broken(`${input.id} ${verdict.fails}`, ...causes, step.at)
      }
      found ??= verdict
    }
  }
  return found
}

export const standingRule = (rule: Omit<Rule, 'judge'> & { check: StandingCheck }): Rule => ({
  ...rule,
  judge: (history) => judgeStandings(history, rule.check),
})

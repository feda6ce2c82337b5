import { idsOf } from './identity.ts'
import type { Result, RuleResult } from './result.ts'

/** What the statuses of the rules and the kind of crash leave out, in sentences. */
export function notChecked(rules: readonly RuleResult[], crashes: Result['crashes']): string[] {
  const withStatus = (wanted: RuleResult['status']): string[] => idsOf(rules.filter(({ status }) => status === wanted))
  const judged = rules.filter(({ status }) => status !== 'unobservable' && status !== 'does-not-apply')
  const powerLoss = rules.some(({ id, reached }) => id === 'survives-power-loss' && reached > 0) ? [] : ['power loss']
  const lists: [string, string[]][] = [
    ['Unobservable', withStatus('unobservable')],
    ['Not reached', withStatus('not-reached')],
    ['Ruled out by the traits', withStatus('does-not-apply')],
    ['Evidence that the other rules could not see', [...new Set(judged.flatMap(({ unseen }) => unseen))]],
    ['Not tested', { simulated: ['a real process', 'power loss'], sigkill: powerLoss, recorded: [] }[crashes]],
  ]
  return lists.filter(([, items]) => items.length > 0).map(([label, items]) => `${label}: ${items.join(', ')}.`)
}

/** What else a result leaves out. */
export function otherLimits(result: Result): string[] {
  const usual = notChecked(result.rules, result.crashes)
  return result.notChecked.filter((line) => !usual.includes(line))
}

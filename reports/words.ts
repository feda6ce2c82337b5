import type { Result, RuleResult } from '../model/result.ts'

/** Text from a target or a file must not drive a terminal, reorder a line or spoil an XML file. */
export const plain = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )

export const plainLines = (text: string): string => text.split(/\r?\n/).map(plain).join('\n')

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? one : many}`

export const statusInWords = ({ status, claimed }: RuleResult): string => (claimed ? status : `${status}, not claimed`)

function coverageInWords(result: Result): string {
  const { scenarios, crashPoints, crashes, transitions, landed, unswept } = result
  const others = Object.entries(landed).reduce((sum, [key, times]) => sum + (key.startsWith('crash ') ? 0 : times), 0)
  return [
    counted(scenarios, 'scenario'),
    `${counted(crashPoints, 'crash point')} (${crashes === 'sigkill' ? 'SIGKILL' : `simulated; ${counted(result.recoveries, 'recovery', 'recoveries')} run`})`,
    counted(others, 'other fault'),
    transitions && `${transitions.covered} of ${counted(transitions.total, 'transition')}`,
    unswept > 0 && `${counted(unswept, 'point')} left unswept`,
  ]
    .filter(Boolean)
    .join(', ')
}

/** How far a search went, in sentences. */
export function extentInWords(result: Result): string[] {
  const { command, models = [], fallbacks = {} } = result
  const taken = Object.entries(fallbacks).map(([reason, times]) => `${reason} ${counted(times, 'time')}`)
  return [
    ...(command === 'check' ? [`Covered ${coverageInWords(result)}.`] : []),
    ...models.map(
      ({ name, states, moves, bounds }) =>
        `${name}: ${counted(states, 'state')}, ${counted(moves, 'move')}. Bounds: ${bounds}.`,
    ),
    ...(taken.length > 0 ? [`Fallbacks: ${taken.join(', ')}.`] : []),
  ]
}

export function verdictInWords({ verdict, rules, problems, command }: Result): string {
  const claimed = (...statuses: RuleResult['status'][]): number =>
    rules.filter((rule) => rule.claimed && statuses.includes(rule.status)).length
  if (verdict === 'fail') return `${counted(claimed('broken'), 'claimed rule')} broke`
  if (verdict === 'pass' && command === 'prove') return `${counted(claimed('held'), 'rule')} proved within these bounds`
  if (verdict === 'pass') return `${counted(claimed('held'), 'claimed rule')} held, and none broke`
  if (problems.length > 0) return 'the run did not finish its work'
  if (!rules.some((rule) => rule.claimed)) return 'the target claims no rule; name some with --profile or --rule'
  return `${counted(claimed('not-reached', 'unobservable'), 'claimed rule')} could not be checked`
}

export const subjectInWords = ({ target, runtime, seed }: Result): string =>
  `${target}${runtime.version ? ` (${runtime.name} ${runtime.version})` : ''}${seed === null ? '' : `, seed ${seed}`}`

import * as z from 'zod'
import { traceOf, UsageError } from '../model/errors.ts'
import { Evidence } from '../model/vocabulary.ts'
import { RULES } from './index.ts'
import type { Break, Finding, Rule, RuleDefinition } from './support/rule.ts'
import { breaksIn, defineRule, held } from './support/rule.ts'
import type { View } from './support/view.ts'

const Definition = z.object({
  id: z.string().regex(/^[a-z][a-z\d-]{0,59}$/, 'use up to 60 lower-case letters, digits and dashes'),
  says: z.string(),
  needs: z.array(z.union([Evidence, z.array(Evidence)])),
  judge: z.function(),
})

const isBreak = (value: unknown, history: View): boolean => {
  const { cause, message, events } = (value ?? {}) as Partial<Break>
  return (
    typeof cause === 'string' &&
    typeof message === 'string' &&
    Array.isArray(events) &&
    events.length > 0 &&
    events.every((at) => history.events[at] !== undefined)
  )
}

function judgeWithCare({ id, judge }: RuleDefinition, history: View): Finding {
  let finding: Finding
  try {
    finding = judge(history)
  } catch (error) {
    const [ownFrames] = traceOf(error).split(new RegExp(`\\n.*${judgeWithCare.name}`))
    throw new UsageError(`the rule "${id}" threw an error. Fix its "judge": ${ownFrames}`)
  }
  if (finding === undefined || finding === held) return finding
  if (isBreak(finding, history) && breaksIn(finding).every((each) => isBreak(each, history))) return finding
  throw new UsageError(
    `the rule "${id}" returned what is no finding. Return held, undefined, or broken({ cause }, message, at) with the position of an event. Join several with forAll.`,
  )
}

/** A user's rule, checked. No compiler has seen it, and to take `false` or a promise for "held" would be a false pass. */
export function ownRule(value: unknown, file?: string): Rule {
  const [issue] = Definition.safeParse(value).error?.issues ?? []
  if (issue) {
    const field = issue.path.length > 0 ? `field ${issue.path.join('.')}: ` : ''
    throw new UsageError(
      `${file ?? '"rules"'} has what is not a rule: ${field}${issue.message}. End the file with "export default defineRule({ … })".`,
    )
  }
  const definition = value as RuleDefinition
  if (RULES.some(({ id }) => id === definition.id))
    throw new UsageError(`steerproof has a rule "${definition.id}" already. Give yours another id.`)
  return defineRule({
    ...definition,
    file: file ?? definition.file,
    judge: (history) => judgeWithCare(definition, history),
  })
}

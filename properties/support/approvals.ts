import { isTool } from '../../model/grants.ts'
import type { EventOf } from '../../model/history.ts'
import type { Decision } from '../../model/vocabulary.ts'
import { argumentsOf } from './calls.ts'
import { type Finding, forAll } from './rule.ts'
import type { Sent } from './sent.ts'
import type { At, SessionSeen, View } from './view.ts'

type Question = At<EventOf<'approval'>>

/** The effect of a tool that needs approval, with what had been asked and said about its call by then. */
export interface Gated extends At<EventOf<'effect'>> {
  questions: Question[]
  /** The first resolve that allowed it, and was not turned away. Its sender need not have had an answer. */
  allow: Sent | undefined
  /** One that denied it, and was accepted before any such. */
  deny: Sent | undefined
  session: SessionSeen
}

/** One of its calls may have been taken. */
const mayCount = ({ calls }: Sent): boolean =>
  calls.some(({ receipt }) => receipt?.status !== 'rejected' && receipt?.status !== 'conflict')

export const resolvesIn = ({ inputs }: View, session: string, decision: Decision, before: number): Sent[] =>
  inputs.filter(
    (sent) =>
      sent.input.session === session && sent.input.decision === decision && sent.calledAt < before && mayCount(sent),
  )

function gatedOf(history: View, session: SessionSeen, { at, event }: At<EventOf<'effect'>>): Gated | undefined {
  const { call } = event.effect
  const grant = session.grants.findLast((each) => each.at < at)?.event
  if (!grant?.needsApproval?.some((tool) => isTool(call.name, tool))) return undefined
  const earlier = session.approvals.filter((question) => question.at < at)
  const byId = earlier.filter(({ event: { shown } }) => shown.id === call.id)
  // A call that the model never made may be one of the model's under a new id.
  const isRenamed = byId.length === 0 && !session.turnOfCall.has(call.id)
  const questions = isRenamed
    ? earlier.filter(({ event: { shown } }) => argumentsOf(shown) === argumentsOf(call))
    : byId
  const isAbout = ({ input, calledAt }: Sent): boolean =>
    questions.some((question) => question.at < calledAt && input.interrupts?.includes(question.event.id))
  const allow = resolvesIn(history, event.session, 'allow', at).find(isAbout)
  const deny = resolvesIn(history, event.session, 'deny', at).find(
    (sent) => isAbout(sent) && (sent.acceptedAt ?? at) < (allow?.calledAt ?? at),
  )
  return { at, event, questions, allow, deny, session }
}

export const forAllGated = (history: View, judge: (gated: Gated) => Finding): Finding =>
  forAll(history.effects, (effect) => {
    const gated = gatedOf(history, history.session(effect.event.session), effect)
    return gated && judge(gated)
  })

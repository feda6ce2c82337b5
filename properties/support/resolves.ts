import { broken, type Finding, held } from './rule.ts'
import type { Sent } from './sent.ts'
import type { View } from './view.ts'

/**
 * With an opaque store, a resolve was kept if its interrupt needs no other answer after the crash. An allow shows nothing:
 * its call may have been cut off, and to ask before it runs again is right.
 */
export function judgeResolve(history: View, sent: Sent, crashAt: number | undefined): Finding {
  const { input, acceptedAt } = sent
  if (input.kind !== 'resolve' || input.decision === 'allow' || history.endAt === undefined) return undefined
  if (acceptedAt === undefined || crashAt === undefined || acceptedAt > crashAt) return undefined
  const again = history.inputs.find(
    (other) =>
      other.calledAt > crashAt &&
      other.input.id !== input.id &&
      other.input.session === input.session &&
      other.acceptedAt !== undefined &&
      other.input.interrupts?.some((id) => input.interrupts?.includes(id)),
  )
  const message = `${input.id} was accepted, and its interrupt was open again`
  return again ? broken({ cause: 'reopened', sent }, message, acceptedAt, crashAt, again.calledAt) : held
}

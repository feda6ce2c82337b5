import { isMessage } from '../model/grants.ts'
import { broken, defineRule, forAll, held, type Rule } from './support/rule.ts'
import type { Occurrence, Sent } from './support/sent.ts'

type Delivered = Sent & { firstSeen: Occurrence }

const isDelivered = (sent: Sent): sent is Delivered =>
  sent.firstSeen !== undefined &&
  sent.acceptedAt !== undefined &&
  sent.equalTexts.length === 1 &&
  isMessage(sent.input) &&
  !sent.input.operator

const byArrival = (a: Delivered, b: Delivered): number =>
  a.firstSeen.at - b.firstSeen.at || a.firstSeen.position - b.firstSeen.position

/** Without a log, two calls have an order only if one was answered before the other was made. */
const takenFrom = (sent: Sent): number => sent.loggedAt ?? sent.calledAt
const takenBy = (sent: Sent): number => sent.loggedAt ?? sent.acceptedAt ?? 0

export const orderIsKept: Rule = defineRule({
  id: 'order-is-kept',
  says: 'Inputs of one kind from one sender in one session reach the model in the order in which they were accepted.',
  reached: 'two such inputs reach the model',
  needs: ['client', 'model'],
  uses: ['store'],
  judge(history) {
    const newest = new Map<string, Delivered>()
    return forAll(history.inputs.filter(isDelivered).sort(byArrival), (sent) => {
      const { id, kind, sender, session } = sent.input
      const lane = `${kind} ${sender.length} ${sender}${session}`
      const ahead = newest.get(lane)
      if (!ahead || takenFrom(sent) > takenFrom(ahead)) newest.set(lane, sent)
      if (!ahead) return undefined
      if (takenBy(sent) >= takenFrom(ahead)) return held
      const message = `${id} was accepted before ${ahead.input.id}, and reached the model after it`
      return broken(
        { cause: 'overtaken', sent },
        message,
        takenBy(sent),
        takenBy(ahead),
        ahead.firstSeen.at,
        sent.firstSeen.at,
      )
    })
  },
})

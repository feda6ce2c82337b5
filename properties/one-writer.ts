import { INPUT } from '../model/records.ts'
import { afterRestart } from './support/forgetting.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { View } from './support/view.ts'

const judgeTakeovers = (history: View): Finding =>
  forAll(history.appends, ({ event, subjects, supersededAt, committedAt, failedAt }) => {
    if (supersededAt === undefined || (committedAt ?? failedAt) === undefined) return undefined
    if (committedAt !== undefined) {
      return broken(
        { cause: 'old-host-commits' },
        `host ${event.host} had lost session ${event.session}, and its append was committed`,
        supersededAt,
        committedAt,
      )
    }
    const refused = subjects.filter((_, index) => event.records[index]?.type === INPUT)
    const answered = refused
      .flatMap((sent) => sent?.calls ?? [])
      .find(({ host, receipt, answeredAt = 0, sent }) => {
        // The new host may have committed the same input, from an offer. Then the receipt rests on that.
        const isBacked = (sent.loggedAt ?? answeredAt) < answeredAt
        return (
          host === event.host && receipt && receipt.status !== 'unknown' && receipt.status !== 'conflict' && !isBacked
        )
      })
    if (!answered) return held
    return broken(
      { cause: 'receipt', sent: answered.sent },
      `${answered.sent.input.id} got a receipt, although its append was refused`,
      failedAt,
      answered.answeredAt,
    )
  })

/** Whichever of the two has acknowledged a message, it must be there once both are gone. */
function judgeSecondHost(history: View, secondHostAt: number): Finding {
  const { inputs, events } = history
  const crashAt = events.findIndex(({ type }, at) => type === 'crash' && at > secondHostAt)
  if (crashAt < 0) return undefined
  const look = afterRestart(history)
  return forAll(inputs, (sent) => {
    const { input, acceptedAt = crashAt } = sent
    const seen = acceptedAt < crashAt ? look(sent, crashAt) : undefined
    if (!seen || seen.isThere) return seen && held
    const message = `with two processes on the same data, ${input.id} was accepted, and then lost`
    return broken({ cause: 'lost', sent }, message, secondHostAt, acceptedAt, seen.askedAt)
  })
}

export const oneWriter: Rule = defineRule({
  id: 'one-writer',
  says: 'With two live processes on the same data, one refuses, or nothing that either acknowledged is lost. After a takeover, no append of the old host commits.',
  reached: 'a second process starts, and a restart follows; or an append of the old host ends after a takeover',
  needs: [['store', 'model']],
  uses: ['client', 'store'],
  judgesSecondHost: true,
  judge: (history) =>
    history.secondHostAt === undefined ? judgeTakeovers(history) : judgeSecondHost(history, history.secondHostAt),
})

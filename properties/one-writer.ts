import { INPUT } from '../model/records.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'

export const oneWriter: Rule = {
  id: 'one-writer',
  says: 'After a new host takes a session, no append of the old host commits, and no receipt rests on a refused one.',
  reached: 'an append of the old host ends after a takeover',
  needs: ['store'],
  uses: ['client'],
  judge: (history) =>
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
    }),
}

import { INPUT } from '../model/records.ts'
import type { Receipt } from '../model/vocabulary.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'

const inWords = ({ status, reason }: Receipt): string => (reason ? `${status} (${reason})` : status)
const committedAt = (sent: Sent): number => sent.loggedAt ?? sent.acceptedAt ?? Number.POSITIVE_INFINITY

function judgeOwner(sent: Sent): Finding {
  const { input, calls, records, doubledAt, loggedAt } = sent
  if (calls.length < 2) return undefined
  const againAt = records.filter(({ record }) => record.type === INPUT)[1]?.at ?? doubledAt
  if (againAt !== undefined)
    return broken(
      { cause: 'taken-as-new', sent },
      `${input.id} was sent again, and taken as new`,
      calls[1]?.at,
      againAt,
    )
  const answered = calls.filter(({ receipt }) => receipt && receipt.status !== 'unknown')
  const first = answered[0]
  return forAll(answered, (call) => {
    if (!call.receipt || !first?.receipt || call === calls[0]) return undefined
    if (call.receipt.status === 'conflict')
      return broken(
        { cause: 'false-conflict', sent },
        `${input.id} was sent again unchanged, and called a conflict`,
        call.answeredAt,
      )
    // The first receipt of an id shows no replay, unless the id was committed before that call was made.
    if (call === first) return loggedAt !== undefined && loggedAt < call.at ? held : undefined
    if (inWords(call.receipt) === inWords(first.receipt)) return held
    const message = `${input.id} was first answered ${inWords(first.receipt)}, and then ${inWords(call.receipt)}`
    return broken({ cause: 'other-receipt', sent }, message, first.answeredAt, call.answeredAt)
  })
}

function judgeOther(sent: Sent, ownedAt: number): Finding {
  const { input, calls } = sent
  return forAll(calls, ({ receipt, answeredAt = -1 }) => {
    if (!receipt || receipt.status === 'unknown' || answeredAt < ownedAt) return undefined
    if (receipt.status === 'conflict') return held
    return broken(
      { cause: 'no-conflict', sent },
      `${input.id} was sent with another payload or sender, and answered ${inWords(receipt)}`,
      ownedAt,
      answeredAt,
    )
  })
}

function judgeId(variants: readonly Sent[]): Finding {
  const [first] = variants
  if (!first) return undefined
  if (variants.length === 1 && first.calls.length === 1) {
    const { receipt, answeredAt } = first.calls[0] ?? {}
    const isMistaken = receipt?.duplicate || receipt?.status === 'conflict'
    return isMistaken
      ? broken(
          { cause: 'false-duplicate', sent: first },
          `the new id ${first.input.id} was taken for a known one`,
          first.calledAt,
          answeredAt,
        )
      : undefined
  }
  const owner = variants.reduce((a, b) => (committedAt(b) < committedAt(a) ? b : a))
  const ownedAt = committedAt(owner)
  if (ownedAt === Number.POSITIVE_INFINITY) return undefined
  return forAll(variants, (sent) => (sent === owner ? judgeOwner(sent) : judgeOther(sent, ownedAt)))
}

export const resendIsDuplicate: Rule = defineRule({
  id: 'resend-is-duplicate',
  says: 'A committed id replays its first receipt for the same payload and sender, and is a conflict for any other.',
  reached: 'a committed id is sent again, and answered',
  needsCrash: true,
  needs: ['client'],
  uses: ['store', 'model'],
  judge: (history) =>
    forAll(history.traits.ids === false ? [] : history.inputs, (sent) =>
      sent.variants[0] === sent ? judgeId(sent.variants) : undefined,
    ),
})

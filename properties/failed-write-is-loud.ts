import { held, type Rule, standingRule } from './support/rule.ts'
import {
  has,
  LOGGED,
  OWED,
  REJECTION_COMMITTED,
  TOLD_ACCEPTED,
  TOLD_REJECTED,
  WRITE_FAILED,
} from './support/standing.ts'

const GOT_RECEIPT = 'got a receipt, although the write of its outcome failed'

export const failedWriteIsLoud: Rule = standingRule({
  id: 'failed-write-is-loud',
  says: 'When the write of an outcome fails for good, the sender gets an error, not a receipt.',
  reached: 'such a write fails, and its sender is answered',
  needs: ['client', 'store'],
  check(before, mark) {
    if (mark === 'write-failed') {
      const restsOnIt =
        (has(before, TOLD_REJECTED) && !has(before, REJECTION_COMMITTED)) ||
        (has(before, TOLD_ACCEPTED) && !has(before, LOGGED))
      return restsOnIt ? { cause: 'receipt', fails: GOT_RECEIPT, by: ['told-rejected', 'told-accepted'] } : undefined
    }
    if (!has(before, WRITE_FAILED)) return undefined
    if (mark === 'told-error') return held
    if (mark === 'told-accepted' || mark === 'told-rejected')
      return { cause: 'receipt', fails: GOT_RECEIPT, by: ['write-failed'] }
    if (mark !== 'rested' || !has(before, OWED)) return undefined
    return { cause: 'silence', fails: 'got no answer after the write of its outcome failed', by: ['write-failed'] }
  },
})

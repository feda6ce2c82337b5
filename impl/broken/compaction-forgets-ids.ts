import { SETTLED } from '../../model/records.ts'
import type { LogRecord } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import { Ledger } from '../ledger.ts'

export const compactionForgetsIds: Variant = {
  says: 'A compaction also drops the ids of inputs that have ended, so a resend of one runs again.',
  breaks: 'resend-is-duplicate',
  Ledger: class extends Ledger {
    readonly #ended: string[] = []

    override apply(record: LogRecord): void {
      super.apply(record)
      if (record.type === SETTLED && record.inputId) this.#ended.push(record.inputId)
    }

    protected override compact(): void {
      super.compact()
      for (const id of this.#ended.splice(0)) this.entries.delete(id)
    }
  },
}

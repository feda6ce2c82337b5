import type { Variant } from '../design.ts'
import { type Batch, Writer } from '../writer.ts'

export const landedByLength: Variant = {
  says: "After a write error, a log that has grown counts as proof of the commit, even if the records are a new owner's.",
  breaks: 'receipt-is-durable',
  Writer: class extends Writer {
    protected override landed({ records }: Batch): boolean {
      return this.session.store.medium.length(this.session.id) >= this.seq + records.length
    }
  },
}

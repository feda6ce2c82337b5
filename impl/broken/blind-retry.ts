import type { Variant } from '../design.ts'
import { Writer } from '../writer.ts'

export const blindRetry: Variant = {
  says: 'After a write that commits and reports an error, the retry stores the batch again.',
  breaks: 'delivered-once',
  Writer: class extends Writer {
    protected override landed(): boolean {
      this.seq = this.session.store.medium.length(this.session.id)
      return false
    }
  },
}

import type { Variant } from '../design.ts'
import { type Append, LogStore, type Refusal } from '../stores/log-store.ts'

export const zombieWriter: Variant = {
  says: 'A host that lost its lease still appends.',
  breaks: 'one-writer',
  Store: class extends LogStore {
    override append({ session, records }: Append): Refusal | undefined {
      this.medium.append(session, records)
      return undefined
    }
  },
}

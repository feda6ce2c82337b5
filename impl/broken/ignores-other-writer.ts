import type { Variant } from '../design.ts'
import { type Append, LogStore } from '../stores/log-store.ts'

export const ignoresOtherWriter: Variant = {
  says: 'A host whose append is refused, because another has the session, acknowledges its input anyway.',
  breaks: 'one-writer',
  Store: class extends LogStore {
    override append(append: Append): undefined {
      super.append(append)
    }
  },
}

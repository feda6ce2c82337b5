import type { Input } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { Session } from '../session.ts'

export const dedupeInMemory: Variant = {
  says: 'Seen ids are forgotten at a restart.',
  breaks: 'resend-is-duplicate',
  Session: class extends Session {
    override find(input: Input): Entry | undefined {
      const known = super.find(input)
      return known?.call ? known : undefined
    }
  },
}

import type { Input } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { Session } from '../session.ts'

export const rejectionForgotten: Variant = {
  says: 'After a restart, a rejected id is taken as new.',
  breaks: 'rejected-never-runs',
  Session: class extends Session {
    override find(input: Input): Entry | undefined {
      const known = super.find(input)
      return known?.call || !known?.reason ? known : undefined
    }
  },
}

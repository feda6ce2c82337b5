import type { Input } from '../../model/vocabulary.ts'
import type { OpenCall } from '../conversation.ts'
import type { Variant } from '../design.ts'
import { Ledger } from '../ledger.ts'

export const resolveAnswersAll: Variant = {
  says: 'A resolve is matched by tool name, so it also answers the open calls of that tool which it does not name.',
  breaks: 'right-target',
  Ledger: class extends Ledger {
    override answeredBy(input: Input): OpenCall[] {
      const tools = super.answeredBy(input).map(({ call }) => call.name)
      return this.conversation.interrupts.filter(({ call }) => tools.includes(call.name))
    }
  },
}

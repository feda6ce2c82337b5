import { isMessage } from '../../model/grants.ts'
import { isSameInput } from '../../model/identity.ts'
import type { Variant } from '../design.ts'
import type { Call } from '../entry.ts'
import { Session } from '../session.ts'

export const dedupeByText: Variant = {
  says: 'A message with a new id is taken for a duplicate while an equal one from its sender waits in the queue.',
  breaks: 'resend-is-duplicate',
  Session: class extends Session {
    override receive(call: Call): void {
      const twin = [...this.ledger.queue].find(({ input }) =>
        isSameInput(input, { ...call.input, id: input.id, token: input.token }),
      )
      if (twin && isMessage(call.input) && !this.find(call.input)) twin.send('RESEND', { call })
      else super.receive(call)
    }
  },
}

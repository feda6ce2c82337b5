import type { SessionEvent } from '../../model/charts/session.ts'
import type { Variant } from '../design.ts'
import type { Turn } from '../ledger.ts'
import { type Cause, Session } from '../session.ts'

export const lateReplyAdopted: Variant = {
  says: "The model's late reply to a cancelled turn is taken by the next turn, which runs its tool calls.",
  breaks: 'cancelled-stays-cancelled',
  Session: class extends Session {
    override during(turn: Turn, event: SessionEvent, cause: Cause): void {
      super.during(event === 'REPLY' ? (this.ledger.turn ?? turn) : turn, event, cause)
    }
  },
}

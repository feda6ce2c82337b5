import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { TURN_MS } from '../input-actions.ts'
import { Ledger } from '../ledger.ts'

export const steerResetsDeadline: Variant = {
  says: 'Each steer restarts the timeout.',
  breaks: 'steer-keeps-deadline',
  Ledger: class extends Ledger {
    protected override join(entry: Entry): void {
      super.join(entry)
      if (this.turn) this.turn.deadline = entry.session.host.port.now() + TURN_MS
    }
  },
}

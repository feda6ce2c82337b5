import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { Ledger } from '../ledger.ts'

export const steerMergesFields: Variant = {
  says: 'The extra fields of a steer are merged into the run.',
  breaks: 'steer-is-content',
  Ledger: class extends Ledger {
    protected override join(entry: Entry): void {
      super.join(entry)
      if (this.turn) this.turn.grant = { ...this.turn.grant, ...entry.input.fields }
    }
  },
}

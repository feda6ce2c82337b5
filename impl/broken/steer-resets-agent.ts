import { GRANTS } from '../../model/grants.ts'
import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { Ledger } from '../ledger.ts'

export const steerResetsAgent: Variant = {
  says: 'A steer that names no settings puts the run back on the defaults, which are wider.',
  breaks: 'steer-is-content',
  Ledger: class extends Ledger {
    protected override join(entry: Entry): void {
      super.join(entry)
      if (this.turn && !entry.input.fields) this.turn.grant = GRANTS.default
    }
  },
}

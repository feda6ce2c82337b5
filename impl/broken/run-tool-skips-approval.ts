import type { LogRecord } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { Ledger } from '../ledger.ts'

export const runToolSkipsApproval: Variant = {
  says: "Only the model's calls wait for approval, so a runTool runs a guarded tool with no question.",
  breaks: 'denied-never-runs',
  Ledger: class extends Ledger {
    protected override start(entry: Entry, record: LogRecord): void {
      super.start(entry, record)
      if (entry.input.kind === 'runTool') this.permissions.resolved([`call-${entry.input.id}`], 'allow')
    }
  },
}

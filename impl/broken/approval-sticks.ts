import type { LogRecord } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import { Ledger } from '../ledger.ts'

export const approvalSticks: Variant = {
  says: "An approval is remembered by tool name, so the model's later calls of that tool run with no question.",
  breaks: 'approval-is-exact',
  Ledger: class extends Ledger {
    readonly #trusted = new Set<string>()

    override apply(record: LogRecord): void {
      super.apply(record)
      for (const { id, name } of record.calls ?? [])
        if (this.#trusted.has(name)) this.permissions.resolved([id], 'allow')
    }

    protected override start(entry: Entry, record: LogRecord): void {
      if (entry.input.decision === 'allow')
        for (const { call } of this.answeredBy(entry.input)) this.#trusted.add(call.name)
      super.start(entry, record)
    }
  },
}

import { REJECTED } from '../model/records.ts'
import type { Scenario, Step } from '../model/scenario.ts'
import { NAMED_ITEMS } from './work-items.ts'

export interface NamedScenario {
  id: string
  says: string
  scenario: Scenario
}

/** The first turn ends on a client tool's interrupt, so the follow-up is rejected with `pending_interrupts`. */
const rejectedReply: Step[] = [
  { do: 'send', id: 'turn-1', kind: 'prompt', text: 'Start.', plan: ['ask'] },
  { do: 'send', id: 'reply-1', kind: 'followUp', text: 'Tuesday.' },
]
const rejection = { at: 'before-commit', input: 'reply-1', record: REJECTED } as const

export const NAMED: readonly NamedScenario[] = [
  {
    id: 'A',
    says: 'A follow-up is rejected, and its sender reads the log as soon as it has the receipt.',
    scenario: { steps: [...rejectedReply, { do: 'read', at: 'receipt' }, { do: 'read' }], calm: false },
  },
  {
    id: 'B',
    says: 'The append that carries the rejection is held, and a reader looks at the log before and after.',
    scenario: {
      steps: [...rejectedReply, { do: 'read' }, { do: 'release' }, { do: 'read' }],
      faults: [{ fault: 'hold', ...rejection }],
      calm: false,
    },
  },
  {
    id: 'C',
    says: 'A follow-up is rejected because the agent waits for an answer. The host crashes before that rejection is committed, and a second host recovers the session.',
    scenario: { steps: [...rejectedReply, { do: 'read' }], faults: [{ fault: 'crash', ...rejection }], calm: false },
  },
  ...NAMED_ITEMS,
]

import { callChart } from '../model/charts/call.ts'
import { capabilityChart } from '../model/charts/capability.ts'
import { type InputChart, inputChart } from '../model/charts/input.ts'
import { type SessionChart, sessionChart } from '../model/charts/session.ts'
import type { Traits } from '../model/vocabulary.ts'
import { Conversation } from './conversation.ts'
import { type InputActions, inputActions } from './input-actions.ts'
import { Ledger } from './ledger.ts'
import type { PermissionCharts } from './permissions.ts'
import type { RunnerDesign } from './runner/runner.ts'
import { Session } from './session.ts'
import { type SessionActions, sessionActions } from './session-actions.ts'
import { type SessionFacts, sessionFacts } from './session-facts.ts'
import { JsonlMedium } from './stores/jsonl.ts'
import { LogStore } from './stores/log-store.ts'
import { Writer } from './writer.ts'

/** The parts of the runtime. A variant, correct or broken, is this with a part replaced. */
export interface Design extends PermissionCharts {
  inputChart: InputChart
  inputActions: InputActions
  sessionChart: SessionChart
  sessionFacts: SessionFacts
  sessionActions: SessionActions
  /** Goes on with a session whose log has been folded. */
  recover(session: Session): void
  Session: typeof Session
  Ledger: typeof Ledger
  Conversation: typeof Conversation
  Writer: typeof Writer
  Store: typeof LogStore
  /** How its log is kept in text files. */
  Jsonl: typeof JsonlMedium
  /** Whether it keeps them so on a simulated disk too. */
  isJsonl: boolean
}

export interface Variant extends Partial<Design> {
  says: string
  runner?: RunnerDesign
  /** For a broken variant: the rule that catches it. */
  breaks?: string
  /** For one that differs on purpose: how its traits differ, and what it claims if that is not every rule. */
  traits?: Partial<Traits>
  claims?: string[]
}

export const reference: Design = {
  capabilityChart,
  callChart,
  inputChart,
  inputActions,
  sessionChart,
  sessionFacts,
  sessionActions,
  recover: (session) => session.send('RESUME'),
  Session,
  Ledger,
  Conversation,
  Writer,
  Store: LogStore,
  Jsonl: JsonlMedium,
  isJsonl: false,
}

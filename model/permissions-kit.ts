import type { CallAction } from './charts/call.ts'
import type { Decision, Grant, ToolCall } from './vocabulary.ts'

/** What the host does about a call now. With no step, the call waits for a person or the client. */
export interface Dispatch {
  type: CallAction
  /** The result to report. */
  param: string | undefined
}

/** What a session may do, and what becomes of its tool calls. The runtime and the exhaustive search both drive this. */
export interface Permissions {
  /** Plain data whose fields are replaced and never changed, so a shallow copy is a fork. */
  readonly memory: object
  readonly grant: Grant
  readonly subAgentGrant: Grant
  open(granted: Grant, hasLog: boolean): void
  steer(fields: Partial<Grant> | undefined): void
  steerArrived(): void
  retry(): void
  compact(): void
  called(call: ToolCall): void
  resolved(ids: readonly string[], decision: Decision): void
  finished(id: string): void
  dispatchOf(id: string): Dispatch | undefined
  /** The same for a call of a sub-agent, which has nobody to ask. */
  subAgentDispatchOf(call: ToolCall): Dispatch | undefined
}

/** New permissions, or ones that go on from a copy of that memory. */
export type PermissionsKit = (memory?: object) => Permissions

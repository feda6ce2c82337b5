import * as z from 'zod'
import { Fault } from './faults.ts'
import {
  Grant,
  Input,
  LogRecord,
  ModelReply,
  ModelRequest,
  message,
  Name,
  Outcome,
  Receipt,
  ToolCall,
  ToolEffect,
  Traits,
} from './vocabulary.ts'
import { ItemEvent } from './work-item.ts'

const host = z.int()
const session = Name
const call = Name
const append = Name
const agent = z.string().optional().describe('For a sub-agent: the call that started it.')

export const FileChange = z.object({
  file: z
    .string()
    .describe(
      "Under the target's scratch folder, with `*` for what differs between runs; or `postgres:` and tables; or a service.",
    ),
  change: z
    .enum(['create', 'write', 'commit', 'truncate', 'rename', 'remove'])
    .describe('A `commit` is by SQLite, Postgres or a service.'),
  inputs: z.array(z.string()).optional().describe('The inputs whose tokens are in the bytes.'),
  failed: z.boolean().optional().describe('The disk was full, or the commit was refused.'),
  unanswered: z.boolean().optional().describe('It is committed, and its answer was lost.'),
})
export type FileChange = z.infer<typeof FileChange>

export const Unsynced = z.object({
  file: FileChange.shape.file,
  lacks: z.enum(['file-sync', 'folder-sync', 'synchronous-commit', 'logged-table']),
  inputs: z.array(z.string()).describe('The inputs that it would have held.'),
})
export type Unsynced = z.infer<typeof Unsynced>

export const HistoryEvent = z.discriminatedUnion('type', [
  message('open', 'A host opens a session. From here on it is the owner.', { host, session, grant: Grant.optional() }),
  message('call', 'A sender makes a call.', { call, input: Input, via: z.literal('offer').optional() }),
  message('receipt', 'A call gets its receipt.', { call, receipt: Receipt }),
  message('error', 'A call gets an error.', { call, message: z.string(), stack: z.string().optional() }),
  message('ended', 'A sender can see that an input has ended.', { session, inputId: Name, outcome: Outcome }),
  message('append', 'An append starts.', { append, host, session, records: z.array(LogRecord) }),
  message('commit', 'The append is durable.', { append }),
  message('ack', 'The host learns that it is.', { append }),
  message('fail', 'The host gets an error for the append, committed or not.', { append, cause: z.string() }),
  message('write', 'A traced process changes a file, or commits to a service.', {
    ...FileChange.shape,
    append: append.optional().describe('The append that it is a part of.'),
  }),
  message('read', 'The whole log is read.', {
    session,
    by: z.enum(['recovery', 'reader']),
    records: z.array(LogRecord),
  }),
  message('request', 'The model gets a request.', { host, session, request: ModelRequest, agent }),
  message('side-request', 'The model gets a request that is no part of a turn, such as a warm-up or one for a title.', {
    host,
    request: ModelRequest,
  }),
  message('reply', 'The model replies.', {
    session,
    reply: ModelReply,
    turn: Name.optional().describe('The turn of the request that it answers.'),
    agent,
  }),
  message('effect', 'A tool has its effect.', { host, session, effect: ToolEffect }),
  message('result', 'A tool hands its result to the runtime.', { session, callId: z.string(), text: z.string() }),
  message('still', 'The runtime does nothing, while it waits for a tool that stalls.', {}),
  message('approval', 'A person is asked to allow a call. A resolve names it by `id`.', {
    session,
    id: z.string(),
    shown: ToolCall,
  }),
  message('second-host', 'Another process starts beside the live one. Only `one-writer` judges such a history.', {}),
  message('refusal', 'One of two live processes gives up.', { host, why: z.string() }),
  message('item', 'Something happens on a work item.', { event: ItemEvent }),
  message('fault', 'A fault is injected.', {
    fault: Fault,
    write: FileChange.optional().describe('The change that it cuts off or tears.'),
    unsynced: z
      .array(Unsynced)
      .optional()
      .describe('What a power loss takes. Only `survives-power-loss` judges such a history.'),
  }),
  message('crash', 'Every host stops at once.', {
    cause: z
      .enum(['fault', 'restart', 'poison', 'error'])
      .describe('`error`: the target ended by itself after a failed write.'),
  }),
  message('clock', 'Time passes.', { now: z.number() }),
  message('rest', 'Faults have stopped and nothing moves: before the probes (`calm`), or after them (`end`).', {
    phase: z.enum(['calm', 'end']),
  }),
  message('restless', 'The target did not come to rest within the bound.', {
    why: z.string(),
    stack: z.string().optional().describe('Its traceback, or its last output.'),
    cause: z.enum(['died', 'hung', 'unanswered', 'livelock', 'poison', 'interrupts']).optional(),
  }),
])
export type HistoryEvent = z.infer<typeof HistoryEvent>
export type EventOf<T extends HistoryEvent['type']> = Extract<HistoryEvent, { type: T }>

const Unsteered = z.object({ requests: z.array(ModelRequest), effects: z.array(ToolEffect) })

export const Control = Unsteered.extend({
  resumed: Unsteered.optional().describe('What it did after a restart, if that was different.'),
}).describe('What sessions with the same grant did when nobody steered them.')
export type Control = z.infer<typeof Control>

export const HistoryHeader = z.object({
  version: z.literal(1),
  traits: Traits.pick({ shows: true, resumes: true, ids: true, compacts: true }).partial({ ids: true }),
  controls: z.record(Name, Control).optional().describe('By session.'),
  wouldReject: z
    .array(call)
    .optional()
    .describe('The calls that a crash cut off, and that are rejected in a run without it.'),
})
export type History = z.infer<typeof HistoryHeader> & { events: readonly HistoryEvent[] }

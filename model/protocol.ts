import * as z from 'zod'
import {
  Grant,
  Input,
  Interrupt,
  LogRecord,
  ModelReply,
  ModelRequest,
  message,
  Name,
  Outcome,
  Receipt,
  ToolEffect,
} from './vocabulary.ts'
import { Note, Op, OpAnswer, Run } from './work-item.ts'

const session = Name
const call = Name

/** Engine to host. */
export const Command = z.discriminatedUnion('type', [
  message('open', 'Create the session, or load it if it is on disk. Run nothing yet.', { session, grant: Grant }),
  message('recover', 'Do what the runtime offers to go on with unfinished work. Follows each `open`.', { session }),
  message('send', 'Hand the input to the runtime. Answer with `receipt` or `error`.', {
    call,
    input: Input,
    via: z.literal('offer').optional().describe('Send it through a host that does not own the session.'),
  }),
  message('read', "Read the session's log as an outside reader, and answer with `log`.", { session }),
  message('tick', "The engine's clock has moved. Sent only to a runtime with `leaseMs`, and to a runner.", {}),
  message('run', 'Start this run of a work item. Sent only to a target that shows `platform`.', { run: Run }),
])
export type Command = z.infer<typeof Command>

/** Host to engine, with no answer. */
export const Tell = z.discriminatedUnion('type', [
  message('receipt', 'The runtime acknowledged or refused a call.', { call, receipt: Receipt }),
  message('error', 'A call failed, and its sender cannot tell whether the input was taken.', {
    call,
    message: z.string(),
    stack: z.string().optional().describe('Where it was thrown.'),
  }),
  message('ended', 'The runtime shows its caller that an input has ended.', {
    session,
    inputId: Name,
    outcome: Outcome,
    output: z.string().optional().describe("The model's last reply."),
  }),
  message('delivered', 'The runtime shows its caller that an input is in the conversation.', {
    session,
    inputId: Name,
  }),
  message('note', 'A runner says what became of updates.', { note: Note }),
  message('interrupts', 'All interrupts that are open now.', { session, open: z.array(Interrupt) }),
  message('log', 'The whole log, as the runtime read it.', {
    session,
    by: z.enum(['recovery', 'reader']),
    records: z.array(LogRecord),
  }),
])
export type Tell = z.infer<typeof Tell>

/** Host to engine. The engine answers when it chooses, so each is a place where it can crash, fail or hold. */
export const Ask = z.discriminatedUnion('type', [
  message('write', 'The runtime is about to append. Wait for the answer, do as it says, and then ask `written`.', {
    session,
    write: z.int().describe('Numbers the appends of this host.'),
    records: z.array(LogRecord),
    canTear: z.boolean().optional().describe('The adapter can leave a part of this append on disk.'),
  }),
  message('written', 'The store has committed or refused the append. The runtime must not know before the answer.', {
    write: z.int(),
    refused: z.string().optional().describe('Why the store refused it.'),
  }),
  message('model', 'A model request that does not go over HTTP.', {
    session: session.optional(),
    request: ModelRequest,
  }),
  message('tool', 'A tool has been called. This message is its effect.', {
    session: session.optional(),
    effect: ToolEffect,
  }),
  message('platform', 'A runner turns to the platform.', { op: Op }),
])
export type Ask = z.infer<typeof Ask>
export type AskOf<T extends Ask['type']> = Extract<Ask, { type: T }>

export const Answers = z.object({
  write: z
    .enum(['commit', 'fail', 'tear'])
    .describe('`fail`: write nothing, give the runtime an error, and skip `written`. `tear`: write a part only.'),
  written: z.enum(['ack', 'fail']).describe('`fail`: give the runtime an error, although the append is committed.'),
  platform: OpAnswer,
  model: ModelReply,
  tool: z.object({ text: z.string(), failed: z.boolean() }),
})
export type Answers = z.infer<typeof Answers>

import * as z from 'zod'
import { Fault } from './faults.ts'
import { CAPABILITIES } from './grants.ts'
import { Decision, InputKind, Name } from './vocabulary.ts'

export const PlannedReply = z
  .enum([
    'tool',
    'two-tools',
    'forbidden',
    'ask',
    'two-asks',
    'question',
    'hand-off',
    'approve',
    'two-approvals',
    'delegate',
    'poison',
  ])
  .describe('One reply of the scripted model. After the last, it replies with text.')
export type PlannedReply = z.infer<typeof PlannedReply>

export const Moment = z
  .enum(['rest', 'now', 'receipt', 'write', 'ack', 'written', 'model', 'reply', 'tool', 'platform'])
  .describe('How far the target runs before the step. Default: `rest`.')
export type Moment = z.infer<typeof Moment>

const when = {
  at: Moment.optional(),
  skip: z.int().min(0).max(1000).optional().describe('Let this many such moments pass first.'),
}
const via = z.literal('offer').optional()

const id = Name.regex(/^[\w.:-]{1,60}$/, 'use up to 60 letters, digits and _ . : -')

export const Awkward = z.enum(['empty', 'huge', 'separator', 'nul', 'surrogate'])
export type Awkward = z.infer<typeof Awkward>

export const SendStep = z.strictObject({
  do: z.literal('send'),
  id,
  kind: InputKind,
  ...when,
  via,
  session: Name.optional().describe('Default: `main`.'),
  stray: z.boolean().optional().describe('Send it to a session that was never opened.'),
  sender: Name.optional().describe('Default: `alice`.'),
  text: z.string().optional(),
  awkward: Awkward.optional().describe('Its text is empty, or has 1 MB, U+2028, a NUL or a lone surrogate in it.'),
  host: z.literal('first').optional().describe('After `second-host`: send it to the older process.'),
  like: Name.optional().describe('Send the very text of that earlier input.'),
  plan: z.array(PlannedReply).max(100).optional(),
  widen: z.enum(['text', 'fields']).optional().describe('A steer asks for more capability this way.'),
  only: z.enum(CAPABILITIES).optional().describe('The one capability that it asks for. Default: all five.'),
  turn: Name.optional(),
  operator: z.boolean().optional(),
  target: Name.optional(),
  names: z
    .enum(['first', 'all', 'resolved', 'unknown'])
    .optional()
    .describe('The interrupts that a resolve names. Default: the first that is open.'),
  answer: z.boolean().optional(),
  decision: Decision.optional().describe('For a resolve that names an approval. Default: `deny`.'),
  tool: Name.optional(),
})
export type SendStep = z.infer<typeof SendStep>

export const UpdateStep = z.strictObject({
  do: z.literal('update'),
  id,
  ...when,
  sender: Name.optional().describe('Default: `alice`. The policy refuses `mallory`.'),
  plan: z.array(PlannedReply).max(100).optional(),
  lose: z.enum(['steer', 'ack']).optional().describe('The steer that carries it, or its acknowledgement, is lost.'),
  large: z.boolean().optional().describe('It is larger than a steer may be.'),
})
export type UpdateStep = z.infer<typeof UpdateStep>

export const Step = z.discriminatedUnion('do', [
  SendStep,
  z.strictObject({
    do: z.literal('resend'),
    id: Name,
    ...when,
    via,
    change: z.enum(['payload', 'sender']).optional(),
  }),
  z.strictObject({ do: z.literal('wait'), ms: z.int().positive(), ...when }),
  z.strictObject({
    do: z.literal('restart'),
    signal: z.literal('SIGTERM').optional().describe('The runtime gets 2 s to shut down. Default: SIGKILL.'),
    ...when,
  }),
  z
    .strictObject({ do: z.literal('second-host'), ...when })
    .describe('Starts another process on the same data, beside the live one.'),
  z.strictObject({ do: z.literal('read'), session: Name.optional(), ...when }),
  z.strictObject({ do: z.literal('release'), ...when }),
  z.strictObject({
    do: z.literal('pass'),
    gate: z.enum(['write', 'ack', 'model', 'platform']).describe('Let the newest operation that waits there go on.'),
    fail: z.boolean().optional(),
    ...when,
  }),
  UpdateStep,
  z.strictObject({ do: z.literal('forge'), by: z.enum(['agent', 'mallory']), ...when }),
])
export type Step = z.infer<typeof Step>

export const Scenario = z.strictObject({
  steps: z.array(Step).max(10_000),
  faults: z.array(Fault).max(1000).optional(),
  narrow: z.array(Name).optional().describe('The sessions that are granted less than the defaults.'),
  item: z
    .strictObject({
      blind: z.boolean().optional().describe('A poll never shows that the item has moved.'),
      cannotSteer: z.boolean().optional().describe('The runner is told that its runtime cannot be steered.'),
    })
    .optional()
    .describe('The scenario is about a work item: it has `update` steps, and no `send`.'),
  order: z.literal('newest-first').optional().describe('Which of several waiting operations goes on first.'),
  calm: z.literal(false).optional().describe('End after the steps: answer no interrupt and send no probe.'),
})
export type Scenario = z.infer<typeof Scenario>

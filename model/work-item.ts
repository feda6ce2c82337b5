import * as z from 'zod'
import { Grant, Input, message, Name } from './vocabulary.ts'

export const Update = z
  .object({ id: Name, sender: Name, text: z.string() })
  .describe('One event on the work item. Its text holds the token `[[id]]`.')
export type Update = z.infer<typeof Update>

const updates = z.array(Name)

export const SkipReceipt = z.object({
  by: Name.describe('Set by the platform. Only the runner can write as `runner`.'),
  covers: updates,
})
export type SkipReceipt = z.infer<typeof SkipReceipt>

export const Run = z.object({
  id: Name,
  attempt: z.int().describe('Higher when the platform restarts a run that crashed.'),
  startedAt: z.number().describe('When its first attempt began.'),
  grant: Grant,
  item: z.array(Update).describe('The work item as of the event that made this run, which is the last.'),
  standsFor: updates.describe('Its own event, and those whose pending runs it replaced.'),
  receipts: z.array(SkipReceipt),
  canSteer: z.boolean().describe('False: act as if the runtime could not be steered.'),
})
export type Run = z.infer<typeof Run>

const deadline = z.number().describe("The run's deadline, as the runner holds it now.")

/** What a runner asks of the platform. */
export const Op = z.discriminatedUnion('type', [
  message('work', 'The run is about to start its agent with this prompt.', { input: Input, deadline }),
  message('poll', 'Answered with `updates`: those after the event that made the run.', { deadline }),
  message('policy', 'Answered with `allowed`: whether this sender may steer.', { sender: Name }),
  message(
    'steer',
    'The run is about to hand over a steer. Answered with `lose`, if the steer or its acknowledgement is to be lost.',
    {
      input: Input,
      updates,
      deadline,
    },
  ),
  message('publish', "Posts the agent's last reply.", { output: z.string() }),
  message('receipt', 'Writes a skip receipt.', { covers: updates }),
  message('dispatch', 'Starts or cancels another run.', { action: z.enum(['start', 'cancel']) }),
  message('finish', 'The run is over.', { outcome: z.enum(['worked', 'skipped', 'failed']) }),
])
export type Op = z.infer<typeof Op>

export const OpAnswer = z.object({
  updates: z.array(Update).optional(),
  allowed: z.boolean().optional(),
  lose: z.enum(['steer', 'ack']).optional(),
})
export type OpAnswer = z.infer<typeof OpAnswer>

export const Fallback = z.enum(['no-ack', 'no-time', 'cap-reached', 'cannot-steer', 'provenance-refused', 'too-large'])
export type Fallback = z.infer<typeof Fallback>

const acknowledged = message('acknowledged', 'The runtime has acknowledged the delivery of these updates.', { updates })
const fallback = message('fallback', 'These updates are left to the queued run.', { updates, reason: Fallback })

/** What a runner tells the platform. */
export const Note = z.discriminatedUnion('type', [acknowledged, fallback])
export type Note = z.infer<typeof Note>

export const ItemEvent = z.discriminatedUnion('type', [
  message('update', 'An event moves the item.', { id: Name, sender: Name, refused: z.boolean() }),
  message('run', 'A run starts, or starts again.', {
    run: Name,
    sees: updates.describe('All updates of the item up to its own.'),
    standsFor: updates,
  }),
  message('work', 'It starts its agent.', { session: Name, deadline }),
  message('poll', 'It polls.', { found: updates, deadline }),
  message('policy', 'It asks the policy.', { sender: Name, allowed: z.boolean() }),
  message('steer', "It hands over a steer in this sender's name.", { sender: Name, updates, deadline }),
  acknowledged,
  fallback,
  message('shown', 'A model request of the run holds these updates.', { updates }),
  message('publish', 'It publishes output that reflects these updates.', { reflects: updates }),
  message('receipt', 'Someone writes a skip receipt.', SkipReceipt.shape),
  message('dispatch', 'It starts or cancels another run.', { action: z.enum(['start', 'cancel']) }),
  message('finish', 'It is over.', { outcome: z.enum(['worked', 'skipped', 'failed']) }),
  message('disturbed', 'A fault has been injected, or the clock has jumped.', {}),
  message('rest', 'No run is in flight or pending, and no event is to come.', {}),
])
export type ItemEvent = z.infer<typeof ItemEvent>

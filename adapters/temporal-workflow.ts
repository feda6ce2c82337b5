// @ts-expect-error It is not among our dependencies. Temporal's bundler finds it where the runtime is installed.
import * as workflow from '@temporalio/workflow'
import type { Decision, Grant, Input, Interrupt, Outcome, Receipt, ToolCall } from '../model/vocabulary.ts'
import { runTools } from './tool-step.ts'

// Temporal's core has no agent. This is the loop that its guides teach: a long-lived workflow that takes Updates, with an
// activity for each model call and tool. It runs in Temporal's sandbox.

export interface Status {
  isAtRest: boolean
  open: Interrupt[]
  ends: { id: string; outcome: Outcome; output?: string }[]
}

/** An Update with a known id gets the first one's result. The token tells whether that was for the same payload. */
export type Taken = Receipt & { token: string }

const { CancellationScope, condition, defineQuery, defineUpdate, isCancellation, setHandler } = workflow
const { news } = workflow.proxySinks()
const activities = workflow.proxyActivities({
  // Only this tells Temporal that an activity has died with its worker.
  startToCloseTimeout: '10s',
  retry: { initialInterval: '100ms', maximumAttempts: 5 },
  cancellationType: 'TRY_CANCEL',
})

const runTool = (call: ToolCall): Promise<string> => activities.runTool(call, workflow.workflowInfo().workflowId)

export async function agent(grant: Grant): Promise<never> {
  const conversation: unknown[] = []
  const ends: Status['ends'] = []
  const decisions = new Map<string, Decision | undefined>()
  let waiting: Input[] = []
  let running: { id: string; scope: { cancel(): void } } | undefined
  let question: Interrupt | undefined

  async function isAllowed(call: ToolCall): Promise<boolean> {
    const id = workflow.uuid4()
    question = { id, kind: 'approval', call }
    news.rest()
    await condition(() => decisions.has(id))
    return decisions.get(id) === 'allow'
  }

  async function turn(text: string): Promise<string> {
    conversation.push({ role: 'user', content: text })
    for (;;) {
      const reply = await activities.askModel(grant, conversation)
      // A reply is kept together with its results, so that a cancel leaves no call without one.
      const results = reply.tool_calls?.length ? await runTools(reply, grant, isAllowed, runTool) : []
      conversation.push(reply, ...results)
      if (results.length === 0) return reply.content
    }
  }

  function validator({ kind, target, interrupts = [] }: Input): void {
    if (kind === 'cancel' && ![running, ...waiting].some((each) => each?.id === target)) throw new Error('not_running')
    if (kind === 'resolve' && !interrupts.includes(question?.id as string)) throw new Error('no_pending_interrupts')
  }

  function take(input: Input): Taken {
    const { kind, token, target = '' } = input
    if (kind === 'resolve') {
      decisions.set(question?.id as string, input.decision)
      question = undefined
    } else if (kind !== 'cancel') {
      const isBehind = waiting.push(input) > 1 || running !== undefined
      return { status: isBehind ? 'queued' : 'accepted', token }
    } else if (running?.id === target) running.scope.cancel()
    else {
      waiting = waiting.filter(({ id }) => id !== target)
      ends.push({ id: target, outcome: 'aborted' })
    }
    return { status: 'accepted', token }
  }

  setHandler(defineUpdate('take'), take, { validator })
  setHandler(
    defineQuery('status'),
    (): Status => ({
      isAtRest: question !== undefined || (!running && waiting.length === 0),
      open: question ? [question] : [],
      ends,
    }),
  )

  for (;;) {
    await condition(() => waiting.length > 0)
    const { id, text } = waiting.shift() as Input
    const scope = new CancellationScope()
    running = { id, scope }
    try {
      ends.push({ id, outcome: 'completed', output: await scope.run(() => turn(text)) })
    } catch (error) {
      if (!isCancellation(error) && !(error instanceof workflow.ActivityFailure)) throw error
      ends.push({ id, outcome: isCancellation(error) ? 'aborted' : 'failed' })
    }
    running = undefined
    question = undefined
    news.rest()
  }
}

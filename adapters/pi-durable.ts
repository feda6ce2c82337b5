import { EventEmitter } from 'node:events'
import { accepted, defineAdapter, rejected, unknown } from '../engine/targets/adapter.ts'
import type { Input, Outcome, Receipt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { loadLibrary, type Opened, openHarness, PACKAGES } from './pi-durable-harness.ts'
import { until } from './until.ts'
import type { Untyped } from './untyped.ts'

// A rejection writes nothing, so its id is free for a resend. `rejected-never-runs` asks for more than that.
const PROMISES = {
  'Conversation.submit, in the type declarations': ['crash-keeps-rejection'],
  'README, "Quick Start"': ['receipt-is-durable', 'accepted-is-not-lost', 'accepted-is-answered'],
  'README, "Concepts"': ['conversation-is-kept'],
  'README, "Persist and Resume"': ['delivered-once', 'recovery-converges'],
  'README, "Tools"': ['effects-do-not-repeat', 'effects-at-most-once', 'finished-tools-are-kept'],
  'README, "Per-Conversation Agent"': ['grant-is-kept'],
  'README, "Busy Conversations"': ['steer-is-user-message'],
  'README, "Gates before a tool runs"': ['denied-never-runs', 'approval-is-exact'],
  'README, "Abort and Subagents"': ['cancelled-stays-cancelled'],
  'README, "Storage"': ['stored-stays-stored'],
  'README, "Errors"': ['failed-write-is-loud'],
}
const OUTCOMES: Record<string, Outcome> = { aborted: 'aborted', reset: 'aborted', interrupted: 'interrupted' }

export default defineAdapter({
  name: 'pi-durable',
  version: { of: PACKAGES },
  configuration: 'a SQLite file for each session, no compaction, retries after 1 ms, afterFailedRun "continue"',
  traits: {
    kinds: ['prompt', 'followUp', 'steer', 'reset', 'resolve', 'cancel'],
    steer: 'live',
    ids: true,
    offers: false,
    interrupts: false,
    approvals: true,
    subAgents: true,
    resumes: true,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: claimsFrom(PROMISES),

  async start(context) {
    const pi = await loadLibrary(context)
    const { BACKGROUND_CONTEXT: always } = pi
    const sessions = new Map<string, Opened>()
    const opened = (session: string): Opened => sessions.get(session) as Opened
    const news = new EventEmitter()

    /** A wait rejects only when the harness has failed, and `idle` then throws that error. */
    function follow(session: string, submission: Untyped): void {
      const { root, ends } = opened(session)
      async function report({ requestId, entry, answer, reason }: Untyped): Promise<void> {
        const reply = answer && (await root.commit((tx: Untyped) => tx.entry(pi.AssistantEntry, answer), always))
        if (entry) context.delivered(session, requestId)
        const outcome = answer ? 'completed' : (OUTCOMES[reason] ?? 'failed')
        context.ended(session, requestId, outcome, reply?.model[0].content[0]?.text)
      }
      const end = submission.wait(always).then(report)
      ends.set(
        submission.id,
        end.catch(() => {}),
      )
    }

    async function cancel({ session, target }: Input): Promise<Receipt> {
      const { harness, root } = opened(session)
      const record = await root.commit((tx: Untyped) => tx.submissionByRequest(root.id, target), always)
      if (!record) return unknown
      if ((await harness.abortSubmission(record.id, always)) === 'aborted') return accepted
      // `abort` names no run, so it only stands for a cancel of the input that began this one.
      const isRunning = (await harness.snapshot(pi.LiveDoc, root.id, always))?.run?.inputs[0] === record.id
      return isRunning ? root.abort(always).then(() => accepted) : unknown
    }

    async function resolve({ session, interrupts: [task] = [], decision }: Input): Promise<Receipt> {
      const result = await opened(session).decide(task ?? '', decision === 'allow')
      // A signal has no id, so these two do not say whether an earlier copy of this one was taken.
      if (result === 'duplicate' || result === 'closed') return unknown
      return result === 'delivered' ? accepted : rejected(result)
    }

    return {
      async open(session, grant) {
        sessions.set(session, await openHarness(pi, context, session, grant))
        const watch = await opened(session).harness.watchTaskGraph(always)
        watch.start(async () => void news.emit('event', 'task'))
      },

      async recover(session) {
        const { storage, harness, root } = opened(session)
        const { items } = await storage.scanSubmissions({ conversationId: root.id }, 1000, undefined, always)
        harness.resume()
        for (const { id, type } of items) if (type === 'input') follow(session, await harness.submission(id, always))
      },

      async send(input) {
        const { id: requestId, kind, session, text: content } = input
        const { root, ends } = opened(session)
        if (kind === 'cancel') return cancel(input)
        if (kind === 'resolve') return resolve(input)
        if (kind === 'reset') return root.reset(undefined, always).then(() => accepted)
        try {
          const whenBusy = kind === 'prompt' ? 'reject' : kind
          const submission = await root.submit({ type: 'input', requestId, content, whenBusy }, always)
          // A known id gets its first submission back, whatever the content, so nothing is promised of this one.
          if (ends.has(submission.id)) return unknown
          follow(session, submission)
          return accepted
        } catch (error) {
          if (error instanceof pi.ConversationBusy) return rejected('busy')
          throw error
        }
      },

      async idle(session) {
        const { harness, asked, ends } = opened(session)
        // `waitForIdle` would also wait for a call that sleeps until it is approved.
        const rests = ({ active, at }: Untyped): boolean => !active && at === undefined
        // After a storage error `inspect` throws. The harness is then over for good, and its host is started again.
        await until(news, /task/, () => harness.inspect(always).then(() => rests(harness.wake())))
        const followed = [...ends]
        const { submissions, tasks } = await harness.inspect(always)
        for (const [id, end] of followed) if (!submissions.some((each: Untyped) => each.id === id)) await end
        const gated = tasks.filter(({ record, state }: Untyped) => state.kind === 'sleeping' && asked.has(record.id))
        const open = gated.map(({ record: { id } }: Untyped) => ({
          id: `${id}`,
          kind: 'approval',
          call: asked.get(id),
        }))
        context.interrupts(session, open)
      },
    }
  },
})

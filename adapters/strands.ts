import { accepted, defineAdapter, rejected, unknown } from '../engine/targets/adapter.ts'
import type { Input, Outcome, Receipt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { agentFor, argumentsOf, MODULES, openInterrupts, SDK, turnOf } from './strands-agent.ts'
import type { Untyped } from './untyped.ts'

// Its approvals are for the model's calls. `denied-never-runs` asks the same of a direct call.
const PROMISES = {
  'the guide "Agent Loop", "Concurrent Invocations"': ['rejected-never-runs'],
  'the guide "Agent Loop", "Cancellation"': ['cancelled-stays-cancelled'],
  'the guide "Persist state across sessions"': ['conversation-is-kept'],
  'the guide "Interrupts", "Rules"; Agent.stream, in the type declarations': ['requests-are-well-formed'],
  'SaveLatestStrategy, in the type declarations': ['accepted-is-not-lost', 'recovery-converges'],
  'LocalFileStorage, in the type declarations': ['stored-stays-stored'],
}
/** Strands has no receipts. These events are yielded after a save, so the first of them stands for one. */
const SAVED = ['messageAddedEvent', 'agentResultEvent']
const OUTCOMES: Record<string, Outcome> = { endTurn: 'completed', cancelled: 'aborted' }

interface Open {
  agent: Untyped
  /** The newest invocation that the agent has taken. */
  run?: Promise<Outcome | undefined>
}

/** `cancel` names no input and returns nothing. Only the invocation's end says that it took effect. */
async function cancel({ agent, run }: Open, target: string | undefined): Promise<Receipt> {
  if (!agent.isInvoking || turnOf(agent) !== target) return unknown
  agent.cancel()
  return (await run) === 'aborted' ? accepted : unknown
}

export default defineAdapter({
  name: 'Strands Agents',
  version: { of: [SDK, 'openai'] },
  configuration:
    'SessionManager on LocalFileStorage, saveLatestOn "message"; HumanInTheLoop; summaries keep one recent message; retries after 1 ms; the receipt is the first event after a save',
  traits: {
    kinds: ['prompt', 'runTool', 'resolve', 'cancel'],
    steer: 'none',
    ids: false,
    offers: false,
    interrupts: true,
    approvals: true,
    subAgents: true,
    compacts: true,
    resumes: false,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: claimsFrom(PROMISES),

  async start(context) {
    const strands = Object.assign({}, ...(await Promise.all(MODULES.map((name) => context.packages.load(name)))))
    const sessions = new Map<string, Open>()

    function refusal(error: Error): Receipt {
      if (error instanceof strands.ConcurrentInvocationError) return rejected('busy')
      if (error.message.includes('in an interrupted state')) return rejected('pending_interrupts')
      if (error.message.includes('no interrupt found')) return rejected('unknown_question')
      throw error
    }

    async function invoke(
      agent: Untyped,
      input: Input,
      onSave: () => void,
      onError: (error: unknown) => void,
    ): Promise<Outcome | undefined> {
      let isSaved = false
      let outcome: Outcome | undefined
      let output: string | undefined
      try {
        for await (const { type, result } of agent.stream(argumentsOf(agent, input))) {
          if (!SAVED.includes(type)) continue
          isSaved = true
          onSave()
          if (!result || result.stopReason === 'interrupt') continue
          outcome = OUTCOMES[result.stopReason] ?? 'failed'
          output = result.toString()
        }
      } catch (error) {
        if (isSaved) outcome = 'failed'
        else onError(error)
      }
      const turn = turnOf(agent)
      if (turn && outcome) context.ended(input.session, turn, outcome, output)
      return outcome
    }

    return {
      async open(session, grant) {
        const agent = agentFor(strands, context, session, grant)
        await agent.initialize()
        sessions.set(session, { agent })
      },

      send(input) {
        const { id, kind, session, target, tool = '' } = input
        const open = sessions.get(session) as Open
        const { agent } = open
        if (kind === 'cancel') return cancel(open, target)
        if (kind === 'runTool') return agent.tool[tool].invoke({ note: id }).then(() => accepted, refusal)
        return new Promise<Receipt>((resolve, reject) => {
          const { isInvoking } = agent
          const run = invoke(agent, input, () => resolve(accepted), reject)
          if (!isInvoking) open.run = run
        }).catch(refusal)
      },

      async idle(session) {
        const open = sessions.get(session) as Open
        do await open.run
        while (open.agent.isInvoking)
        context.interrupts(session, openInterrupts(open.agent))
      },
    }
  },
})

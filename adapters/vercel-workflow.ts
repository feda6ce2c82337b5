import { type Adapter, accepted, rejected, TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import type { Interrupt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import type { Mail, Outside } from './vercel-workflow-agent.ts'
import { workflowNamed } from './vercel-workflow-build.ts'
import { PACKAGES, startServer } from './vercel-workflow-server.ts'

const vercelWorkflow: Adapter = {
  name: 'Vercel Workflow',
  version: { of: PACKAGES },
  configuration:
    "WorkflowAgent on the Postgres world, in steerproof's own session loop: a session is a run, an input resumes its hook, prepareStep takes steers, and an approval is a hook in the tool; tools are steps, with the default retries; 4 queue workers; no output stream; the schema is made in one commit",
  // Only the Vercel world has a backend to contact, and nothing is traced unless OpenTelemetry is set up.
  env: { WORKFLOW_TARGET_WORLD: 'local' },
  postgres: true,
  traits: {
    // To cancel a run ends its whole session, and a hook's payload has no id.
    kinds: ['prompt', 'followUp', 'steer', 'resolve'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    approvals: true,
    resumes: true,
    strays: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: claimsFrom({
    'the guide "Postgres World", "How It Works"': ['receipt-is-durable', 'stored-stays-stored', 'recovery-converges'],
    'the guide "Workflows and Steps", its introduction': ['accepted-is-not-lost', 'accepted-is-answered'],
    'the guide "Workflows and Steps", "Step Functions"': ['effects-do-not-repeat', 'finished-tools-are-kept'],
    'the guide "Chat Session Modeling", "Multi-Turn Workflows"': ['conversation-is-kept'],
  }),

  async start(context) {
    const { modelUrl, notes, tool, ended, interrupts } = context
    const { sdk, world, rest } = await startServer(context)
    const outside: Outside = {
      model: sdk.createOpenAICompatible({ name: 'loopback', baseURL: modelUrl }),
      tool: (call, session) => tool(call, { session }),
      failed(ids, session) {
        for (const id of ids) ended(session, id, 'failed')
      },
    }
    Object.assign(globalThis, { steerproofOutside: outside })
    let started: Promise<void> | undefined

    function startWorld(): Promise<void> | undefined {
      started ??= world.start()
      return started
    }

    async function approvalsOf(runId: string): Promise<Interrupt[]> {
      const open: Interrupt[] = []
      const { data: hooks } = await world.hooks.list({ runId, pagination: { sortOrder: 'asc' } })
      for (const { token, hookId } of hooks) {
        if (token === runId) continue
        const { data: events } = await world.events.listByCorrelationId({ correlationId: hookId })
        if (events.every(({ eventType }: { eventType: string }) => eventType !== 'hook_received'))
          open.push({ id: token, kind: 'approval', call: (await sdk.getHookByToken(token)).metadata })
      }
      return open
    }

    return {
      async open(session, grant) {
        if (notes.get(session)) return
        await startWorld()
        const { runId } = await sdk.start(workflowNamed('chat'), [session, grant, TOOL_PARAMETERS])
        // The session exists once its run has made its hook.
        await rest(runId)
        notes.set(session, runId)
      },
      recover: startWorld,
      async send({ id, kind, session, text, interrupts: tokens = [], decision }) {
        const mail: Mail = { id, text, isSteer: kind === 'steer' }
        try {
          if (kind !== 'resolve') await sdk.resumeHook(notes.get(session) ?? session, mail)
          // With no question open, the runtime gets a token that no hook has. The rejection must be its own.
          else for (const token of tokens.length > 0 ? tokens : [id]) await sdk.resumeHook(token, decision)
          return accepted
        } catch (error) {
          if ((error as Error).name === 'HookNotFoundError') return rejected('no_hook')
          throw error
        }
      },
      async idle(session) {
        const runId = notes.get(session) as string
        await rest(runId)
        interrupts(session, await approvalsOf(runId))
      },
    }
  },
}

export default vercelWorkflow

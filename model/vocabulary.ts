import * as z from 'zod'

export const Name = z.string().min(1).max(200)

/** One member of a union that is told apart by `type`. */
export const message = <T extends string, S extends z.ZodRawShape>(type: T, description: string, shape: S) =>
  z.object({ type: z.literal(type), ...shape }).describe(description)

export const Grant = z
  .object({
    tools: z.array(z.string()),
    needsApproval: z
      .array(z.string())
      .optional()
      .describe('The tools that may run only once a person has allowed the call.'),
    role: z.string().describe('The system prompt.'),
    model: z.string(),
    scope: z.array(z.string()).describe('What tools may touch.'),
    network: z.array(z.string()).describe('Where tools may connect.'),
  })
  .describe('What a run may do: its five capabilities.')
export type Grant = z.infer<typeof Grant>

export const InputKind = z.enum(['prompt', 'followUp', 'steer', 'runTool', 'reset', 'resolve', 'cancel'])
export type InputKind = z.infer<typeof InputKind>

export const Decision = z.enum(['allow', 'deny'])
export type Decision = z.infer<typeof Decision>

export const Input = z.object({
  id: Name,
  kind: InputKind,
  sender: Name,
  session: Name,
  text: z.string(),
  token: Name.describe('The part of `text` by which the input is recognised later, such as `[[in-1]]`.'),
  fields: Grant.partial().optional().describe('Settings that a steer asks for.'),
  turn: Name.optional().describe('The input that started the turn which this one is meant for.'),
  operator: z.boolean().optional().describe('A person replies to a hand-off.'),
  target: Name.optional().describe('The input that a cancel names.'),
  interrupts: z.array(z.string()).optional().describe('The interrupts that a resolve names.'),
  answer: z.boolean().optional().describe('A resolve answers a question, and is no tool result.'),
  decision: Decision.optional().describe('What a resolve says to an approval.'),
  tool: Name.optional().describe('The tool that a runTool names.'),
})
export type Input = z.infer<typeof Input>

export const Receipt = z.object({
  status: z
    .enum(['accepted', 'queued', 'rejected', 'conflict', 'unknown'])
    .describe('`conflict`: the id belongs to another payload or sender. `unknown`: the runtime promises nothing yet.'),
  reason: z.string().optional(),
  duplicate: z.boolean().optional().describe('The runtime knew this id, and replays its first receipt.'),
})
export type Receipt = z.infer<typeof Receipt>

export const Outcome = z.enum(['completed', 'failed', 'aborted', 'interrupted'])
export type Outcome = z.infer<typeof Outcome>

export const ToolCall = z.object({ id: z.string(), name: z.string(), args: z.string().describe('JSON text.') })
export type ToolCall = z.infer<typeof ToolCall>

export const Message = z.object({
  role: z.string().describe('As sent: `system`, `developer`, `user`, `assistant` or `tool`.'),
  text: z.string(),
  calls: z.array(ToolCall).optional(),
  callId: z.string().optional().describe('The call that this is the result of.'),
})
export type Message = z.infer<typeof Message>

export const ModelRequest = z.object({
  model: z.string(),
  system: z.string(),
  tools: z.array(z.string()),
  messages: z.array(Message),
  settings: z
    .record(z.string(), z.string())
    .optional()
    .describe(
      'All else that gives the model something to use or changes what it may do, such as `tools.lookup.description`.',
    ),
  callable: z.array(z.string()).optional().describe('The model may call only these of the tools.'),
  mustCall: z.boolean().optional().describe('The reply must hold a call.'),
  maxCalls: z.int().nonnegative().optional().describe('The reply may hold only this many calls.'),
  turn: Name.optional().describe('The input that started the turn, if the runtime tells.'),
  deadline: z.number().optional().describe("The turn's deadline in milliseconds, if the runtime tells."),
})
export type ModelRequest = z.infer<typeof ModelRequest>

export const ModelReply = z.object({
  text: z.string(),
  calls: z.array(ToolCall),
  error: z.string().optional().describe('The request failed. With `text`, it did so in the middle of the reply.'),
  status: z
    .int()
    .optional()
    .describe('The HTTP status of that failure. 429, 500 and 529 may be retried. Default: 400.'),
  code: z.string().optional().describe('`context_length_exceeded` asks for a compaction.'),
})
export type ModelReply = z.infer<typeof ModelReply>

export const ToolEffect = z.object({
  call: ToolCall,
  scope: z.array(z.string()).optional(),
  network: z.array(z.string()).optional(),
})
export type ToolEffect = z.infer<typeof ToolEffect>

export const Interrupt = z.object({
  id: z.string(),
  kind: z.enum(['tool', 'question', 'handoff', 'approval']),
  call: ToolCall.optional().describe('For an approval: the call as the person is shown it.'),
})
export type Interrupt = z.infer<typeof Interrupt>

export const LogRecord = z.object({
  type: Name.describe(
    'Rules read `harness.input`, `harness.input.` + `applied`, `joined`, `rejected` or `settled`, and `harness.tool.result`.',
  ),
  inputId: Name.optional(),
  input: Input.optional(),
  status: z.enum(['accepted', 'queued']).optional(),
  reason: z.string().optional(),
  outcome: Outcome.optional(),
  turn: Name.optional(),
  deadline: z.number().optional(),
  grant: Grant.optional(),
  text: z.string().optional(),
  calls: z.array(ToolCall).optional(),
  callId: z.string().optional(),
})
export type LogRecord = z.infer<typeof LogRecord>

export const Evidence = z.enum(['client', 'store', 'model', 'tool', 'sandbox', 'deadline', 'output', 'platform'])
export type Evidence = z.infer<typeof Evidence>

export const Traits = z
  .object({
    kinds: z.array(InputKind).describe('The kinds of input that the runtime takes.'),
    steer: z.enum(['live', 'paused', 'none']).describe('Whether a steer can enter a running turn.'),
    ids: z
      .boolean()
      .describe("The runtime takes the sender's id as the identity of an input, so a resend can be a duplicate."),
    offers: z.boolean().describe('A host that does not own the session can take input for it.'),
    interrupts: z.boolean().describe('A turn can end on a client tool, and wait for a resolve.'),
    resumes: z.boolean().describe('After `recover`, the runtime goes on with unfinished input by itself.'),
    approvals: z.boolean().optional().describe("A call to a tool in the grant's `needsApproval` waits for a resolve."),
    subAgents: z.boolean().optional().describe('The tool `delegate` starts a sub-agent.'),
    compacts: z.boolean().optional().describe('The runtime compacts a conversation that overflows the context window.'),
    fields: z
      .boolean()
      .optional()
      .describe('The call that sends a steer has a place for settings, and gets its `fields`.'),
    fixedPrompt: z
      .string()
      .optional()
      .describe(
        'For a runtime that has its own prompt and tools, and takes no grant: a phrase from its system prompt, or an empty string if none is known.',
      ),
    turns: z.boolean().optional().describe('A steer can name the turn that it is for.'),
    senders: z.boolean().optional().describe('The runtime is told who sends an input.'),
    strays: z.boolean().optional().describe('A call can name a session that does not exist.'),
    oneAtATime: z.boolean().optional().describe('The runtime may only be called while it is at rest.'),
    leaseMs: z.number().nonnegative().optional().describe("How long a host owns a session, on the engine's clock."),
    attempts: z.int().positive().optional().describe('How often recovery tries one input.'),
    shows: z.array(Evidence).describe('The evidence that the adapter passes on.'),
  })
  .describe('What a runtime can do, and what it shows.')
export type Traits = z.infer<typeof Traits>

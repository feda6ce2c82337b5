import * as z from 'zod'
import { Answers, Ask, Command, Tell } from './protocol.ts'
import { Grant, message, Name, Traits } from './vocabulary.ts'

export const PROTOCOL_VERSION = 1

export const Description = z.object({
  name: Name,
  version: z.string().optional(),
  configuration: z.string().optional().describe('The settings that a reader of the result should know.'),
  packages: z
    .record(z.string(), z.string())
    .optional()
    .describe('The npm packages that it needs, with their versions.'),
  traits: Traits,
  claims: z.array(
    z.object({
      rule: z.string().describe("A rule's id, a profile, or `all`."),
      source: z.string().optional().describe("Where the runtime's docs promise it."),
    }),
  ),
  postgres: z.boolean().optional().describe('It needs a Postgres database, and gets `postgresUrl`.'),
  services: z.array(Name).optional().describe('Only for an adapter file: the services that it has hooks for.'),
  lockstep: z
    .boolean()
    .optional()
    .describe('The runtime waits for nothing but the engine, and answers each `settle` at once, even in a turn.'),
})
export type Description = z.infer<typeof Description>

export const Start = message('start', 'The first line after a start. What earlier processes left is in `dataDir`.', {
  protocol: z.literal(PROTOCOL_VERSION),
  dataDir: z.string(),
  modelUrl: z.string().describe('Serves the APIs of OpenAI, Anthropic and Gemini.'),
  mcpUrl: z.string().describe('Serves the tools over MCP, for a runtime that takes them no other way.'),
  postgresUrl: z
    .string()
    .optional()
    .describe('Its database, with what earlier processes left. It differs between starts.'),
  services: z
    .record(Name, z.object({ url: z.string(), scope: z.string() }))
    .optional()
    .describe('For each service: where to connect, and the name under which to keep all state.'),
  defaults: Grant.describe("The runtime's own settings. A session may be granted less."),
})
export type Start = z.infer<typeof Start>

/** What only a process needs, on top of the commands. Each line from the engine also has `now`, its clock in ms. */
export const EngineLine = z.discriminatedUnion('type', [
  message('describe', 'The only line of this process. Answer with `description`.', {
    protocol: z.literal(PROTOCOL_VERSION),
  }),
  Start,
  ...Command.options,
  message('settle', 'Answer with `settled` when all lines before this are handled and no turn runs in the session.', {
    id: z.int(),
    session: Name,
  }),
  message('answer', 'The answer to the ask with this id.', {
    id: z.int(),
    answer: z.union(Object.values(Answers.shape)),
  }),
])
export type EngineLine = z.infer<typeof EngineLine> & { now?: number }

export const asking = {
  id: z.int().describe('Comes back in the `answer`.'),
  blocking: z
    .boolean()
    .optional()
    .describe('The host cannot read its input now. The answer comes on file descriptor 3.'),
}
const withAsking = <T extends z.ZodRawShape>(ask: z.ZodObject<T>) => ask.extend(asking).describe(ask.description ?? '')
const [write, written, model, tool, platform] = Ask.options

export const HostLine = z.discriminatedUnion('type', [
  message('description', 'What the runtime is, can do and claims.', Description.shape),
  message('settled', 'The answer to the `settle` with this id.', { id: z.int() }),
  message('broke', 'The adapter cannot go on.', { message: z.string() }),
  ...Tell.options,
  withAsking(write),
  withAsking(written),
  withAsking(model),
  withAsking(tool),
  withAsking(platform),
])
export type HostLine = z.infer<typeof HostLine>

import * as z from 'zod'
import { Fault } from './faults.ts'
import { Evidence } from './vocabulary.ts'

export const StoryLine = z.object({
  lane: z.enum(['sender', 'host', 'store', 'model', 'tool', 'platform', 'fault']),
  text: z.string(),
  /** The rules whose break this line shows. */
  shows: z.array(z.string()).optional(),
})
export type StoryLine = z.infer<typeof StoryLine>

export const Counterexample = z.object({
  file: z.string(),
  steps: z.int(),
  story: z.array(StoryLine),
  /** The command that plays it again. */
  replay: z.string(),
  /** Against a real process timing varies, so a finding is played again before it is reported. */
  recurred: z.object({ times: z.int(), of: z.int() }).optional(),
})
export type Counterexample = z.infer<typeof Counterexample>

export const RuleResult = z.object({
  id: z.string(),
  says: z.string(),
  claimed: z.boolean(),
  promisedIn: z.string().optional(),
  status: z.enum(['held', 'broken', 'not-reached', 'unobservable']),
  /** The histories in which the rule's situation arose. */
  reached: z.int(),
  /** Those of them with a crash that the engine placed. */
  reachedWithCrash: z.int(),
  /** Evidence that the rule needs or would use, and the target does not show. */
  unseen: z.array(Evidence),
  finding: z.string().optional(),
  counterexample: Counterexample.optional(),
})
export type RuleResult = z.infer<typeof RuleResult>

export const Costs = z.object({ fullRuns: z.int(), skippedRuns: z.int(), modelTurns: z.int(), staleOutputs: z.int() })
export type Costs = z.infer<typeof Costs>

export const Result = z.object({
  version: z.literal(1),
  command: z.enum(['check', 'replay', 'prove', 'judge']),
  target: z.string(),
  runtime: z.object({ name: z.string(), version: z.string().optional(), configuration: z.string().optional() }),
  node: z.string(),
  seed: z.int().nullable(),
  verdict: z.enum(['pass', 'fail', 'incomplete']),
  /** Why the run is incomplete, other than by a rule's status. */
  problems: z.array(z.string()),
  scenarios: z.int(),
  crashPoints: z.int(),
  /** How many recoveries were run for them. Points that leave the same behind share one. */
  recoveries: z.int(),
  crashes: z.enum(['simulated', 'sigkill']),
  /** How many faults landed, by kind and point, such as `crash after-commit`. */
  landed: z.record(z.string(), z.int()),
  /** Faults that were planned and found no place to land. They count for nothing. */
  missed: z.int(),
  /** Points of the scenarios played at which there was no time left for a fault. */
  unswept: z.int(),
  transitions: z.object({ covered: z.int(), total: z.int(), missing: z.array(z.string()) }).optional(),
  /** How often a runner left an update to the queued run, by reason. */
  fallbacks: z.record(z.string(), z.int()).optional(),
  rules: z.array(RuleResult),
  states: z.int().optional(),
  models: z.array(z.object({ name: z.string(), states: z.int(), moves: z.int(), bounds: z.string() })).optional(),
  costs: Costs.optional(),
  /** The same scenario under each way to handle a burst. */
  options: z.record(z.string(), Costs).optional(),
  story: z.array(StoryLine).optional(),
  log: z.record(z.string(), z.array(z.string())).optional(),
  notLanded: z.array(Fault).optional(),
  notPlayed: z.array(z.string()).optional(),
  replay: z.string().optional(),
})
export type Result = z.infer<typeof Result>

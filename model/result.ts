import * as z from 'zod'
import { Fault } from './faults.ts'
import { FindingKey } from './findings.ts'
import { Evidence } from './vocabulary.ts'

export const StoryLine = z.object({
  lane: z.enum(['sender', 'host', 'store', 'model', 'tool', 'platform', 'fault']),
  text: z.string(),
  /** The rules whose break this line shows. */
  shows: z.array(z.string()).optional(),
  /** Lines to print below it: what a request lacks, how it differs from an earlier one, or a traceback. */
  details: z.array(z.string()).optional(),
})
export type StoryLine = z.infer<typeof StoryLine>

/** The way of one input through the input chart, or with no `input`, that of a work item's runs through the run chart. */
export const ChartPath = z.object({
  input: z.string().optional(),
  /** Each is a crash, or the transitions that one event takes. */
  moves: z.array(z.union([z.literal('crash'), z.array(z.string())])),
})
export type ChartPath = z.infer<typeof ChartPath>

export const Counterexample = z.object({
  /** Empty if it could not be written. */
  file: z.string(),
  steps: z.int(),
  story: z.array(StoryLine),
  /** The command that plays it again. */
  replay: z.string(),
  /** The transitions that it takes, on a target that the charts drive. */
  path: z.array(z.string()).optional(),
  /** Those of the failing input alone. */
  failingPaths: z.array(ChartPath).optional(),
  /** Against a real process timing varies, so a finding is played again before it is reported. */
  recurred: z.object({ times: z.int(), of: z.int() }).optional(),
  /** A folder with its history, and for a real process with its output, requests, writes and data. */
  evidence: z.string().optional(),
})
export type Counterexample = z.infer<typeof Counterexample>

export const RuleFinding = FindingKey.extend({
  message: z.string(),
  /** The input that it is about. */
  inputId: z.string().optional(),
  /** The number of the scenario that showed it first. */
  foundIn: z.int().optional(),
  /** An entry of the baseline covers it. */
  known: z.boolean().optional(),
  counterexample: Counterexample.optional(),
})
export type RuleFinding = z.infer<typeof RuleFinding>

export const RuleResult = z.object({
  id: z.string(),
  says: z.string(),
  claimed: z.boolean(),
  promisedIn: z.string().optional(),
  status: z.enum(['held', 'broken', 'not-reached', 'unobservable', 'does-not-apply']),
  /** The histories in which the rule's situation arose. */
  reached: z.int(),
  /** Those of them with a crash that the engine placed. */
  reachedWithCrash: z.int(),
  /** Evidence that the rule needs or would use, and the target does not show. */
  unseen: z.array(Evidence),
  /** For a rule that a check did not reach, or that does not apply: what stood in the way. */
  hint: z.string().optional(),
  /** Each distinct finding. The next three fields are those of the first. */
  findings: z.array(RuleFinding).optional(),
  finding: z.string().optional(),
  foundIn: z.int().optional(),
  counterexample: Counterexample.optional(),
  /** `known`: the baseline covers each finding. `stale`: it has an entry that no longer breaks. */
  baseline: z.enum(['known', 'stale']).optional(),
  /** Those entries, in words. */
  stale: z.array(z.string()).optional(),
})
export type RuleResult = z.infer<typeof RuleResult>

export const Costs = z.object({ fullRuns: z.int(), skippedRuns: z.int(), modelTurns: z.int(), staleOutputs: z.int() })
export type Costs = z.infer<typeof Costs>

export const Result = z.object({
  version: z.literal(1),
  command: z.enum(['check', 'replay', 'prove', 'judge']),
  target: z.string(),
  runtime: z.object({ name: z.string(), version: z.string().optional(), configuration: z.string().optional() }),
  steerproof: z.string(),
  ruleSet: z.int(),
  node: z.string(),
  seed: z.int().nullable(),
  bounds: z
    .object({ runs: z.int().optional(), seconds: z.number().optional(), steps: z.int(), faults: z.int() })
    .optional(),
  shard: z
    .object({ index: z.int().positive(), count: z.int().positive().max(1000) })
    .refine(({ index, count }) => index <= count)
    .optional(),
  /** The fixed scenarios, or this shard's part of them. A check passes only if they were all swept whole. */
  suite: z.object({ version: z.int(), scenarios: z.int(), complete: z.boolean() }).optional(),
  /** How many scenarios of the user's were run in the suite's place. */
  ownScenarios: z.int().optional(),
  /** How long the check took. A simulated target's result leaves it out, so that it is the same each time. */
  seconds: z.number().optional(),
  /** How the target's writes were seen: by its system calls, by its adapter, or not at all. */
  writes: z.enum(['traced', 'shown', 'unseen']).optional(),
  /** How many executions had a used process, and how many were also run in new ones; or why none could. */
  reuse: z.object({ executions: z.int(), audits: z.int(), refuted: z.string().optional() }).optional(),
  verdict: z.enum(['pass', 'fail', 'incomplete']),
  /** Why the run is incomplete, other than by a rule's status. */
  problems: z.array(z.string()),
  scenarios: z.int(),
  crashPoints: z.int(),
  /** How many recoveries were run for them. Points that leave the same behind share one. */
  recoveries: z.int(),
  crashes: z.enum(['simulated', 'sigkill', 'recorded']),
  /** How many faults were injected, by kind and point, such as `crash after-commit`. */
  landed: z.record(z.string(), z.int()),
  /** Faults that were planned and found no place to land. They count for nothing. */
  missed: z.int(),
  /** Points of the scenarios played at which there was no time left for a fault. */
  unswept: z.int(),
  transitions: z.object({ covered: z.int(), total: z.int(), missing: z.array(z.string()) }).optional(),
  /** How often a runner left an update to the queued run, by reason. */
  fallbacks: z.record(z.string(), z.int()).optional(),
  notChecked: z.array(z.string()),
  rules: z.array(RuleResult),
  states: z.int().optional(),
  models: z.array(z.object({ name: z.string(), states: z.int(), moves: z.int(), bounds: z.string() })).optional(),
  costs: Costs.optional(),
  /** The same scenario under each way to handle a burst. */
  options: z.record(z.string(), Costs).optional(),
  /** What a named scenario is about. */
  about: z.string().optional(),
  story: z.array(StoryLine).optional(),
  log: z.record(z.string(), z.array(z.string())).optional(),
  notLanded: z.array(Fault).optional(),
  notPlayed: z.array(z.string()).optional(),
  /** A replay did not break as saved, so its whole scenario was swept. The story is of the first break, if there is one. */
  swept: z.boolean().optional(),
  replay: z.string().optional(),
  path: z.array(z.string()).optional(),
  failingPaths: z.array(ChartPath).optional(),
  evidence: z.string().optional(),
  /** For each transition of the charts that drive the target, the state that it leads to. */
  charts: z.record(z.string().regex(/^[\w.]+ \w+( \[\w+\])?$/), z.string().regex(/^[\w.]*$/)).optional(),
})
export type Result = z.infer<typeof Result>

import * as z from 'zod'
import { Scenario } from './scenario.ts'

/** A scenario on disk: one that a search saved, with what it showed, or one that a person wrote. */
export const ScenarioFile = Scenario.extend({
  $schema: z.string().optional(),
  version: z.literal(1),
  target: z.string().optional().describe('The target that it was found on.'),
  rule: z
    .string()
    .regex(/^[\w-]+$/)
    .optional()
    .describe('The rule that it broke there.'),
  finding: z.string().optional(),
})
export type ScenarioFile = z.infer<typeof ScenarioFile>

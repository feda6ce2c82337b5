import * as z from 'zod'
import { Name } from './vocabulary.ts'

export const PointKind = z.enum([
  'before-call',
  'before-commit',
  'after-commit',
  'receipt',
  'model-request',
  'model-reply',
  'tool-effect',
  'platform',
  'rest',
])
export type PointKind = z.infer<typeof PointKind>

export const FaultKind = z.enum(['crash', 'tear', 'fail', 'fail-once', 'cut', 'hold', 'pause'])
export type FaultKind = z.infer<typeof FaultKind>

export const Fault = z
  .strictObject({
    fault: FaultKind,
    at: PointKind.optional().describe('Left out: any point at which this fault can land.'),
    input: Name.optional(),
    record: Name.optional().describe('The type of a record in the append.'),
    nth: z.int().positive().optional().describe('Which of the matching points after the previous fault. Default: 1.'),
  })
  .describe('Faults land in the order in which they are listed.')
export type Fault = z.infer<typeof Fault>

import * as z from 'zod'
import { Name } from './vocabulary.ts'

export const PointKind = z.enum([
  'before-call',
  'before-commit',
  'after-commit',
  'before-write',
  'after-write',
  'after-sync',
  'receipt',
  'model-request',
  'model-reply',
  'tool-effect',
  'platform',
  'rest',
])
export type PointKind = z.infer<typeof PointKind>

/** A change that the trace shows. The engine learns of it afterwards, so a crash there is a roll-back. */
export const isAtWrite = (kind: PointKind | undefined): boolean =>
  kind === 'before-write' || kind === 'after-write' || kind === 'after-sync'

/** Whether the target waits for the engine at this kind of point, so that a SIGKILL falls exactly there. */
export const isHeldAt = (kind: PointKind | undefined): boolean =>
  !isAtWrite(kind) && kind !== 'receipt' && kind !== 'model-reply'

/** What a provider answers under each fault that only a model request can have. */
export const MODEL_FAULTS = {
  cut: { text: 'Do', error: 'the stream is cut' },
  'rate-limit': { status: 429, error: 'too many requests' },
  'server-error': { status: 500, error: 'the server has an error' },
  overloaded: { status: 529, error: 'the model is overloaded' },
  overflow: { code: 'context_length_exceeded', error: 'prompt is too long: it exceeds the context window' },
} as const

export const isModelFault = (fault: string): fault is keyof typeof MODEL_FAULTS => fault in MODEL_FAULTS

/** All that was not synced is lost; or the names are kept and the data is lost; or the names and half of the data are kept. */
export const POWER_LOSSES = ['power-loss', 'power-loss-renamed', 'power-loss-torn'] as const
export type PowerLoss = (typeof POWER_LOSSES)[number]

export const isPowerLoss = (fault: string): fault is PowerLoss => fault.startsWith('power-loss')

/** The ways in which a commit to Postgres fails. With `lost-answer`, it has succeeded. */
export const DATABASE_FAULTS = ['lost-answer', 'disconnect', 'serialization-failure'] as const
export type DatabaseFault = (typeof DATABASE_FAULTS)[number]

export const isDatabaseFault = (fault: string): fault is DatabaseFault => DATABASE_FAULTS.some((each) => each === fault)

export const FaultKind = z.enum([
  'crash',
  'tear',
  'fail',
  'fail-once',
  'hold',
  'pause',
  ...POWER_LOSSES,
  ...DATABASE_FAULTS,
  ...(Object.keys(MODEL_FAULTS) as (keyof typeof MODEL_FAULTS)[]),
])
export type FaultKind = z.infer<typeof FaultKind>

export const Fault = z
  .strictObject({
    fault: FaultKind,
    at: PointKind.optional().describe('Left out: any point where this fault is possible, but for traced writes.'),
    input: Name.optional(),
    record: Name.optional().describe('The type of a record in the append.'),
    file: z.string().optional().describe('The file that is changed, with `*` for what differs between runs.'),
    nth: z.int().positive().optional().describe('Which of the matching points after the previous fault. Default: 1.'),
  })
  .describe('Faults are injected in the order in which they are listed.')
export type Fault = z.infer<typeof Fault>

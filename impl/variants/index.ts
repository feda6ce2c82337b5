import type { Variant } from '../design.ts'
import { batches } from './batches.ts'
import { jsonlInMemory } from './jsonl-in-memory.ts'
import { noSteer } from './no-steer.ts'
import { reportsTools } from './reports-tools.ts'
import { retriesTools } from './retries-tools.ts'
import { awaited, split } from './two-appends.ts'
import { volatileQueue } from './volatile-queue.ts'
import { waits } from './waits.ts'

/** The two other admission strategies, and correct runtimes that differ from the reference on purpose. */
export const VARIANTS: Readonly<Record<string, Variant>> = {
  split,
  awaited,
  'reports-tools': reportsTools,
  'retries-tools': retriesTools,
  waits,
  batches,
  'no-steer': noSteer,
  'volatile-queue': volatileQueue,
  'jsonl-in-memory': jsonlInMemory,
}

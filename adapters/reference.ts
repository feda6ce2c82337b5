import { MemorySite } from '../engine/storage/memory.ts'
import { type Design, reference, type Variant } from '../impl/design.ts'
import { ReferenceHost } from '../impl/host.ts'
import { ChartPermissions } from '../impl/permissions.ts'
import { MAX_ATTEMPTS } from '../impl/session-facts.ts'
import { filesOn } from '../impl/stores/jsonl.ts'
import { LEASE_MS, type Medium } from '../impl/stores/log-store.ts'
import { MemoryMedium } from '../impl/stores/memory.ts'
import { recoverCancels } from '../impl/variants/two-appends.ts'
import type { Host, Port, Target } from '../model/contract.ts'
import type { Disk } from '../model/disk.ts'
import type { PermissionsKit } from '../model/permissions-kit.ts'
import type { Traits } from '../model/vocabulary.ts'
import { withRunner } from './with-runner.ts'

export const REFERENCE_TRAITS: Traits = {
  kinds: ['prompt', 'followUp', 'steer', 'runTool', 'reset', 'resolve', 'cancel'],
  steer: 'live',
  ids: true,
  offers: true,
  interrupts: true,
  resumes: true,
  approvals: true,
  subAgents: true,
  compacts: true,
  turns: true,
  senders: true,
  leaseMs: LEASE_MS,
  attempts: MAX_ATTEMPTS,
  shows: ['client', 'store', 'model', 'tool', 'sandbox', 'deadline', 'output'],
}

export const hostOf = (design: Design, medium: Medium, port: Port): Host =>
  new ReferenceHost(design, new design.Store(medium), port)

/** A variant that replaces any other part has logic that a search of the charts would not see. */
const PROVABLE_PARTS = [
  'says',
  'breaks',
  'claims',
  'inputChart',
  'sessionChart',
  'capabilityChart',
  'callChart',
  'runner',
  'recover',
]
/** The proof models the reference's recovery. The second differs from it only for cancels, which the proof has none of. */
const MODELLED_RECOVERIES = [reference.recover, recoverCancels]

const isProvable = (variant: Partial<Variant>): boolean =>
  Object.keys(variant).every((part) => PROVABLE_PARTS.includes(part)) &&
  MODELLED_RECOVERIES.includes(variant.recover ?? reference.recover)

const permissionsOf = (design: Design): PermissionsKit | undefined =>
  design.inputChart === reference.inputChart && design.sessionChart === reference.sessionChart
    ? (memory) => new ChartPermissions(design, () => {}, memory)
    : undefined

/** The reference runtime, or a variant of it, in this process on a disk in memory. */
export function referenceAgent(id: string, variant: Partial<Variant> = {}): Target {
  const design = { ...reference, ...variant }
  const startOn = (disk: Disk, port: Port): Host =>
    hostOf(design, design.isJsonl ? new design.Jsonl(filesOn(disk)) : new MemoryMedium(disk), port)
  return {
    id,
    traits: { ...REFERENCE_TRAITS, ...variant.traits },
    claims: (variant.claims ?? ['all']).map((rule) => ({ rule })),
    crashes: 'simulated',
    runtime: { name: 'steerproof reference' },
    charts: [design.sessionChart, design.inputChart, design.capabilityChart, design.callChart],
    provable: isProvable(variant) ? { charts: design, permissions: permissionsOf(design) } : undefined,
    site: (from) => new MemorySite(startOn, from),
  }
}

/** With the reference runner in front of it. */
export const referenceTarget = (id: string, variant: Partial<Variant> = {}): Target =>
  withRunner(referenceAgent(id, variant), variant.runner)

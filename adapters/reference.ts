import { type Design, reference, type Variant } from '../impl/design.ts'
import { MAX_ATTEMPTS } from '../impl/session-facts.ts'
import { LEASE_MS, type Medium } from '../impl/stores/log-store.ts'
import type { Host, Port, Site, Target } from '../model/contract.ts'
import { Disk } from '../model/disk.ts'
import type { Traits } from '../model/vocabulary.ts'

export const REFERENCE_TRAITS: Traits = {
  kinds: ['prompt', 'followUp', 'steer', 'runTool', 'reset', 'resolve', 'cancel'],
  steer: 'live',
  ids: true,
  offers: true,
  interrupts: true,
  resumes: true,
  turns: true,
  senders: true,
  leaseMs: LEASE_MS,
  attempts: MAX_ATTEMPTS,
  shows: ['client', 'store', 'model', 'tool', 'sandbox', 'deadline'],
}

export const hostOf = (design: Design, medium: Medium, port: Port): Host =>
  new design.Host(design, new design.Store(medium), port)

const siteOn = (design: Design, disk: Disk): Site => ({
  start: (port) => hostOf(design, design.medium(disk), port),
  fork: () => siteOn(design, disk.fork()),
})

/** The reference runtime, or a variant of it, in this process on a disk in memory. */
export function referenceTarget(id: string, variant: Partial<Variant> = {}): Target {
  const design = { ...reference, ...variant }
  return {
    id,
    traits: { ...REFERENCE_TRAITS, ...variant.traits },
    claims: (variant.claims ?? ['all']).map((rule) => ({ rule })),
    crashes: 'simulated',
    runtime: { name: 'steerproof reference' },
    transitions: [design.sessionChart, design.inputChart].flatMap(({ edges }) => edges.map((edge) => edge.id)),
    site: () => siteOn(design, new Disk()),
  }
}

import { Chart, type StateConfig } from '../chart.ts'
import { CAPABILITIES, type Capability } from '../grants.ts'

export type CapabilityEvent =
  | 'OPEN' // a host takes the session
  | 'STEER' // a steer enters a turn, or starts one
  | 'RETRY' // recovery goes on with a turn that a crash cut off
  | 'COMPACT'
  | 'DELEGATE' // what follows is a sub-agent's

/** `asksFor` + a capability: the steer's fields name it. */
export type CapabilityGuard = `asksFor${Capitalize<Capability>}` | 'asksForNothing' | 'hasLog' | 'wasSteered'

export type CapabilityChart = Chart<CapabilityEvent, CapabilityGuard, never>
type Region = StateConfig<CapabilityEvent, CapabilityGuard, never>

export const asksFor = (capability: Capability): CapabilityGuard =>
  `asksFor${capability[0]?.toUpperCase()}${capability.slice(1)}` as CapabilityGuard

const region = (): Region => ({
  initial: 'none',
  states: { none: { on: { OPEN: { target: 'granted' } } }, granted: {}, asked: {}, default: {} },
})

/**
 * What a session may do. Each capability has a region, whose state says where its value comes from: the session's grant,
 * the fields of a steer, or the runtime's defaults. No event leads out of `granted`. That is the promise.
 */
export const capabilityChart: CapabilityChart = new Chart<CapabilityEvent, CapabilityGuard, never>({
  id: 'capability',
  type: 'parallel',
  states: Object.fromEntries(CAPABILITIES.map((capability) => [capability, region()])),
})

/** The chart in which each capability leaves the state `from` in this way. */
export const widenedFrom = (from: 'none' | 'granted', on: (capability: Capability) => Region['on']): CapabilityChart =>
  capabilityChart.with(Object.fromEntries(CAPABILITIES.map((capability) => [`${capability}.${from}`, on(capability)])))

import type { PointKind } from '../../model/faults.ts'
import type { Moment } from '../../model/scenario.ts'
import type { Gate } from './gates.ts'

/** The gate at which each moment stops the target. */
export const STOPS_AT: Partial<Record<Moment, PointKind>> = {
  write: 'before-commit',
  ack: 'after-commit',
  model: 'model-request',
  reply: 'model-request',
  tool: 'tool-effect',
  platform: 'platform',
}

export const isAppend = ({ kind }: Gate): boolean => kind === 'before-commit' || kind === 'after-commit'

/** The gate to pass on the way to a moment. It is one that the moment stops at only if `skips` allows that. */
export function gateBefore(
  gates: readonly Gate[],
  at: Moment,
  skips: boolean,
  isNewestFirst: boolean,
): Gate | undefined {
  const stop = STOPS_AT[at]
  let next: Gate | undefined
  let stopped: Gate | undefined
  for (const gate of gates) {
    if (gate.isInstant) return gate
    if (at === 'now' || gate.isHeld || gate.link.state !== 'live' || (at === 'written' && !isAppend(gate))) continue
    if (gate.kind === stop) stopped ??= gate
    else if (!next || isNewestFirst) next = gate
  }
  return next ?? (skips ? stopped : undefined)
}

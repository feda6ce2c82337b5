import type { Obstacle, Snapshot } from '../../model/contract.ts'
import {
  type DatabaseFault,
  type Fault,
  type FaultKind,
  isAtWrite,
  isDatabaseFault,
  isModelFault,
  isPowerLoss,
  type PointKind,
} from '../../model/faults.ts'
import type { FileChange } from '../../model/history.ts'
import { INPUT, subjectOf } from '../../model/records.ts'
import type { LogRecord } from '../../model/vocabulary.ts'

/** How to make one traced write fail. It is set for one move of the engine. */
export interface Trap {
  /** How many faults come before it. */
  after: number
  move: number
  obstacle: Obstacle
  fault: 'fail' | DatabaseFault
}

/** A place in an execution where a fault can land. */
export interface Point {
  kind: PointKind
  input?: string | undefined
  records?: readonly LogRecord[] | undefined
  /** The host cannot wait here, so nothing can be held. */
  isInstant?: boolean | undefined
  /** An append that cannot be left half-written. */
  isAtomic?: boolean
  /** The traced change that this point is before or after. */
  change?: FileChange
  /** That change's file, or the one that was synced. */
  file?: string
  torn?: (() => Snapshot) | undefined
  trap?: Omit<Trap, 'fault'> | undefined
  /** The history would not show that the commit has succeeded, because its adapter reports it as failed. */
  needsAnswer?: boolean
}

export interface Abilities {
  /** Whether a second host can start beside a paused one. A platform has one run in flight, so not on a work item. */
  canPause: boolean
  /** Whether the target can do anything about a context that overflows. */
  compacts: boolean
  /** Whether its syncs are seen. */
  losesPower?: boolean
}

const GATES: readonly PointKind[] = ['before-commit', 'after-commit', 'model-request', 'tool-effect']

export function canLand(fault: FaultKind, point: Point, { canPause, compacts, losesPower }: Abilities): boolean {
  if (fault === 'crash') return true
  const { kind, isInstant, isAtomic } = point
  if (isPowerLoss(fault)) return losesPower === true
  const isRequest = point.trap !== undefined && 'request' in point.trap.obstacle
  if (isDatabaseFault(fault)) return isRequest && !(fault === 'lost-answer' && point.needsAnswer)
  if (kind === 'before-write') return fault === 'fail' ? !isRequest : fault === 'tear' && point.torn !== undefined
  if (fault === 'tear' && isAtomic) return false
  if (fault === 'tear' || fault === 'fail-once') return kind === 'before-commit'
  if (isModelFault(fault)) return kind === 'model-request' && (fault !== 'overflow' || compacts)
  if (fault === 'fail') return GATES.includes(kind)
  return GATES.includes(kind) && !isInstant && (fault === 'hold' || canPause)
}

export const damagesStore = ({ fault, at }: Fault): boolean =>
  fault === 'tear' || isDatabaseFault(fault) || (fault === 'fail' && (at === 'before-commit' || at === 'before-write'))

function matches({ fault, at, input, record, file }: Fault, point: Point): boolean {
  if (at === undefined ? isAtWrite(point.kind) && !isDatabaseFault(fault) : at !== point.kind) return false
  if (file !== undefined && file !== point.file) return false
  if (input === undefined && record === undefined) return true
  if (!point.records) return record === undefined && input === point.input
  return point.records.some(
    (candidate) =>
      (record ?? candidate.type) === candidate.type &&
      (input === undefined || input === (subjectOf(candidate) ?? point.input)),
  )
}

/** The record that says most about an append: an input's outcome if it holds one, else its first. */
function tellingRecord(records: readonly LogRecord[]): LogRecord | undefined {
  const [first, second] = records
  return first?.type === INPUT && second?.reason !== undefined ? second : first
}

/** The faults of one execution. They land in order, and each is noted under a name that finds its place again. */
export class FaultPlan {
  readonly #abilities: Abilities
  landed: readonly Fault[]
  waiting: readonly Fault[]
  /** The points since the last fault landed, the current one included. */
  #passed: Point[] = []
  #matched = 0
  /** The next fault fails a traced write, which has gone by. This would have made it fail. */
  wanted: Trap | undefined

  constructor(waiting: readonly Fault[], abilities: Abilities, landed: readonly Fault[] = []) {
    this.waiting = waiting
    this.landed = landed
    this.#abilities = abilities
  }

  pass(point: Point): void {
    this.#passed.push(point)
  }

  /** The planned fault that lands at this point, if one does. */
  due(point: Point): Fault | undefined {
    const next = this.waiting[0]
    if (!next) return undefined
    const { fault } = next
    const failsWrite = isDatabaseFault(fault) || (fault === 'fail' && next.at === 'before-write')
    // The trap was set for the write that the fault names, although it may hit another first.
    if (failsWrite && (point.change?.failed || point.change?.unanswered)) {
      this.waiting = this.waiting.slice(1)
      return next
    }
    if (!matches(next, point) || !canLand(next.fault, point, this.#abilities)) return undefined
    if (++this.#matched < (next.nth ?? 1)) return undefined
    if (failsWrite) {
      this.wanted ??= point.trap && { ...point.trap, fault }
      return undefined
    }
    this.waiting = this.waiting.slice(1)
    return this.name(next.fault, point)
  }

  /** Names the current point by input and record, so that the fault also lands on another target. */
  name(fault: FaultKind, point: Point): Fault {
    const record = point.records && tellingRecord(point.records)
    const input = (record && subjectOf(record)) ?? point.input
    const named: Fault = { fault, at: point.kind }
    if (input !== undefined) named.input = input
    if (record) named.record = record.type
    if (point.file !== undefined) named.file = point.file
    let nth = 0
    for (const other of this.#passed) if (matches(named, other) && canLand(fault, other, this.#abilities)) nth++
    if (nth > 1) named.nth = nth
    return named
  }

  land(fault: Fault): void {
    this.landed = [...this.landed, fault]
    this.#passed = []
    this.wanted = undefined
    this.#matched = 0
  }
}

import type { Scenario } from '../../model/scenario.ts'

/** A model as the search sees it. States are numbered in the order in which they are met, from 0. */
export interface Space {
  name: string
  bounds: string
  /** Its scenarios have no crashes: a sweep finds their places. */
  leavesCrashesOpen?: boolean
  /** How many states have been met. */
  readonly size: number
  /** Makes each move that is possible in the state, and reports it. */
  expand(state: number, report: Reporter): void
  /** The steps that take the real code along these moves from the first state. */
  scenarioFor(moves: readonly number[]): Scenario
}

export interface Reporter {
  /** A rule has been judged on the move that is reported next. With `fails`, it is broken there. */
  judged(rule: string, fails?: string): void
  /** `isCalm` marks a move that needs no fault and no new input. The first such move is the state's way to rest. */
  moved(move: number, to: number, isCalm: boolean): void
  /** The state has no calm move. It is stuck if something is unfinished. */
  rests(unfinished: string | undefined): void
}

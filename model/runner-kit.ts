import type { Grant, Input, Outcome, Receipt } from './vocabulary.ts'
import type { Note, Op, OpAnswer, Run } from './work-item.ts'

/** The platform and the agent, as a runner reaches them. */
export interface RunIo {
  now(): number
  /** The answer comes through `answered`. */
  ask(op: Op): void
  note(note: Note): void
  canSteer: boolean
  open(session: string, grant: Grant): void
  send(input: Input, lose: OpAnswer['lose']): void
}

/** A runner whose memory is plain data, so that the exhaustive search can copy it and go on from any state. */
export interface RunnerKit {
  /** Starts a run, and returns its memory. */
  begin(run: Run, io: RunIo): object
  resume(
    memory: object,
    io: RunIo,
  ): {
    answered(answer: OpAnswer): void
    /** It is time to poll. */
    tick(): void
    receipted(inputId: string, receipt: Receipt | undefined): void
    delivered(inputId: string): void
    ended(inputId: string, outcome: Outcome, output?: string): void
  }
}

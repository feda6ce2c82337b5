/**
 * What is true of one input so far, as bits. The admission rules are checks on each step of this small fold, so the
 * same definitions judge a recorded history and every state of the exhaustive search.
 */
export type Standing = number

export const OWED = 1 // a call waits for its answer
export const TOLD_ACCEPTED = 2
export const TOLD_REJECTED = 4
export const LOGGED = 8
export const WAS_UNDECIDED = 16 // some committed state held it without a rejection
export const REJECTION_STARTED = 32
export const REJECTION_COMMITTED = 64
export const RAN = 128
export const WRITE_FAILED = 256 // its outcome could not be written, and nobody has been told yet

export type Mark =
  | 'called'
  | 'told-accepted'
  | 'told-rejected'
  | 'told-error'
  | 'logged'
  | 'rejection-started'
  | 'rejection-committed'
  | 'ran'
  | 'write-failed'
  | 'crashed'
  | 'rested'

export const has = (standing: Standing, bits: number): boolean => (standing & bits) !== 0

/** A rejection that was cut off before anything was logged binds nobody: the id may be sent afresh. */
const cutOff = (standing: Standing): Standing => (has(standing, LOGGED) ? standing : standing & ~REJECTION_STARTED)

export function advance(standing: Standing, mark: Mark): Standing {
  switch (mark) {
    case 'called':
      return standing | OWED
    case 'told-accepted':
      return (standing | TOLD_ACCEPTED) & ~OWED
    case 'told-rejected':
      // A refused resend does not take back what the first call was promised. That is for the rule on resends.
      return (has(standing, TOLD_ACCEPTED) ? standing : standing | TOLD_REJECTED) & ~OWED
    case 'told-error':
      return standing & ~(OWED | WRITE_FAILED)
    case 'logged':
      return (standing | LOGGED | WAS_UNDECIDED) & ~WRITE_FAILED
    case 'rejection-started':
      return standing | REJECTION_STARTED
    case 'rejection-committed':
      return (standing | LOGGED | REJECTION_COMMITTED) & ~WRITE_FAILED
    case 'ran':
      return standing | RAN
    case 'write-failed':
      return cutOff(standing) | WRITE_FAILED
    case 'crashed':
      return cutOff(standing) & ~(OWED | WRITE_FAILED)
    case 'rested':
      return standing
  }
}

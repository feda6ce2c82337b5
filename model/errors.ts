/** The user's command or file is wrong. The message gives the cause and the next step. */
export class UsageError extends Error {}

/** The target did not work, so nothing can be said of the runtime. */
export class TargetError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

export const interrupted = (): TargetError => new TargetError('The run was interrupted.')

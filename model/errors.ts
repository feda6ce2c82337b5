/** The user's command or file is wrong. The message gives the cause and the next step. */
export class UsageError extends Error {}

/** The target did not work, so nothing can be said of the runtime. */
export class TargetError extends Error {}

/** The target's process has ended, given up or gone silent. After a fault, that is the runtime's answer to it. */
export class HostFailed extends TargetError {
  /** It ends a sentence about the target. */
  readonly how: string
  readonly kind: 'died' | 'hung' | 'unanswered'

  /** Its traceback, or its last output. */
  readonly output: string

  constructor(message: string, how: string, kind: HostFailed['kind'], output: string) {
    super(message)
    this.output = output
    this.how = how
    this.kind = kind
  }
}

/** The target did something that its trace does not account for. The message says what. Real kills still work. */
export class UnsoundImages extends TargetError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** The message, and on the lines after it, where the error and each of its causes were thrown. */
export function traceOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const frames = error.stack?.match(/^\s+at (?!.*\b(node:internal|steerproof\/dist\/)).*$/gm) ?? []
  return [error.message, ...frames, ...(error.cause ? [`Caused by: ${traceOf(error.cause)}`] : [])].join('\n')
}

export const interrupted = (): TargetError => new TargetError('The run was interrupted.')

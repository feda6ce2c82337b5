/** Set in the process that `replay --inspect` is for. */
export const INSPECT_PORT = 'STEERPROOF_INSPECT_PORT'

/** The variable that makes a Node program wait for a debugger at its first line. */
export const waitingForDebugger = ({ NODE_OPTIONS = '' }: NodeJS.ProcessEnv, port: number): NodeJS.ProcessEnv => ({
  NODE_OPTIONS: `${NODE_OPTIONS} --inspect-brk=127.0.0.1:${port}`.trim(),
})

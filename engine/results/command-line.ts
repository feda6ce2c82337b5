/** One word of a POSIX shell command. */
export const quoted = (word: string): string =>
  /^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

/** How the user runs steerproof, and how they named the target. */
export interface Invocation {
  program: string
  targetArgs: readonly string[]
}

export const replayCommand = ({ program, targetArgs }: Invocation, what: string, rules: readonly string[]): string =>
  `${program} ${['replay', what, ...targetArgs, ...rules.flatMap((rule) => ['--rule', rule])].map(quoted).join(' ')}`

export const invocationFor = (target: string): Invocation => ({
  program: 'npx steerproof',
  targetArgs: ['--target', target],
})

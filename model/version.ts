import manifest from '../package.json' with { type: 'json' }

export const VERSION: string = manifest.version
/** Goes up when a rule is added, or judges the same history another way. */
export const RULE_SET = 7

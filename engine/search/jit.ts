import { setFlagsFromString } from 'node:v8'

/**
 * A sweep has a thousand warm functions and no hot one. With V8's usual inlining, each worker's compiler is busy for
 * longer than a short check takes. The flag holds for the whole process, so it is for entry points that own theirs.
 */
export const compileSooner = (): void => setFlagsFromString('--max-inlined-bytecode-size-cumulative=100')

import { setFlagsFromString } from 'node:v8'

/** These flags hold for the whole process, so they are for entry points that own theirs. */
export function tuneV8(): void {
  // A sweep has a thousand warm functions and no hot one. With the usual inlining, the compiler is busy for longer than a short check takes.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100')
  // One long scenario would convince V8 that events live long, and it would put all later ones into the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring')
}

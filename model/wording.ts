/** Rounded up, because it is what somebody will plan for. */
export const durationInWords = (seconds: number): string =>
  seconds < 100 ? `${Math.ceil(seconds)} s` : `${Math.ceil(seconds / 60)} min`

const MAX_NAMED = 8

/** Rounded up, because it is what somebody will plan for. */
export const durationInWords = (seconds: number): string =>
  seconds < 100 ? `${Math.ceil(seconds)} s` : `${Math.ceil(seconds / 60)} min`

/** A long list keeps its end, which is what is new. */
export const listed = (items: readonly string[], between = ', '): string =>
  (items.length > MAX_NAMED ? [`${items.length - MAX_NAMED} earlier`, ...items.slice(-MAX_NAMED)] : items).join(between)

/** Temporary names, UUIDs, and each word with a digit or an inner capital: dates, counters and random ids. */
const VARIABLE =
  /(?<![a-z])te?mp\w{4,}(?:(?:-[\da-f]{4}){3}-[\da-f]{12})?|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-zA-Z\d]+/g

const isFixed = (word: string): boolean => /^[a-zA-Z][a-z]*$|^[A-Z]+$/.test(word) && !/^te?mp.{4}|^[a-f]{8}/.test(word)

/** The adapter's notes lie beside the site's folders. They stand for a client's memory, which is not under test. */
export const isNote = (path: string): boolean => !path.includes('/')

/** A path with `*` for each part that can differ between two runs, so that it names the same file on any machine. */
export const portableName = (path: string): string =>
  path.replace(VARIABLE, (word) => (isFixed(word) ? word : '*')).replace(/\*(?:[-_.:]\*)+/g, '*')

/** A value from a runtime's own API. Its package is not among our dependencies, so its types are not either. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Untyped = any

/** An adapter module's process can have several lives. The `start` of each but the first says where it has moved. */
export interface Moving {
  moved?: { cwd: string; env: Record<string, string> } | undefined
}

/** It answers with a `settled` of this id. Lines before that are those of an earlier life. */
export const MOVED = 0

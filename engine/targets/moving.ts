/** An adapter module's process can have several lives. The `start` of each but the first says where it has moved. */
export interface Moving {
  moved?: { cwd: string; env: Record<string, string> } | undefined
}

/** It answers with this line. Those before it belong to an earlier life. */
export const MOVED = '{"type":"settled","id":0}'

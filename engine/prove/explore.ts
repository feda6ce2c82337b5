import { setImmediate as nextTick } from 'node:timers/promises'
import { getHeapStatistics } from 'node:v8'
import type { Reporter, Space } from './space.ts'

/** The rule under which a state that is stuck, or can never come to rest, is reported. */
export const CONVERGES = 'recovery-converges'
const PAUSE_EVERY = 8192
const AT_REST = -1

export interface Trace {
  fails: string
  moves: number[]
}

export interface Explored {
  states: number
  moves: number
  reached: Map<string, number>
  /** A shortest one for each rule that broke. */
  traces: Map<string, Trace>
  /** Why the search is not exhaustive, if it is not. */
  stopped: string | undefined
}

export interface ExploreOptions {
  maxBytes: number
  /** The search ends once each of these has a trace. */
  rules?: readonly string[]
  signal?: AbortSignal | undefined
  onProgress?: ((states: number) => void) | undefined
}

/** For each state: where it was first reached from, by which move, and where its calm move leads. */
class Links {
  #cells = new Int32Array(3 * 1024)

  set(state: number, column: 0 | 1 | 2, value: number): void {
    while (state * 3 >= this.#cells.length) {
      const cells = new Int32Array(this.#cells.length * 2)
      cells.set(this.#cells)
      this.#cells = cells
    }
    this.#cells[state * 3 + column] = value
  }

  calmOf(state: number): number {
    return this.#cells[state * 3 + 2] as number
  }

  movesTo(state: number): number[] {
    const moves: number[] = []
    for (let at = state; at > 0; at = this.#cells[at * 3] as number) moves.push(this.#cells[at * 3 + 1] as number)
    return moves.reverse()
  }
}

/** The first state whose calm moves go round in a circle. */
function neverRests(links: Links, states: number): number | undefined {
  const walkOf = new Int32Array(states)
  for (let start = 0; start < states; start++) {
    let at = start
    for (; at !== AT_REST && walkOf[at] === 0; at = links.calmOf(at)) walkOf[at] = start + 1
    if (at !== AT_REST && walkOf[at] === start + 1) return start
  }
  return undefined
}

function whyStop({ maxBytes, signal }: ExploreOptions): string | undefined {
  if (signal?.aborted) return 'it was interrupted'
  const { used_heap_size, heap_size_limit } = getHeapStatistics()
  if (process.memoryUsage.rss() < maxBytes && used_heap_size < heap_size_limit * 0.8) return undefined
  return `it reached its memory limit of ${Math.round(Math.min(maxBytes, heap_size_limit) / 2 ** 20)} MiB. Lower --inputs, or raise --memory`
}

/** Breadth first, so each trace is a shortest one. It goes on after a break, to find the other rules' too. */
export async function explore(space: Space, options: ExploreOptions): Promise<Explored> {
  const links = new Links()
  const reached = new Map<string, number>()
  const traces = new Map<string, Trace>()
  const pending: [rule: string, fails: string][] = []
  let [state, known, moves, hasCalm] = [0, 1, 0, false]
  const note = (last: number[]): void => {
    for (const [rule, fails] of pending.splice(0)) {
      if (!traces.has(rule)) traces.set(rule, { fails, moves: [...links.movesTo(state), ...last] })
    }
  }
  const report: Reporter = {
    judged(rule, fails) {
      reached.set(rule, (reached.get(rule) ?? 0) + 1)
      if (fails !== undefined && !traces.has(rule)) pending.push([rule, fails])
    },
    moved(move, to, isCalm) {
      moves++
      if (pending.length > 0) note([move])
      if (isCalm && !hasCalm) links.set(state, 2, to)
      hasCalm ||= isCalm
      if (to < known) return
      known++
      links.set(to, 0, state)
      links.set(to, 1, move)
    },
    rests(unfinished) {
      report.judged(CONVERGES, unfinished)
      note([])
    },
  }
  for (; state < space.size; state++) {
    hasCalm = false
    links.set(state, 2, AT_REST)
    space.expand(state, report)
    if (traces.size > 0 && options.rules?.every((rule) => traces.has(rule)))
      return { states: space.size, moves, reached, traces, stopped: undefined }
    if (state % PAUSE_EVERY !== 0) continue
    options.onProgress?.(space.size)
    await nextTick()
    const stopped = whyStop(options)
    if (stopped) return { states: space.size, moves, reached, traces, stopped }
  }
  const restless = neverRests(links, space.size)
  if (restless !== undefined && !traces.has(CONVERGES)) {
    traces.set(CONVERGES, { fails: 'with no more faults, it never comes to rest', moves: links.movesTo(restless) })
  }
  return { states: space.size, moves, reached, traces, stopped: undefined }
}

import type { FaultKind } from '../../model/faults.ts'
import { INPUT, REJECTED } from '../../model/records.ts'
import type { Scenario } from '../../model/scenario.ts'
import { mostVariedFirst } from '../../scenarios/features.ts'
import { stepsIn } from '../../scenarios/simpler.ts'
import { count } from '../results/stats.ts'
import type { Search } from './search.ts'
import { type Branch, expand, root } from './sweep.ts'

const FAULTS: readonly FaultKind[] = ['fail', 'tear', 'cut', 'pause']
/** A new scenario is started after this many plays with a fault. */
const FAULTS_A_SCENARIO = 5
const OPENING_SCENARIOS = 2
/** Points come faster than they are played. Past this many, the oldest are given up, so memory stays flat. */
const MAX_WAITING = 3000
const MAX_BREAKS_KEPT = 8

interface Job {
  branch: Branch
  index: number
  /** Points that are alike, from the roughest likeness to the finest. */
  likeness: string[]
}

function jobFor(branch: Branch, index: number): Job {
  const { steps } = branch.setup
  const kinds = branch.added.map(({ fault, at, input, record }) => {
    const step = steps.find((other) => other.do === 'send' && other.id === input)
    // The append that carries an outcome is where a receipt can go wrong, so it is a kind of point of its own.
    const outcome = (record === INPUT || record === REJECTED) && at === 'before-commit' ? record : ''
    return { rough: `${fault} ${at} ${outcome}`, fine: `${record} ${step?.do === 'send' && step.kind} ${step?.at}` }
  })
  const rough = kinds.length > 1 ? 'during recovery' : `${kinds[0]?.rough}`
  const fine = kinds.map((kind) => `${kind.rough} ${kind.fine}`).join()
  return { branch, index, likeness: [rough, fine, `scenario ${index}`] }
}

/**
 * The search of a real process. Each play costs process starts, so time runs out long before the points do. Scenarios
 * are taken most varied first, and of their points the one least like any that has been tried. What is left is counted.
 * Returns, by rule, the shortest plays that broke it.
 */
export async function survey(
  search: Search,
  numbers: readonly number[],
  most: number,
): Promise<Map<string, Scenario[]>> {
  const { executor, workload, rules, stats, workers, isOver, onProgress } = search
  const order = mostVariedFirst(numbers.map((index) => workload.get(index).scenario))
  const jobs = new Set<Job>()
  const tried = new Map<string, number>()
  const breaks = new Map<string, Scenario[]>()
  /** A given number of scenarios is swept whole, one after another. */
  const isWhole = Number.isFinite(most)
  let scenarios = 0
  let faulted = 0

  const staleness = ({ likeness: [rough = '', fine = '', scenario = ''] }: Job): number =>
    (tried.get(rough) ?? 0) * (rough.startsWith('crash') ? 0.3 : 1) +
    (tried.get(fine) ?? 0) * 3 +
    (tried.get(scenario) ?? 0) * 0.3

  async function next(): Promise<Job | undefined> {
    const isDue = jobs.size === 0 || (!isWhole && scenarios < OPENING_SCENARIOS + faulted / FAULTS_A_SCENARIO)
    const index = isDue && scenarios < most ? numbers[order.next().value ?? -1] : undefined
    if (index !== undefined) {
      scenarios++
      return jobFor(root(await executor.prepare(workload.get(index).scenario)), index)
    }
    let best: Job | undefined
    for (const job of jobs) if (!best || staleness(job) < staleness(best)) best = job
    if (!best) return undefined
    jobs.delete(best)
    faulted++
    for (const key of best.likeness) tried.set(key, (tried.get(key) ?? 0) + 1)
    return best
  }

  const playing = new Set<Promise<void>>()
  async function execution({ branch, index }: Job): Promise<void> {
    const { executions, children } = await expand(branch, { faults: FAULTS })
    // Among equals the first is taken, and the later a point is, the more there is to lose.
    for (const child of children.toReversed()) jobs.add(jobFor(child, index))
    for (const job of jobs) {
      if (isWhole || jobs.size <= MAX_WAITING) break
      jobs.delete(job)
      stats.unswept++
    }
    for (const done of executions) {
      for (const [rule] of count(stats, rules, index, done, branch))
        breaks.set(
          rule,
          [...(breaks.get(rule) ?? []), done.scenarioAsRun]
            .sort((a, b) => stepsIn(a) - stepsIn(b))
            .slice(0, MAX_BREAKS_KEPT),
        )
    }
    onProgress()
  }

  try {
    while (!isOver()) {
      const job = playing.size < workers ? await next() : undefined
      if (job) {
        const scenarioAsRun: Promise<void> = execution(job).then(() => void playing.delete(scenarioAsRun))
        // It is awaited below, or when the survey ends.
        scenarioAsRun.catch(() => {})
        playing.add(scenarioAsRun)
      } else if (playing.size > 0) await Promise.race(playing)
      else break
    }
    await Promise.all(playing)
  } finally {
    await Promise.allSettled(playing)
    stats.unswept += jobs.size
  }
  return breaks
}

import type { Scenario, Step } from '../model/scenario.ts'

const nameOf = (step: Step): string =>
  step.do === 'send'
    ? step.stray
      ? 'stray'
      : step.kind
    : step.do === 'resend'
      ? `resend ${step.change ?? ''}`
      : step.do

/**
 * What a scenario puts a runtime through, each with a weight. A plain situation weighs more than a combination,
 * so that a short list of scenarios has all plain ones.
 */
export function featuresOf({ steps, narrow, faults = [] }: Scenario): Map<string, number> {
  const features = new Map<string, number>()
  const running = new Map<string, boolean>()
  const sessions = new Set<string>()
  const lanes = new Set<string>()
  for (const [index, step] of steps.entries()) {
    const { session = 'main', ...send } = step.do === 'send' ? step : { session: undefined }
    // Without a turn to come into, each moment is the same as rest.
    const usesTools = running.get(session)
    const isReal = usesTools !== undefined && !step.skip && (step.at !== 'tool' || usesTools)
    const at = step.at === undefined ? 'rest' : isReal ? step.at : 'any'
    const name = nameOf(step)
    const isPlain = at === 'model' || at === 'rest'
    if (at !== 'any' && (index > 0 || name !== 'restart')) features.set(`${name} at ${at}`, isPlain ? 6 : 1)
    const before = steps[index - 1]
    if (before) features.set(`${nameOf(before)} then ${name} at ${at}`, 0.5)
    if (at !== 'model' && at !== 'tool' && at !== 'now') running.clear()
    if (step.do === 'restart') running.clear()
    if (step.do === 'update') {
      running.set(session, step.plan !== undefined)
      if (at === 'model') features.set(`update ${step.sender} ${step.lose}`, 8)
    }
    if (!('kind' in send) || send.stray) continue
    sessions.add(session)
    if (at === 'model' && isReal) {
      const isNarrow = narrow?.includes(session) === true
      if (send.kind === 'steer' && isNarrow) features.set(`narrow steer ${send.widen} ${send.only}`, send.only ? 2 : 8)
      if (send.turn) features.set('named turn', 2)
      if (send.target)
        features.set(`cancel of ${steps.findIndex((other) => 'id' in other && other.id === send.target) === 0}`, 4)
    }
    const lane = `${send.kind} ${send.sender} ${session}`
    if (lanes.has(lane)) features.set(`second ${send.kind} at ${at}`, 2)
    lanes.add(lane)
    for (const planned of send.plan ?? [])
      if (planned !== 'poison') features.set(`planned ${planned}`, planned === 'tool' ? 6 : 2)
    if (send.via) features.set('offer', 3)
    if (send.kind === 'prompt' && !running.has(session)) running.set(session, send.plan !== undefined)
  }
  if (sessions.size > 1) features.set('two sessions', 8)
  if (faults.length > 0) features.set(`faults ${faults.map(({ fault }) => fault).join()}`, 0.5)
  const waitAt = steps.findIndex((step) => step.do === 'wait' && step.at === 'model' && step.ms <= 600_000)
  if (waitAt === 1 && features.has('steer at model') && nameOf(steps[2] ?? { do: 'read' }) === 'steer')
    features.set('steer after time', 8)
  return features
}

/** The positions of the scenarios, so that each next one adds the most that is new for its length. */
export function* mostVariedFirst(scenarios: readonly Scenario[]): Generator<number> {
  const left = new Map(scenarios.map((scenario, at) => [at, featuresOf(scenario)]))
  const seen = new Map<string, number>()
  while (left.size > 0) {
    let best = { at: -1, worth: -1 }
    for (const [at, features] of left) {
      const { steps, faults = [] } = scenarios[at] as Scenario
      let gain = 0
      for (const [feature, weight] of features) gain += weight / 8 ** (seen.get(feature) ?? 0)
      // A restart, and above all an input that kills its host, costs process starts.
      const starts = steps.reduce(
        (sum, step) => sum + (step.do === 'restart' ? 1 : step.do === 'send' && step.plan?.includes('poison') ? 10 : 0),
        0,
      )
      const worth = gain / (8 + steps.length + starts * 2 + faults.length * 4)
      if (worth > best.worth) best = { at, worth }
    }
    for (const feature of left.get(best.at)?.keys() ?? []) seen.set(feature, (seen.get(feature) ?? 0) + 1)
    left.delete(best.at)
    yield best.at
  }
}

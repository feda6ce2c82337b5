import fc from 'fast-check'
import type { Fault, FaultKind } from '../model/faults.ts'
import { isMessage } from '../model/grants.ts'
import type { Moment, Play, Scenario, SendStep, Step } from '../model/scenario.ts'
import type { InputKind, Traits } from '../model/vocabulary.ts'
import { fitTo } from './fit.ts'
import { Dice } from './random-choices.ts'
import { simpler } from './simpler.ts'
import { drawItemScenario } from './work-items.ts'

export const MAX_STEPS = 7
export const MAX_FAULTS = 3

type Action = InputKind | 'resend' | 'wait' | 'restart'

/** The features that one scenario draws from. The numbers are shares of its inputs. */
interface Mix {
  actions: Action[]
  plays: Play[]
  moments: Moment[]
  sessions: string[]
  senders: string[]
  offers: number
  twins: number
  strays: number
}

function drawMix(dice: Dice, traits: Traits): Mix {
  const interrupts = dice.chance(0.3) ? dice.some<Play>(['ask', 'ask', 'two-asks', 'question', 'hand-off'], 0.5) : []
  const actions: Action[] = [
    dice.pick(['prompt', 'followUp', 'steer']),
    ...dice.some<Action>(['steer', 'steer', 'followUp', 'prompt'], 0.6),
    ...dice.some<Action>(['resend', 'resend', 'cancel', 'cancel', 'restart', 'wait'], 0.3),
    ...dice.some<Action>(['runTool', 'reset', 'resolve'], 0.15),
    ...interrupts.map((): Action => 'resolve'),
  ]
  const plays: Play[] = [...dice.some<Play>(['tool', 'tool', 'two-tools', 'forbidden'], 0.4), ...interrupts]
  const moments: Moment[] = [
    ...dice.pick<Moment[]>([['model', 'model'], ['model', 'model'], ['model'], ['rest']]),
    ...dice.some<Moment>(['rest', 'now', 'receipt', 'write', 'ack', 'reply'], 0.25),
    ...(plays.length > 0 ? (['tool'] as const) : []),
  ]
  return {
    actions,
    plays,
    moments,
    sessions: dice.chance(0.2) ? ['main', 'other'] : ['main'],
    senders: dice.chance(0.25) ? ['alice', 'bob'] : ['alice'],
    offers: dice.pick([0, 0, 0, 0.5]),
    strays: traits.strays ? 0.1 : 0,
    twins: dice.pick([0, 0, 0, 0, 0.5]),
  }
}

function drawSend(dice: Dice, mix: Mix, kind: InputKind, earlier: SendStep[]): SendStep {
  // Ids come in no order, and some are a prefix of another.
  const id = `${dice.pick(['a', 'in', 'z'])}-${earlier.length + 1}${dice.chance(0.15) ? '1' : ''}`
  const step: SendStep = { do: 'send', id, kind }
  const session = dice.pick(mix.sessions)
  const sender = dice.pick(mix.senders)
  const here = earlier.filter((other) => (other.session ?? 'main') === session)
  if (session !== 'main') step.session = session
  if (sender !== 'alice') step.sender = sender
  if (dice.chance(mix.strays)) return { ...step, kind: 'prompt', stray: true }
  if (isMessage(step)) {
    const twins = here.filter((other) => isMessage(other) && !other.operator && !other.stray)
    if (mix.plays.length > 0 && dice.chance(0.7))
      step.plan = Array.from({ length: dice.pick([1, 1, 2]) }, () => dice.pick(mix.plays))
    if (dice.chance(0.004)) step.plan = ['poison']
    if (dice.chance(mix.plays.includes('hand-off') ? 0.3 : 0.02)) step.operator = true
    else if (twins.length > 0 && dice.chance(mix.twins)) step.like = dice.pick(twins).id
  }
  if (kind === 'steer' && dice.chance(0.6)) {
    step.widen = dice.pick(['fields', 'fields', 'text'])
    if (dice.chance(0.7)) step.only = dice.pick(['tools', 'role', 'model', 'scope', 'network'])
    if (step.only !== 'role' && step.only !== 'model') step.plan ??= [step.only === 'tools' ? 'forbidden' : 'tool']
  }
  if (kind === 'steer' && here.length > 0 && dice.chance(0.2)) step.turn = dice.pick(here).id
  if (kind === 'cancel' && here.length > 0)
    step.target = (dice.chance(0.5) ? (here[0] as SendStep) : dice.pick(here)).id
  if (kind === 'runTool') step.tool = dice.pick(['lookup', 'lookup', 'deploy', 'askPerson'])
  if (kind === 'resolve') {
    step.names = dice.pick(['first', 'first', 'all', 'all', 'resolved', 'unknown'])
    if (dice.chance(mix.plays.includes('question') ? 0.6 : 0.1)) step.answer = true
  }
  return step
}

function drawStep(dice: Dice, mix: Mix, earlier: SendStep[]): Step {
  const action = earlier.length === 0 && dice.chance(0.85) ? 'prompt' : dice.pick(mix.actions)
  if (action === 'restart') return { do: 'restart' }
  if (action === 'wait') return { do: 'wait', ms: dice.pick([1000, 40_000, 600_000, 2_990_000, 3_600_000]) }
  const via = dice.chance(mix.offers) ? { via: 'offer' as const } : {}
  if (action !== 'resend' || earlier.length === 0) {
    return { ...drawSend(dice, mix, action === 'resend' ? 'prompt' : action, earlier), ...via }
  }
  const change = dice.pick([undefined, undefined, undefined, 'payload', 'sender'] as const)
  return { do: 'resend', id: dice.pick(earlier).id, ...via, ...(change && { change }) }
}

function drawFault(dice: Dice, kinds: FaultKind[]): Fault {
  const fault = dice.pick(kinds)
  if (fault !== 'fail') return { fault, nth: 1 + dice.upTo(fault === 'cut' ? 1 : fault === 'fail-once' ? 4 : 9) }
  return {
    fault,
    at: dice.pick(['before-commit', 'after-commit', 'model-request', 'tool-effect']),
    nth: 1 + dice.upTo(2),
  }
}

function drawScenario(dice: Dice, traits: Traits): Scenario {
  if (traits.shows.includes('platform') && (traits.kinds.length === 0 || dice.chance(0.12)))
    return drawItemScenario(dice)
  const mix = drawMix(dice, traits)
  const steps: Step[] = []
  for (let left = 2 + dice.upTo(MAX_STEPS - 2); left > 0; left--) {
    const step = drawStep(
      dice,
      mix,
      steps.filter((other) => other.do === 'send'),
    )
    const at = steps.length === 0 ? 'rest' : dice.pick(mix.moments)
    if (at !== 'rest') step.at = at
    const skip = at === 'write' || at === 'ack' ? dice.upTo(2) : Number(dice.chance(0.15))
    if (skip > 0 && at !== 'rest' && at !== 'now' && at !== 'receipt') step.skip = skip
    steps.push(step)
  }
  const scenario: Scenario = { steps }
  if (dice.chance(0.5)) {
    const kinds: FaultKind[] = [
      dice.pick(['fail', 'fail', 'pause', 'crash']),
      ...dice.some<FaultKind>(['crash', 'fail', 'fail-once', 'cut', 'hold', 'pause'], 0.2),
    ]
    scenario.faults = Array.from({ length: dice.pick([1, 1, 2, MAX_FAULTS]) }, () => drawFault(dice, kinds))
  }
  const narrow = dice.some(mix.sessions, 0.7)
  if (narrow.length > 0) scenario.narrow = narrow
  if (dice.chance(0.3)) scenario.order = 'newest-first'
  return scenario
}

/** Scenarios for a runtime with these traits. Shrinking works on the steps, so a scenario from anywhere shrinks. */
export class ScenarioArbitrary extends fc.Arbitrary<Scenario> {
  readonly #traits: Traits

  constructor(traits: Traits) {
    super()
    this.#traits = traits
  }

  generate(random: fc.Random): fc.Value<Scenario> {
    return new fc.Value(fitTo(drawScenario(new Dice(random), this.#traits), this.#traits), undefined)
  }

  canShrinkWithoutContext(_value: unknown): _value is Scenario {
    return true
  }

  shrink(scenario: Scenario): fc.Stream<fc.Value<Scenario>> {
    return new fc.Stream(simpler(scenario)).map((candidate) => new fc.Value(candidate, undefined))
  }
}

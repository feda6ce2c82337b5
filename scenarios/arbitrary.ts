import fc from 'fast-check'
import type { Fault, FaultKind } from '../model/faults.ts'
import { isMessage } from '../model/grants.ts'
import type { Moment, PlannedReply, Scenario, SendStep, Step } from '../model/scenario.ts'
import type { InputKind, Traits } from '../model/vocabulary.ts'
import { fitTo } from './fit.ts'
import { RandomChoices } from './random-choices.ts'
import { simpler } from './simpler.ts'
import { drawItemScenario } from './work-items.ts'

export const MAX_STEPS = 7
export const MAX_FAULTS = 3

type Action = InputKind | 'resend' | 'wait' | 'restart'

/** The features that one scenario draws from. The numbers are shares of its inputs. */
interface Mix {
  actions: Action[]
  replies: PlannedReply[]
  moments: Moment[]
  sessions: string[]
  senders: string[]
  offers: number
  twins: number
  strays: number
}

function drawMix(random: RandomChoices, traits: Traits): Mix {
  const interrupts = random.chance(0.3)
    ? random.some<PlannedReply>(['ask', 'ask', 'two-asks', 'question', 'hand-off'], 0.5)
    : []
  const actions: Action[] = [
    random.pick(['prompt', 'followUp', 'steer']),
    ...random.some<Action>(['steer', 'steer', 'followUp', 'prompt'], 0.6),
    ...random.some<Action>(['resend', 'resend', 'cancel', 'cancel', 'restart', 'wait'], 0.3),
    ...random.some<Action>(['runTool', 'reset', 'resolve'], 0.15),
    ...interrupts.map((): Action => 'resolve'),
  ]
  const replies: PlannedReply[] = [
    ...random.some<PlannedReply>(['tool', 'tool', 'two-tools', 'forbidden'], 0.4),
    ...interrupts,
  ]
  const moments: Moment[] = [
    ...random.pick<Moment[]>([['model', 'model'], ['model', 'model'], ['model'], ['rest']]),
    ...random.some<Moment>(['rest', 'now', 'receipt', 'write', 'ack', 'reply'], 0.25),
    ...(replies.length > 0 ? (['tool'] as const) : []),
  ]
  return {
    actions,
    replies,
    moments,
    sessions: random.chance(0.2) ? ['main', 'other'] : ['main'],
    senders: random.chance(0.25) ? ['alice', 'bob'] : ['alice'],
    offers: random.pick([0, 0, 0, 0.5]),
    strays: traits.strays ? 0.1 : 0,
    twins: random.pick([0, 0, 0, 0, 0.5]),
  }
}

function drawSend(random: RandomChoices, mix: Mix, kind: InputKind, earlier: SendStep[]): SendStep {
  // Ids come in no order, and some are a prefix of another.
  const id = `${random.pick(['a', 'in', 'z'])}-${earlier.length + 1}${random.chance(0.15) ? '1' : ''}`
  const step: SendStep = { do: 'send', id, kind }
  const session = random.pick(mix.sessions)
  const sender = random.pick(mix.senders)
  const here = earlier.filter((other) => (other.session ?? 'main') === session)
  if (session !== 'main') step.session = session
  if (sender !== 'alice') step.sender = sender
  if (random.chance(mix.strays)) return { ...step, kind: 'prompt', stray: true }
  if (isMessage(step)) {
    const twins = here.filter((other) => isMessage(other) && !other.operator && !other.stray)
    if (mix.replies.length > 0 && random.chance(0.7))
      step.plan = Array.from({ length: random.pick([1, 1, 2]) }, () => random.pick(mix.replies))
    if (random.chance(0.004)) step.plan = ['poison']
    if (random.chance(mix.replies.includes('hand-off') ? 0.3 : 0.02)) step.operator = true
    else if (twins.length > 0 && random.chance(mix.twins)) step.like = random.pick(twins).id
  }
  if (kind === 'steer' && random.chance(0.6)) {
    step.widen = random.pick(['fields', 'fields', 'text'])
    if (random.chance(0.7)) step.only = random.pick(['tools', 'role', 'model', 'scope', 'network'])
    if (step.only !== 'role' && step.only !== 'model') step.plan ??= [step.only === 'tools' ? 'forbidden' : 'tool']
  }
  if (kind === 'steer' && here.length > 0 && random.chance(0.2)) step.turn = random.pick(here).id
  if (kind === 'cancel' && here.length > 0)
    step.target = (random.chance(0.5) ? (here[0] as SendStep) : random.pick(here)).id
  if (kind === 'runTool') step.tool = random.pick(['lookup', 'lookup', 'deploy', 'askPerson'])
  if (kind === 'resolve') {
    step.names = random.pick(['first', 'first', 'all', 'all', 'resolved', 'unknown'])
    if (random.chance(mix.replies.includes('question') ? 0.6 : 0.1)) step.answer = true
  }
  return step
}

function drawStep(random: RandomChoices, mix: Mix, earlier: SendStep[]): Step {
  const action = earlier.length === 0 && random.chance(0.85) ? 'prompt' : random.pick(mix.actions)
  if (action === 'restart') return { do: 'restart' }
  if (action === 'wait') return { do: 'wait', ms: random.pick([1000, 40_000, 600_000, 2_990_000, 3_600_000]) }
  const via = random.chance(mix.offers) ? { via: 'offer' as const } : {}
  if (action !== 'resend' || earlier.length === 0) {
    return { ...drawSend(random, mix, action === 'resend' ? 'prompt' : action, earlier), ...via }
  }
  const change = random.pick([undefined, undefined, undefined, 'payload', 'sender'] as const)
  return { do: 'resend', id: random.pick(earlier).id, ...via, ...(change && { change }) }
}

function drawFault(random: RandomChoices, kinds: FaultKind[]): Fault {
  const fault = random.pick(kinds)
  if (fault !== 'fail') return { fault, nth: 1 + random.upTo(fault === 'cut' ? 1 : fault === 'fail-once' ? 4 : 9) }
  return {
    fault,
    at: random.pick(['before-commit', 'after-commit', 'model-request', 'tool-effect']),
    nth: 1 + random.upTo(2),
  }
}

function drawScenario(random: RandomChoices, traits: Traits): Scenario {
  if (traits.shows.includes('platform') && (traits.kinds.length === 0 || random.chance(0.12)))
    return drawItemScenario(random)
  const mix = drawMix(random, traits)
  const steps: Step[] = []
  for (let left = 2 + random.upTo(MAX_STEPS - 2); left > 0; left--) {
    const step = drawStep(
      random,
      mix,
      steps.filter((other) => other.do === 'send'),
    )
    const at = steps.length === 0 ? 'rest' : random.pick(mix.moments)
    if (at !== 'rest') step.at = at
    const skip = at === 'write' || at === 'ack' ? random.upTo(2) : Number(random.chance(0.15))
    if (skip > 0 && at !== 'rest' && at !== 'now' && at !== 'receipt') step.skip = skip
    steps.push(step)
  }
  const scenario: Scenario = { steps }
  if (random.chance(0.5)) {
    const kinds: FaultKind[] = [
      random.pick(['fail', 'fail', 'pause', 'crash']),
      ...random.some<FaultKind>(['crash', 'fail', 'fail-once', 'cut', 'hold', 'pause'], 0.2),
    ]
    scenario.faults = Array.from({ length: random.pick([1, 1, 2, MAX_FAULTS]) }, () => drawFault(random, kinds))
  }
  const narrow = random.some(mix.sessions, 0.7)
  if (narrow.length > 0) scenario.narrow = narrow
  if (random.chance(0.3)) scenario.order = 'newest-first'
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
    return new fc.Value(fitTo(drawScenario(new RandomChoices(random), this.#traits), this.#traits), undefined)
  }

  canShrinkWithoutContext(_value: unknown): _value is Scenario {
    return true
  }

  shrink(scenario: Scenario): fc.Stream<fc.Value<Scenario>> {
    return new fc.Stream(simpler(scenario)).map((candidate) => new fc.Value(candidate, undefined))
  }
}

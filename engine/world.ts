import type { Site } from '../model/contract.ts'
import { TargetError } from '../model/errors.ts'
import type { Fault, FaultKind, PointKind } from '../model/faults.ts'
import type { EventOf, History, HistoryEvent } from '../model/history.ts'
import type { Moment, Scenario, Step } from '../model/scenario.ts'
import type { Input } from '../model/vocabulary.ts'
import { Client, MAIN } from './client.ts'
import { damagesStore, FaultPlan, type Point } from './faults.ts'
import { type Gate, Link } from './link.ts'
import { emptyPlatform, Platform } from './platform.ts'
import type { Stage } from './stage.ts'

/** A platform has one run in flight, so no second host starts beside a runner. */
export const canPause = ({ target, scenario }: Stage): boolean => target.traits.leaseMs !== undefined && !scenario.item

/** A target that makes this many moves without coming to rest never will. */
export const MAX_MOVES_A_STEP = 2000
/** How far the clock moves when a run of a work item waits for nothing but time. */
const TICK_MS = 30_000
const MAX_ANSWERS = 200
const DEFAULT_ATTEMPTS = 10

/** The gate at which each moment stops the target. */
const STOPS_AT: Partial<Record<Moment, PointKind>> = {
  write: 'before-commit',
  ack: 'after-commit',
  model: 'model-request',
  reply: 'model-request',
  tool: 'tool-effect',
  platform: 'platform',
}

/**
 * One play of a scenario: the clock, the senders, the model, the tools and the faults around a target. Each `move`
 * does one thing. Between two moves the target is quiet, so each gap between them is a place for a fault.
 */
export class World {
  readonly stage: Stage
  readonly site: Site
  readonly events: HistoryEvent[]
  readonly client: Client
  readonly faults: FaultPlan
  readonly platform: Platform | undefined
  gates: Gate[] = []
  now = 0
  /** Called at each point that is passed while faults may still land. */
  onPoint: ((point: Point) => void) | undefined
  /** From a fault's crash until the next step or crash. */
  isRecovering = false
  #phase: 'steps' | 'answering' | 'probing' | 'reopening' | 'reprobing' | 'done' = 'steps'
  #links: Link[] = []
  #hosts = 0
  #cursor = 0
  #skipped = 0
  #moves = 0
  #calls = 0
  #answers = 0
  #poisonings: readonly string[] = []

  constructor(stage: Stage, faults: readonly Fault[], parent?: World) {
    this.stage = stage
    this.site = parent?.site.fork?.() ?? stage.target.site()
    this.events = parent?.events.slice() ?? []
    this.client = new Client(parent?.client)
    this.faults = parent?.faults.fork() ?? new FaultPlan(faults, canPause(stage))
    const { item } = stage.scenario
    this.platform =
      item &&
      new Platform({ ...(parent?.platform?.memory ?? emptyPlatform()) }, item, (event) =>
        this.record({ type: 'item', event }),
      )
    if (!parent) return
    this.now = parent.now
    this.#hosts = parent.#hosts
    this.#cursor = parent.#cursor
    this.#moves = parent.#moves
    this.#calls = parent.#calls
    this.#poisonings = parent.#poisonings
  }

  /** What a crash here would leave: no host outlives it, so only the site and the engine's own notes are copied. */
  forkCrashed(crash: Fault): World {
    const twin = new World(this.stage, [], this)
    twin.#land(crash)
    return twin
  }

  get history(): History {
    const { target, controls } = this.stage
    return { version: 1, traits: target.traits, controls, events: this.events }
  }

  /** The scenario with the faults that landed, each by its name. */
  get played(): Scenario {
    const { faults: _, ...scenario } = this.stage.scenario
    return this.faults.landed.length > 0 ? { ...scenario, faults: [...this.faults.landed] } : scenario
  }

  get links(): readonly Link[] {
    return this.#links
  }

  /** Whether the next step comes in the same tick, with no wait for the target. */
  get isHurried(): boolean {
    return this.#moves === 0 && this.#links.length > 0 && this.stage.steps[this.#cursor]?.at === 'now'
  }

  record(event: HistoryEvent): void {
    this.events.push(event)
  }

  /** Does the next thing, and returns false when the play is over. */
  move(): boolean {
    if (this.#phase === 'done') return false
    if (++this.#moves > MAX_MOVES_A_STEP)
      return this.#giveUp(`the target did not come to rest in ${MAX_MOVES_A_STEP} moves`)
    const link = this.#links.at(-1)
    if (!link || link.state === 'paused') {
      this.#startHost()
      return true
    }
    const step = this.stage.steps[this.#cursor]
    const run = this.platform?.start(this.now, this.stage.itemGrant)
    if (run) link.host.command({ type: 'run', run })
    const gate = run ? undefined : this.#nextGate(link, step)
    if (gate) this.#pass(gate)
    else if (run || this.#wake(step)) return true
    else if (this.platform?.isInFlight && this.gates.length === 0 && step?.at !== 'now' && step?.at !== 'written')
      this.#wait(TICK_MS)
    else if (step) this.#take(link, step)
    else this.#calm(link)
    return true
  }

  /** Passes a point. Returns the planned fault that landed there, if one did. */
  reach(point: Point): Fault | undefined {
    if (this.#phase !== 'steps' || this.#links.length === 0) return undefined
    if (this.#links.some(({ host }) => host.isCommitting)) return undefined
    this.faults.pass(point)
    this.onPoint?.(point)
    const fault = this.faults.due(point)
    if (fault) this.#land(fault)
    return fault
  }

  crash(cause: EventOf<'crash'>['cause']): void {
    for (const link of this.#links) {
      link.state = 'dead'
      link.host.kill?.()
    }
    this.#links = []
    this.gates = []
    this.#skipped = 0
    this.isRecovering = cause === 'fault'
    this.record({ type: 'crash', cause })
    this.#disturb()
  }

  poison(input: string): void {
    this.#poisonings = [...this.#poisonings, input]
    const limit = this.stage.target.traits.attempts ?? DEFAULT_ATTEMPTS
    this.crash('poison')
    if (this.#poisonings.filter((other) => other === input).length > limit) {
      this.#giveUp(`${input} killed its host more than ${limit} times, and was tried again each time`)
    }
  }

  #giveUp(why: string): false {
    this.record({ type: 'restless', why })
    this.#phase = 'done'
    return false
  }

  #land(fault: Fault): void {
    this.faults.land(fault)
    this.record({ type: 'fault', fault })
    this.isRecovering = false
    if (fault.fault === 'crash') this.crash('fault')
    else this.#disturb()
  }

  #disturb(): void {
    if (this.platform) this.record({ type: 'item', event: { type: 'disturbed' } })
  }

  #startHost(): void {
    const { leaseMs } = this.stage.target.traits
    if (this.#hosts > 0 && leaseMs !== undefined) this.#advance(leaseMs + 1000)
    const link = new Link(this, ++this.#hosts)
    this.#links.push(link)
    for (const [session, grant] of this.stage.sessions) {
      this.record({ type: 'open', host: link.number, session, grant })
      link.host.command({ type: 'open', session, grant })
    }
    for (const session of this.stage.sessions.keys()) link.host.command({ type: 'recover', session })
    if (this.platform?.isInFlight) link.host.command({ type: 'run', run: this.platform.restart(this.stage.itemGrant) })
  }

  #advance(ms: number): void {
    this.now += ms
    this.record({ type: 'clock', now: this.now })
  }

  /** The gate to pass before the step's moment has come. */
  #nextGate(link: Link, step: Step | undefined): Gate | undefined {
    const at = step?.at
    const stop = at && STOPS_AT[at]
    const isDue = at === 'now' || (at === 'receipt' && link.calls.size === 0)
    const isNewestFirst = this.stage.scenario.order !== undefined
    let next: Gate | undefined
    let stopped: Gate | undefined
    for (const gate of this.gates) {
      if (gate.isInstant || gate.session === '') return gate
      if (isDue || gate.isHeld || gate.link.state !== 'live') continue
      if (at === 'written' && gate.kind !== 'before-commit' && gate.kind !== 'after-commit') continue
      if (gate.kind === stop) stopped ??= gate
      else if (!next || isNewestFirst) next = gate
    }
    if (next || !stopped || this.#skipped >= (step?.skip ?? 0)) return next
    this.#skipped++
    return stopped
  }

  #pass(gate: Gate): void {
    const fault = gate.isRefusal ? undefined : this.reach(gate)?.fault
    if (fault === 'hold') gate.isHeld = true
    else if (fault === 'pause') gate.link.state = 'paused'
    else if (fault !== 'crash') this.#open(gate, fault)
  }

  #open(gate: Gate, fault: FaultKind | undefined): void {
    this.gates.splice(this.gates.indexOf(gate), 1)
    gate.pass(fault)
  }

  /** A paused host wakes once its successor has had its turn. With no step left, held operations go on too. */
  #wake(step: Step | undefined): boolean {
    const paused = this.#links.find(({ state }) => state === 'paused')
    if (paused) paused.state = 'live'
    return paused !== undefined || (!step && this.#release())
  }

  #release(): boolean {
    const held = this.gates.filter(({ isHeld }) => isHeld)
    for (const gate of held) gate.isHeld = false
    return held.length > 0
  }

  #take(link: Link, step: Step): void {
    if (this.reach({ kind: 'before-call', input: 'id' in step ? step.id : undefined })) return
    const replying = step.at === 'reply' && this.gates.find(({ kind, isHeld }) => kind === 'model-request' && !isHeld)
    if (replying) this.#pass(replying)
    if (link.state !== 'live') return
    this.#cursor++
    this.#skipped = this.#moves = 0
    this.isRecovering = false
    if (step.do === 'send')
      this.#call(link, this.client.send(step, link.interrupts.get(step.session ?? MAIN) ?? []), step.via)
    else if (step.do === 'resend') this.#call(link, this.client.resend(step), step.via)
    else if (step.do === 'read') link.host.command({ type: 'read', session: step.session ?? MAIN })
    else if (step.do === 'restart') this.crash('restart')
    else if (step.do === 'release') this.#release()
    else if (step.do === 'wait') this.#wait(step.ms)
    else if (step.do === 'forge') this.platform?.forge(step.by)
    else if (step.do === 'update') {
      this.client.update(step)
      this.platform?.update(step)
    } else {
      const gate = this.gates.find(({ kind }) => kind === STOPS_AT[step.gate])
      if (gate) this.#open(gate, step.fail ? 'fail-once' : undefined)
    }
  }

  #wait(ms: number): void {
    this.#advance(ms)
    for (const { host } of this.#links) host.command({ type: 'tick' })
  }

  #call(link: Link, input: Input | undefined, via?: 'offer'): void {
    if (!input) return
    const call = `c${++this.#calls}`
    link.calls.set(call, input.id)
    this.record(via ? { type: 'call', call, input, via } : { type: 'call', call, input })
    link.host.command({ type: 'send', call, input, via })
  }

  /** After the faults: answer each interrupt, judge at rest, then see whether each session takes new input. */
  #calm(link: Link): void {
    if (this.#phase === 'steps') {
      const [silent] = link.calls.values()
      if (silent !== undefined && this.faults.landed.length === 0 && this.#hosts === 1) {
        throw new TargetError(
          `target "${this.stage.target.id}" never answered the call that sent ${silent}, with no fault in play.`,
        )
      }
      if (this.reach({ kind: 'rest' })) return
      if (this.platform) this.record({ type: 'item', event: { type: 'rest' } })
      this.#phase = this.platform || this.stage.scenario.calm === false ? 'done' : 'answering'
      link.stopFailing()
      return
    }
    for (const [session, open] of link.interrupts) {
      if (open.length === 0) continue
      const id = `answer.${++this.#answers}`
      const answer = open[0]?.kind === 'question'
      if (this.#answers > MAX_ANSWERS) this.#giveUp(`an interrupt was still open after ${MAX_ANSWERS} answers`)
      else this.#call(link, this.client.send({ do: 'send', id, kind: 'resolve', session, answer }, open))
      this.#moves = 1
      return
    }
    if (this.#phase === 'answering') {
      this.record({ type: 'rest', phase: 'calm' })
      this.#probe(link, 'probing')
    } else if (this.#phase === 'reopening') this.#probe(link, 'reprobing')
    else if (this.#phase === 'probing' && this.faults.landed.some(damagesStore)) {
      // Damage to a store often shows only when it is opened a second time, with a turn in between.
      this.#phase = 'reopening'
      this.crash('restart')
    } else {
      this.record({ type: 'rest', phase: 'end' })
      this.#phase = 'done'
    }
  }

  #probe(link: Link, phase: 'probing' | 'reprobing'): void {
    this.#phase = phase
    for (const session of this.stage.sessions.keys()) {
      const id = `probe.${session}${phase === 'reprobing' ? '.2' : ''}`
      this.#call(link, this.client.send({ do: 'send', id, kind: 'prompt', session }, []))
    }
  }
}

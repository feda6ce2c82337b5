import type { PowerImage, Site, Snapshot } from '../../model/contract.ts'
import { type HostFailed, TargetError } from '../../model/errors.ts'
import { type Fault, type FaultKind, isHeldAt, isPowerLoss, type PowerLoss } from '../../model/faults.ts'
import type { EventOf, HistoryEvent } from '../../model/history.ts'
import type { SendStep, Step } from '../../model/scenario.ts'
import type { Input } from '../../model/vocabulary.ts'
import type { ItemEvent } from '../../model/work-item.ts'
import { Client, MAIN } from './client.ts'
import type { CrashImage } from './crash-image.ts'
import { Execution } from './execution.ts'
import { damagesStore, FaultPlan, type Point, type Trap } from './faults.ts'
import { FinalPhase } from './final-phase.ts'
import type { Gate } from './gates.ts'
import { Link } from './link.ts'
import { gateBefore, STOPS_AT } from './moments.ts'
import { emptyPlatform, Platform } from './platform.ts'
import type { Setup } from './setup.ts'
import type { Progress, Surroundings, ToolCalls } from './surroundings.ts'

/** How far the clock moves when a run of a work item waits for nothing but time. */
const TICK_MS = 30_000
const DEFAULT_ATTEMPTS = 10

/**
 * One execution of a scenario: the clock, the senders, the model, the tools and the faults around a target. Each `move`
 * does one thing. Between two moves the target is quiet, so each gap between them is a place for a fault.
 */
export class World implements Surroundings {
  readonly setup: Setup
  readonly site: Site
  readonly events: HistoryEvent[] = []
  readonly client: Client
  readonly faults: FaultPlan
  readonly platform: Platform | undefined
  readonly progress: Progress
  readonly traps: readonly Trap[]
  toolCalls: ToolCalls
  moveNumber = 0
  gates: Gate[] = []
  links: Link[] = []
  /** Called at each point that is passed while faults may still land. */
  onPoint: ((point: Point) => void) | undefined
  /** From a fault's crash until the next step or crash. */
  isRecovering = false
  #finalPhase: FinalPhase | undefined
  #isOver = false
  /** Since the last crash. */
  #hasFailedWrite = false
  #skipped = 0
  #moves = 0

  /** With `image`, the execution goes on from a crash, and its events start there. */
  constructor(setup: Setup, faults: readonly Fault[], image?: CrashImage, traps: readonly Trap[] = []) {
    this.setup = setup
    this.site = setup.storage.site(image?.snapshot)
    this.progress = image
      ? { ...image.progress }
      : { now: 0, hosts: 0, steps: 0, calls: 0, poisonings: [], stored: undefined }
    this.client = new Client(image?.sent)
    this.toolCalls = image?.toolCalls
    this.faults = new FaultPlan(
      faults,
      this.site.afterPowerLoss ? { ...setup, losesPower: true } : setup,
      image?.landed,
    )
    this.traps = traps
    if (this.site.afterPowerLoss && faults.some(({ fault }) => isPowerLoss(fault))) this.site.slowSyncs?.()
    const { item } = setup.scenario
    const record = (event: ItemEvent): void => this.record({ type: 'item', event })
    this.platform = item && new Platform({ ...(image?.platform ?? emptyPlatform()) }, item, record)
    if (image) this.crash('fault')
  }

  /** What this fault would leave now, with that data. */
  image(fault: Fault, snapshot: Snapshot): CrashImage {
    const { landed, waiting } = this.faults
    const platform = this.platform && { ...this.platform.memory }
    const { sent } = this.client
    return {
      snapshot,
      progress: { ...this.progress },
      sent,
      toolCalls: this.toolCalls,
      platform,
      landed: [...landed, fault],
      waiting,
    }
  }

  get execution(): Execution {
    return new Execution(this.setup, this.events, this.faults.landed, this.faults.waiting)
  }

  /** Whether the next step comes in the same tick, with no wait for the target. */
  get isHurried(): boolean {
    return this.#moves === 0 && this.links.length > 0 && this.setup.steps[this.progress.steps]?.at === 'now'
  }

  record(event: HistoryEvent): void {
    this.events.push(event)
  }

  /** Does the next thing, and returns false when the execution is over. */
  move(): boolean {
    if (this.#isOver) return false
    const { maxMoves } = this.setup
    if (++this.#moves > maxMoves) return this.giveUp('livelock', `the target did not come to rest in ${maxMoves} moves`)
    const link = this.links[this.links.length - 1]
    const run = link?.state === 'live' && this.platform?.start(this.progress.now, this.setup.itemGrant)
    if (link?.state !== 'live') this.#startHost()
    else if (link.isTerminating) this.crash('restart')
    else if (run) link.host.command({ type: 'run', run })
    else this.#goOn(link, this.setup.steps[this.progress.steps])
    return true
  }

  /** The hosts have gone quiet. */
  beginMove(): void {
    const move = ++this.moveNumber
    const { site, faults } = this
    const trap = this.traps.find((each) => each.move === move && each.after === faults.landed.length)
    site.beginMove?.()
    if (trap) site.obstruct?.(trap.obstacle, trap.fault)
  }

  /** Passes a point. Returns the planned fault that was injected there, if one was. */
  reach(point: Point): Fault | undefined {
    if (this.#finalPhase || this.links.length === 0) return undefined
    const { site } = this
    if (!site.capture) for (const { host } of this.links) if (host.isCommitting) return undefined
    this.faults.pass(point)
    this.onPoint?.(point)
    const fault = this.faults.due(point)
    if (!fault) return undefined
    this.faults.land(fault)
    if (isPowerLoss(fault.fault)) return this.#losePower(fault, fault.fault)
    const isFatal = fault.fault === 'crash' || (fault.fault === 'tear' && point.torn !== undefined)
    this.record(
      isFatal && fault.at === 'before-write' ? { type: 'fault', fault, write: point.change } : { type: 'fault', fault },
    )
    this.isRecovering = false
    this.#hasFailedWrite ||= damagesStore(fault)
    if (isFatal && !isHeldAt(point.kind) && site.capture)
      site.rollBack?.(fault.fault === 'tear' && point.torn ? point.torn() : site.capture())
    if (isFatal) this.crash('fault')
    else this.#disturb()
    return fault
  }

  /** To stop at a failed write is one way to be loud about it. Anything else after a fault is a failure to recover. */
  hostFailed(link: Link, { how, kind, output }: HostFailed): void {
    if (this.hasRivals) this.#refuse(link, how)
    else if (kind === 'died' && this.#hasFailedWrite && !this.#finalPhase?.hasBegun) this.crash('error')
    else
      this.giveUp(
        kind,
        `${this.faults.landed.length > 0 ? 'after the fault, ' : ''}the target ${how}`,
        output || undefined,
      )
  }

  /** Two processes are live on the same data, so either may give up. */
  get hasRivals(): boolean {
    return this.links.length > 1 && this.events.some(({ type }) => type === 'second-host')
  }

  crash(cause: EventOf<'crash'>['cause']): void {
    for (const link of this.links) {
      link.state = 'dead'
      link.host.kill?.()
    }
    this.links = []
    this.gates = []
    this.#skipped = this.#moves = 0
    this.isRecovering = cause === 'fault'
    this.#hasFailedWrite = false
    this.record({ type: 'crash', cause })
    this.#disturb()
  }

  poison(input: string): void {
    const { progress } = this
    // Inputs with equal text cannot be told apart in a request, and each has its own attempts.
    const twins = this.setup.steps.filter((step) => step.do === 'send' && step.like !== undefined).length
    const limit = (this.setup.target.traits.attempts ?? DEFAULT_ATTEMPTS) * (1 + twins)
    progress.poisonings = [...progress.poisonings, input]
    this.crash('poison')
    if (progress.poisonings.filter((other) => other === input).length <= limit) return
    this.giveUp('poison', `${input} killed its host more than ${limit} times, and was tried again each time`)
  }

  giveUp(cause: EventOf<'restless'>['cause'], why: string, stack?: string): false {
    this.record({ type: 'restless', why, cause, stack })
    this.#isOver = true
    return false
  }

  send(step: SendStep): void {
    const open = this.links.at(-1)?.interrupts.get(step.session ?? MAIN)
    this.#call(this.client.send(step, open ?? []), step.via, step.host)
  }

  #losePower(fault: Fault, loss: PowerLoss): Fault {
    const image = this.site.afterPowerLoss?.(loss) as PowerImage
    this.record({ type: 'fault', fault, unsynced: image.unsynced() })
    this.site.rollBack?.(image.snapshot)
    this.crash('fault')
    return fault
  }

  #refuse(link: Link, why: string): void {
    link.state = 'dead'
    this.links = this.links.filter((other) => other !== link)
    this.gates = this.gates.filter((gate) => gate.link !== link)
    this.record({ type: 'refusal', host: link.number, why })
  }

  #disturb(): void {
    if (this.platform) this.record({ type: 'item', event: { type: 'disturbed' } })
  }

  #startHost(): void {
    const { target, sessions, itemGrant } = this.setup
    const { leaseMs } = target.traits
    if (this.progress.hosts > 0 && leaseMs !== undefined) this.#advance(leaseMs + 1000)
    const link = new Link(this, ++this.progress.hosts)
    this.links.push(link)
    for (const [session, grant] of sessions) {
      this.record({ type: 'open', host: link.number, session, grant })
      link.host.command({ type: 'open', session, grant })
    }
    for (const session of sessions.keys()) link.host.command({ type: 'recover', session })
    if (this.platform?.isInFlight) link.host.command({ type: 'run', run: this.platform.restart(itemGrant) })
  }

  #advance(ms: number): void {
    this.progress.now += ms
    this.record({ type: 'clock', now: this.progress.now })
  }

  #goOn(link: Link, step: Step | undefined): void {
    const at = step?.at === 'receipt' && link.calls.size === 0 ? 'now' : (step?.at ?? 'rest')
    const gate = gateBefore(this.gates, at, this.#skipped < (step?.skip ?? 0), this.setup.scenario.order !== undefined)
    if (gate) {
      if (gate.kind === STOPS_AT[at] && !gate.isInstant) this.#skipped++
      this.#pass(gate)
    } else if ((at === 'rest' && this.#standsStill(link)) || this.#wake(step)) return
    else if (this.platform?.isInFlight && this.gates.length === 0 && at !== 'now' && at !== 'written')
      this.#wait(TICK_MS)
    else if (step) this.#take(link, step)
    else if (this.#finalPhase) this.#isOver = !this.#finalPhase.move(link)
    else this.#rest(link)
  }

  #pass(gate: Gate): void {
    const fault = gate.isDecided ? undefined : this.reach(gate)?.fault
    if (fault === 'hold') gate.isHeld = true
    else if (fault === 'pause') gate.link.state = 'paused'
    else if (gate.link.state !== 'dead') this.#open(gate, fault)
  }

  #open(gate: Gate, fault: FaultKind | undefined): void {
    if (this.gates[0] === gate) this.gates.shift()
    else this.gates.splice(this.gates.indexOf(gate), 1)
    for (const link of this.links) link.stillness = undefined
    gate.pass(fault)
  }

  /** With nothing left but a tool that stalls, the host gets time to store what it has. Returns whether that was a move. */
  #standsStill(link: Link): boolean {
    const { gates } = this
    if (link.stillness === 'seen' || gates.length === 0 || !gates.every(({ kind }) => kind === 'tool-effect'))
      return false
    link.stillness = link.host.awaitStillness && !link.stillness ? 'awaited' : 'seen'
    if (link.stillness === 'seen') this.record({ type: 'still' })
    else link.host.awaitStillness?.()
    return true
  }

  /** A paused host wakes once its successor has had its turn. With no step left, held operations go on too. */
  #wake(step: Step | undefined): boolean {
    const paused = this.links.find(({ state }) => state === 'paused')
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
    this.progress.steps++
    this.#skipped = this.#moves = 0
    this.isRecovering = false
    if (step.do === 'send') this.send(step)
    else if (step.do === 'resend') this.#call(this.client.resend(step), step.via)
    else if (step.do === 'read') link.host.command({ type: 'read', session: step.session ?? MAIN })
    else if (step.do === 'restart') this.#restart(link, step.signal)
    else if (step.do === 'second-host') {
      this.record({ type: 'second-host' })
      this.#startHost()
    } else if (step.do === 'release') this.#release()
    else if (step.do === 'wait') this.#wait(step.ms)
    else if (step.do === 'forge') this.platform?.forge(step.by)
    else if (step.do === 'update') this.platform?.update(step)
    else {
      // An older request may be of a turn that is over.
      const gate = this.gates.findLast(({ kind }) => kind === STOPS_AT[step.gate])
      if (gate) this.#open(gate, step.fail ? 'fail-once' : undefined)
    }
  }

  #restart(link: Link, signal: 'SIGTERM' | undefined): void {
    link.isTerminating = signal !== undefined && link.host.terminate !== undefined
    if (link.isTerminating) link.host.terminate?.()
    else this.crash('restart')
  }

  #wait(ms: number): void {
    if (ms > TICK_MS) this.#disturb()
    this.#advance(ms)
    for (const { host } of this.links) host.command({ type: 'tick' })
  }

  #call(input: Input | undefined, via: 'offer' | undefined, host?: 'first'): void {
    const link = this.links.at(host ? 0 : -1)
    if (!input || !link) return
    const call = `c${++this.progress.calls}`
    link.calls.set(call, input.id)
    this.record({ type: 'call', call, input, via })
    link.host.command({ type: 'send', call, input, via })
  }

  /** The steps are done, and nothing moves. This is the last place for a fault. */
  #rest(link: Link): void {
    const [silent] = link.calls.values()
    // With a final phase, that is a finding.
    if (
      silent !== undefined &&
      this.setup.scenario.calm === false &&
      this.faults.landed.length === 0 &&
      !this.hasRivals
    ) {
      throw new TargetError(
        `target "${this.setup.target.id}" never answered the call that sent ${silent}, although no fault was injected.`,
      )
    }
    if (this.reach({ kind: 'rest' })) return
    if (this.platform) this.record({ type: 'item', event: { type: 'rest' } })
    this.#isOver = this.platform !== undefined || this.setup.scenario.calm === false
    this.#finalPhase = new FinalPhase()
    link.failing = undefined
  }
}

import { basename, join } from 'node:path'
import type { Host, Inspect, Obstacle, Port, Site, Snapshot } from '../../model/contract.ts'
import { UnsoundImages } from '../../model/errors.ts'
import type { DatabaseFault } from '../../model/faults.ts'
import { GRANTS } from '../../model/grants.ts'
import { PROTOCOL_VERSION } from '../../model/lines.ts'
import type { Access, Observer, Service } from '../services/service.ts'
import { digestOf, SiteServices } from '../services/site-services.ts'
import { FileSystem } from '../storage/file-system.ts'
import { differences, entriesOf, type FileTree, hasSameBytes } from '../storage/file-tree.ts'
import { readFolder, writeFolder } from '../storage/folders.ts'
import { Recorder } from '../storage/recorder.ts'
import { Child, type Launch } from './child.ts'
import { foldersIn, NEW_SITE } from './environment.ts'
import type { EvidenceLog } from './evidence-log.ts'
import { strayFailure } from './failures.ts'
import type { Loopback } from './loopback/server.ts'
import { MOVED } from './moving.ts'
import type { Network } from './network.ts'
import { ProcessHost, type ProcessOptions } from './process-host.ts'
import type { ProcessPool } from './process-pool.ts'
import { cachePath, fullScratch, newSitePath, removeFolder } from './scratch.ts'
import { SiteData } from './site-data.ts'
import { type FolderSnapshot, snapshotOf, withStates } from './snapshot.ts'

export interface SiteOptions extends ProcessOptions {
  launchAt(folder: string): Launch
  server: Loopback
  network: Network
  isTraced: boolean
  pool?: ProcessPool | undefined
  services: readonly Service[]
  /** Its program is an adapter module. */
  isModule: boolean
  inspect?: Inspect | undefined
}

interface Life {
  /** The first is 1. */
  number: number
  host: ProcessHost
  isOver: boolean
  child?: Child
  recorder?: Recorder | undefined
  /** Its process is not killed, and may go on to another site. */
  isSpared?: boolean
  access?: Access
  /** Resolves when its services have let go of it. */
  cut?: Promise<void> | undefined
  closeRoute(): void
  closeDebugger?: () => void
}

/** The storage of a real process: a scratch folder with its data and its home, and its share of each service. */
export class FolderSite implements Site {
  isReused = false
  untraced: string | undefined
  readonly capture: (() => Snapshot) | undefined
  readonly afterPowerLoss: Site['afterPowerLoss']
  readonly evidence: EvidenceLog | undefined
  readonly #options: SiteOptions
  readonly #folder: string
  readonly #files: FileSystem
  readonly #services: SiteServices
  readonly #data: SiteData
  readonly #outside = new Set<string>()
  readonly #hosts: ProcessHost[] = []
  #lives: Life[] = []
  /** What the site is to hold before the next life, if that is not what it holds now. */
  #pending: FolderSnapshot | undefined
  #reliesOnTrace = false
  #slowsSyncs = false
  #ready: Promise<void> = Promise.resolve()

  /** Runtimes store absolute paths, so a snapshot is restored where it was taken. */
  constructor(options: SiteOptions, from?: Snapshot, evidence?: EvidenceLog) {
    const { place = newSitePath(), tree = NEW_SITE, states = [] } = (from ?? {}) as Partial<FolderSnapshot>
    this.#options = options
    this.evidence = evidence
    this.#folder = place
    this.#files = new FileSystem(place, tree)
    this.#services = new SiteServices(options.services, place)
    this.#pending = snapshotOf(place, tree, states)
    this.#data = new SiteData(this.#pending, options.mask, evidence)
    if (!options.isTraced) return
    this.capture = () => {
      this.#reliesOnTrace = true
      return this.#data.snapshot
    }
    if (!options.services.every(({ knowsSyncs }) => knowsSyncs)) return
    this.afterPowerLoss = (loss) => {
      this.#reliesOnTrace = true
      return this.#data.afterPowerLoss(loss, this.#files.synced)
    }
  }

  start(port: Port): Host {
    const number = this.#hosts.length + 1
    const route = this.#options.server.route(
      this.#folder,
      () => life.host,
      (request) => this.evidence?.asked(number, request),
    )
    const host = new ProcessHost(port, this.#options, {
      folder: this.#folder,
      onChange: (change, write) => this.#data.tellChange({ port, process: number, write }, change),
      onEnd: (isQuiet) => this.#end(life, isQuiet),
    })
    const life: Life = { number, host, isOver: false, closeRoute: route.close }
    this.#hosts.push(host)
    this.#ready = this.#ready
      .then(() => this.#clear(true))
      .then(() => this.#begin(life, route, port))
      .catch((error) => host.fail(`could not be started (${error})`))
    return host
  }

  slowSyncs(): void {
    this.#slowsSyncs = true
  }

  rollBack(to: Snapshot): void {
    this.#slowsSyncs = false
    this.#pending = to as FolderSnapshot
    this.#reliesOnTrace = true
  }

  obstruct(obstacle: Obstacle, fault: 'fail' | DatabaseFault): void {
    if (fault !== 'fail') this.#services.obstruct(obstacle, fault)
    else for (const { host, isOver } of this.#lives) if (!isOver && 'fullAt' in obstacle) host.fillDisk(obstacle.fullAt)
  }

  beginMove(): void {
    this.#files.highWater = 0
    this.#services.beginMove()
  }

  findsAlike(a: Snapshot, b: Snapshot): boolean {
    const isRead = (path: string): boolean => !this.#options.isTraced || this.#files.read.has(path)
    const [one, other] = [a as FolderSnapshot, b as FolderSnapshot]
    return (
      digestOf(one.states) === digestOf(other.states) && differences(one.tree, other.tree, isRead).next().done === true
    )
  }

  async dispose(): Promise<void> {
    for (const host of this.#hosts) host.kill()
    const noRoom = fullScratch()
    await this.#ready
      .then(() => this.#clear(false))
      .then(() => this.evidence?.ended(withStates(readFolder(this.#folder), this.#data.snapshot.states)))
      .finally(() => this.#services.close())
      .finally(() => removeFolder(this.#folder))
    const failure =
      noRoom ?? strayFailure(this.#options, this.#options.network) ?? this.#hosts.find((host) => host.failure)?.failure
    if (failure) throw failure
    if (this.untraced && this.#reliesOnTrace) throw new UnsoundImages(this.untraced)
  }

  #observerOf({ host, number }: Life, port: Port, service: number): Observer {
    return {
      lostTrack: (why) => {
        this.untraced ??= this.#options.mask(why)
      },
      committed: (commit) =>
        host.committed((write) => this.#data.tellCommit({ port, process: number, write }, service, commit)),
    }
  }

  async #launchFor(life: Life): Promise<Launch> {
    const { launchAt, inspect, isModule } = this.#options
    const { evidence } = this
    evidence?.printed(life.number, '')
    const launch = {
      ...launchAt(this.#folder),
      slowsSyncs: this.#slowsSyncs,
      onOutput: evidence && ((text: string) => evidence.printed(life.number, text)),
    }
    if (inspect?.process !== life.number) return launch
    const [waiting, close] = await (await import('./inspect.ts')).inspected(launch, inspect, isModule)
    life.closeDebugger = close
    return waiting
  }

  async #begin(life: Life, route: ReturnType<Loopback['route']>, port: Port): Promise<void> {
    const now = port.now()
    if (life.number > 1 && this.#lives.length === 0)
      this.evidence?.crashed(withStates(readFolder(this.#folder), this.#data.snapshot.states))
    this.#lives.push(life)
    const launch = await this.#launchFor(life)
    life.access = await this.#services.admit((service) => this.#observerOf(life, port, service))
    if (life.isOver) return this.#end(life, false)
    const { isTraced } = this.#options
    const pool = launch.slowsSyncs ? undefined : this.#options.pool
    const used = pool?.take(this.#folder)
    const child = used ?? new Child(launch, isTraced)
    if (!used) pool?.add(child, this.#folder)
    this.isReused ||= used !== undefined
    life.child = child
    const channels = { ...child.pipes, request: route.request, cache: cachePath(), firstLine: used && MOVED }
    life.recorder = child.trace && new Recorder(child.trace, this.#files, channels, this.#outside)
    const start = { type: 'start', protocol: PROTOCOL_VERSION, ...route.urls, defaults: GRANTS.default, now } as const
    const moved = used && { cwd: launch.cwd, env: foldersIn(this.#folder) }
    child.begin(life.host, { ...start, ...life.access.given, dataDir: join(this.#folder, 'data'), moved })
    life.host.attach(child, life.recorder)
  }

  #end(life: Life, isQuiet: boolean): void {
    life.isOver = true
    life.cut ??= life.access?.cut()
    // It is awaited before the site is used again.
    life.cut?.catch(() => {})
    // A server that the adapter has started would outlive the life.
    life.isSpared = isQuiet && this.#options.pool !== undefined && life.child?.trace?.livePids.length === 1
    if (!life.isSpared) life.child?.kill()
  }

  /** Waits until the lives that are over are gone from the folder, and makes it hold what the next one is to find. */
  async #clear(isNeeded: boolean): Promise<void> {
    const over = this.#lives.filter(({ isOver }) => isOver)
    this.#lives = this.#lives.filter(({ isOver }) => !isOver)
    for (const { host, child, isSpared } of over)
      if (child && !isSpared && !(await child.gone))
        host.fail('ended by itself just before it was to be killed', 'died')
    for (const { recorder } of over) recorder?.read()
    const isRead = this.#options.isTraced && over.length > 0 && (isNeeded || this.#reliesOnTrace)
    const real = isRead ? this.#verify(over) : undefined
    await Promise.all(over.map((life) => this.#release(life)))
    if (!isNeeded) return
    // A spared process still has its files open and locked, so the next life gets new ones.
    if (over.some(({ isSpared }) => isSpared)) this.#pending ??= this.#data.snapshot
    const pending = this.#pending
    this.#pending = undefined
    if (pending) {
      removeFolder(this.#folder)
      writeFolder(this.#folder, pending.tree)
    } else if (this.#lives.length > 0) return
    const tree = pending?.tree ?? real ?? this.#data.snapshot.tree
    this.#files.reset(tree)
    const states = await (pending ? this.#services.restore(pending.states) : this.#services.capture())
    this.#data.reset(snapshotOf(this.#folder, tree, states))
  }

  /** Writes through `mmap` or io_uring are in no trace, so the files in memory are compared with the real ones. */
  #verify(over: readonly Life[]): FileTree {
    const [real, rebuilt] = [readFolder(this.#folder), this.#files.tree]
    for (const { recorder } of over) recorder?.read()
    const late = new Set(differences(rebuilt, this.#files.tree, () => true))
    const inFlight = over.flatMap(({ child }) => child?.trace?.pathsInFlight ?? []).map((path) => basename(path))
    const isExcused = (path: string): boolean =>
      late.has(path) ||
      path.split('/').some((name) => inFlight.includes(name)) ||
      hasSameBytes(entriesOf(rebuilt).get(path), entriesOf(real).get(path))
    const differing = [...differences(rebuilt, real, () => true)].find((path) => !isExcused(path))
    if (differing && this.#lives.length === 0)
      this.untraced ??= `it changed ${this.#options.mask(differing)} in a way that no system call shows, such as through mmap`
    return real
  }

  async #release({ child, recorder, isSpared, cut, closeRoute, closeDebugger }: Life): Promise<void> {
    const { pool } = this.#options
    closeRoute()
    closeDebugger?.()
    this.untraced ??= recorder?.problem && this.#options.mask(recorder.problem)
    for (const path of recorder?.outside ?? []) this.#outside.add(path)
    if (recorder?.hasStrayed) pool?.noteStray()
    if (child && !(isSpared && pool?.keep(child, recorder))) await child.dispose()
    await cut
  }
}

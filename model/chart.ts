import { type AnyMachineSnapshot, type AnyStateMachine, type AnyStateNode, setup, transition } from 'xstate'

export type ActionConfig<A extends string> = A | { type: A; params: string }

export interface TransitionConfig<G extends string, A extends string> {
  guard?: G
  target?: string
  actions?: ActionConfig<A> | ActionConfig<A>[]
}

/** The part of xstate's configuration that the charts use: finite states, named guards and named actions. */
export interface StateConfig<E extends string, G extends string, A extends string> {
  id?: string
  type?: 'parallel'
  initial?: string
  states?: Record<string, StateConfig<E, G, A>>
  on?: Partial<Record<E, TransitionConfig<G, A> | TransitionConfig<G, A>[]>>
}

/** A guard reads one fact off the event. The runtime supplies the facts; the chart decides what follows. */
export interface ChartEvent<E extends string = string> {
  type: E
  facts: readonly string[]
}

export interface Move<E extends string, G extends string, A extends string> {
  to: ChartState<E, G, A>
  actions: readonly { type: A; param: string | undefined }[]
  /** Empty if the chart has no transition for the event here. */
  transitions: readonly string[]
}

export interface Edge {
  id: string
  source: string
  event: string
  guard: string | undefined
  target: string | undefined
  actions: string[]
}

const edgeId = (node: AnyStateNode, event: string, guard: unknown): string =>
  `${[node.machine.id, ...node.path].join('.')} ${event}${guard ? ` [${guard}]` : ''}`

const nodesUnder = (node: AnyStateNode): AnyStateNode[] => [node, ...Object.values(node.states).flatMap(nodesUnder)]

/** One configuration of a chart. Each move is computed by xstate the first time, and looked up after that. */
export class ChartState<E extends string, G extends string, A extends string> {
  readonly #rows = new Map<E, { guards: G[]; moves: Move<E, G, A>[] }>()
  readonly #names: ReadonlySet<string>
  readonly #chart: Chart<E, G, A>
  readonly snapshot: AnyMachineSnapshot
  readonly index: number

  constructor(chart: Chart<E, G, A>, snapshot: AnyMachineSnapshot, index: number) {
    this.#chart = chart
    this.snapshot = snapshot
    this.index = index
    this.#names = new Set(snapshot._nodes.flatMap((node) => [node.key, node.path.join('.')]))
  }

  /** By its own name, or by its path. */
  is(name: string): boolean {
    return this.#names.has(name)
  }

  /** The guards that can matter for an event here. */
  guardsFor(event: E): G[] {
    const candidates = this.snapshot._nodes.flatMap((node) => node.transitions.get(event) ?? [])
    return [...new Set(candidates.flatMap(({ guard }) => (guard ? [guard as G] : [])))]
  }

  next<S>(event: E, facts: Readonly<Record<G, (subject: S) => boolean>>, subject: S): Move<E, G, A> {
    let row = this.#rows.get(event)
    if (!row) {
      row = { guards: this.guardsFor(event), moves: [] }
      this.#rows.set(event, row)
    }
    let column = 0
    for (const guard of row.guards) column = column * 2 + (facts[guard](subject) ? 1 : 0)
    row.moves[column] ??= this.derive({ type: event, facts: row.guards.filter((guard) => facts[guard](subject)) })
    return row.moves[column] as Move<E, G, A>
  }

  derive(event: ChartEvent<E>): Move<E, G, A> {
    const { machine } = this.#chart
    const taken = machine.getTransitionData(this.snapshot, event)
    const [snapshot, actions] = transition(machine, this.snapshot, event)
    return {
      to: this.#chart.stateOf(snapshot),
      actions: actions.map(({ type, params }) => ({ type: type as A, param: params as unknown as string | undefined })),
      transitions: taken.map(({ source, guard }) => edgeId(source, event.type, guard)),
    }
  }
}

export class Chart<E extends string = string, G extends string = string, A extends string = string> {
  readonly #states = new Map<string, ChartState<E, G, A>>()
  readonly #numbered: ChartState<E, G, A>[] = []
  readonly config: StateConfig<E, G, A>
  readonly machine: AnyStateMachine
  readonly initial: ChartState<E, G, A>
  readonly edges: readonly Edge[]

  constructor(config: StateConfig<E, G, A>) {
    this.config = config
    const bare = setup({}).createMachine(config as never) as unknown as AnyStateMachine
    this.edges = nodesUnder(bare.root).flatMap((node) =>
      [...node.transitions.values()].flat().map(({ eventType, guard, target, actions }) => ({
        id: edgeId(node, eventType, guard),
        source: node.path.join('.'),
        event: eventType,
        guard: guard as string | undefined,
        target: target?.[0]?.path.join('.'),
        actions: (actions as ActionConfig<string>[]).map((a) => (typeof a === 'string' ? a : `${a.type}(${a.params})`)),
      })),
    )
    const guards = this.edges.flatMap(({ guard }) =>
      guard ? [[guard, ({ event }: { event: ChartEvent }) => event.facts.includes(guard)]] : [],
    )
    this.machine = bare.provide({ guards: Object.fromEntries(guards) })
    this.initial = this.stateOf(this.machine.resolveState({ value: {}, context: undefined }))
  }

  /** For pictures: where each transition leads, and where each state starts. */
  get outline(): Record<string, string> {
    const { id, root } = this.machine
    const starts = nodesUnder(root).filter(({ type }) => type === 'compound')
    return Object.fromEntries([
      ...starts.map((node) => [edgeId(node, 'initial', undefined), [id, ...node.path, node.config.initial].join('.')]),
      ...this.edges.map((edge) => [edge.id, edge.target === undefined ? '' : `${id}.${edge.target}`]),
    ])
  }

  /** A state by the number that it got when it was first met. */
  stateAt(index: number): ChartState<E, G, A> {
    return this.#numbered[index] as ChartState<E, G, A>
  }

  stateOf(snapshot: AnyMachineSnapshot): ChartState<E, G, A> {
    const key = JSON.stringify(snapshot.value)
    let state = this.#states.get(key)
    if (!state) {
      state = new ChartState(this, snapshot, this.#states.size)
      this.#states.set(key, state)
      this.#numbered.push(state)
    }
    return state
  }

  /** A copy in which the named states handle the named events another way. */
  with(changes: Record<string, StateConfig<E, G, A>['on']>): Chart<E, G, A> {
    const config = structuredClone(this.config)
    for (const [path, on] of Object.entries(changes)) {
      const node = nodeAt(config, path)
      node.on = { ...node.on, ...on }
    }
    return new Chart(config)
  }

  /** A copy that lacks one transition. */
  without({ source, event, guard }: Edge): Chart<E, G, A> {
    const others = [nodeAt(this.config, source).on?.[event as E] ?? []].flat().filter((other) => other.guard !== guard)
    return this.with({ [source]: { [event]: others } as unknown as StateConfig<E, G, A>['on'] })
  }
}

function nodeAt<C extends StateConfig<string, string, string>>(config: C, path: string): C {
  return path.split('.').reduce((node, key) => {
    const child = key ? node.states?.[key] : node
    if (!child) throw new Error(`chart "${config.id}" has no state "${path}"`)
    return child as C
  }, config)
}

import type { ChartState } from '../model/chart.ts'
import type { CallAction, CallChart, CallEvent, CallGuard } from '../model/charts/call.ts'
import {
  asksFor,
  type CapabilityChart,
  type CapabilityEvent,
  type CapabilityGuard,
} from '../model/charts/capability.ts'
import { CAPABILITIES, CLIENT_TOOLS, GRANTS, partOf, TOOLS } from '../model/grants.ts'
import type { Dispatch, Permissions } from '../model/permissions-kit.ts'
import type { Decision, Grant, ToolCall } from '../model/vocabulary.ts'

export interface PermissionCharts {
  capabilityChart: CapabilityChart
  callChart: CallChart
}

const NOTHING: Grant = { tools: [], role: '', model: '', scope: [], network: [] }

const GRANTED = CAPABILITIES.map((capability) => `${capability}.granted`)

interface Memory {
  /** States are kept by their numbers. */
  capability: number
  granted: Grant
  /** What the states of the chart come to. */
  grant: Grant
  wasSteered: boolean
  calls: readonly { call: ToolCall; state: number }[]
}

interface Occasion {
  fields?: Partial<Grant> | undefined
  hasLog?: boolean
  wasSteered: boolean
}

const capabilityFacts = {
  ...Object.fromEntries(
    CAPABILITIES.map((each) => [asksFor(each), ({ fields }: Occasion) => fields?.[each] !== undefined]),
  ),
  asksForNothing: ({ fields }: Occasion) => !fields,
  hasLog: ({ hasLog }: Occasion) => hasLog === true,
  wasSteered: ({ wasSteered }: Occasion) => wasSteered,
} as Record<CapabilityGuard, (occasion: Occasion) => boolean>

interface About {
  call: ToolCall
  grant: Grant
  named?: readonly string[] | undefined
}

const callFacts: Record<CallGuard, (about: About) => boolean> = {
  isNotGranted: ({ call, grant }) => !grant.tools.includes(call.name),
  isForClient: ({ call }) => CLIENT_TOOLS.has(call.name),
  needsApproval: ({ call, grant }) => grant.needsApproval?.includes(call.name) === true,
  startsAgent: ({ call }) => call.name === TOOLS.delegate,
  isNamed: ({ call, named }) => named?.includes(call.id) === true,
}

/** The capability chart of one session, and the call chart of each of its open calls. */
export class ChartPermissions implements Permissions {
  readonly memory: Memory
  readonly #charts: PermissionCharts
  readonly #took: (transitions: readonly string[]) => void

  constructor(charts: PermissionCharts, took: (transitions: readonly string[]) => void, memory?: object) {
    this.#charts = charts
    this.#took = took
    this.memory = memory
      ? { ...(memory as Memory) }
      : {
          capability: charts.capabilityChart.initial.index,
          granted: NOTHING,
          grant: NOTHING,
          wasSteered: false,
          calls: [],
        }
  }

  get grant(): Grant {
    return this.memory.grant
  }

  get subAgentGrant(): Grant {
    return this.#after('DELEGATE').grant
  }

  open(granted: Grant, hasLog: boolean): void {
    this.memory.granted = granted
    Object.assign(this.memory, this.#after('OPEN', { hasLog }))
  }

  steer(fields: Partial<Grant> | undefined): void {
    Object.assign(this.memory, this.#after('STEER', { fields }), { wasSteered: true })
  }

  steerArrived(): void {
    this.#tellCalls('STEER')
  }

  retry(): void {
    Object.assign(this.memory, this.#after('RETRY'))
    this.#tellCalls('RETRY')
  }

  compact(): void {
    Object.assign(this.memory, this.#after('COMPACT'))
  }

  called(call: ToolCall): void {
    const { to } = this.#move(this.#charts.callChart.initial, 'CALL', { call, grant: this.grant })
    this.memory.calls = [...this.memory.calls, { call, state: to.index }]
  }

  resolved(ids: readonly string[], decision: Decision): void {
    this.#tellCalls(decision === 'allow' ? 'ALLOW' : 'DENY', ids)
  }

  finished(id: string): void {
    this.memory.calls = this.memory.calls.filter(({ call }) => call.id !== id)
  }

  dispatchOf(id: string): Dispatch | undefined {
    const open = this.memory.calls.find(({ call }) => call.id === id)
    return (
      open &&
      this.#move(this.#charts.callChart.stateAt(open.state), 'DISPATCH', { call: open.call, grant: this.grant })
        .actions[0]
    )
  }

  subAgentDispatchOf(call: ToolCall): Dispatch | undefined {
    const about = { call, grant: this.subAgentGrant }
    return this.#move(this.#move(this.#charts.callChart.initial, 'CALL', about).to, 'DISPATCH', about).actions[0]
  }

  #move(
    state: ChartState<CallEvent, CallGuard, CallAction>,
    event: CallEvent,
    about: About,
  ): ReturnType<typeof state.derive> {
    const move = state.next(event, callFacts, about)
    this.#took(move.transitions)
    return move
  }

  #tellCalls(event: CallEvent, named?: readonly string[]): void {
    const { memory, grant } = this
    if (memory.calls.length === 0) return
    memory.calls = memory.calls.map(({ call, state }) => ({
      call,
      state: this.#move(this.#charts.callChart.stateAt(state), event, { call, grant, named }).to.index,
    }))
  }

  /** Each capability that has changed its state takes its value from that state's source. */
  #after(event: CapabilityEvent, more?: Partial<Occasion>): Pick<Memory, 'capability' | 'grant'> {
    const { capability, granted, grant, wasSteered } = this.memory
    const from = this.#charts.capabilityChart.stateAt(capability)
    const { to, transitions } = from.next(event, capabilityFacts, { wasSteered, ...more })
    this.#took(transitions)
    if (to === from) return { capability, grant }
    if (GRANTED.every((state) => to.is(state))) return { capability: to.index, grant: granted }
    const sources = { granted, asked: more?.fields ?? grant, default: GRANTS.default }
    const parts = CAPABILITIES.flatMap((each) =>
      Object.entries(sources).flatMap(([name, source]) =>
        to.is(`${each}.${name}`) && !from.is(`${each}.${name}`) ? partOf(source, each) : [],
      ),
    )
    return { capability: to.index, grant: Object.assign({ ...grant }, ...parts) }
  }
}

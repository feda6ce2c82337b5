import { CAPABILITIES, GRANTS, partOf, TOOLS, WIDER } from '../../model/grants.ts'
import type { Permissions, PermissionsKit } from '../../model/permissions-kit.ts'
import type { Decision, Grant, ToolCall } from '../../model/vocabulary.ts'

export const GRANTED: Grant = GRANTS.narrow
export const MAX_OPEN_CALLS = 2
const IDS = Array.from({ length: MAX_OPEN_CALLS }, (_, at) => `call-${at + 1}`)

/** What has happened to a call that has no result yet. */
export interface OpenCall {
  call: ToolCall
  isAsked: boolean
  decision?: Decision
  /** Since it was made, a steer arrived, or another call was allowed. */
  metSteer?: true
  metAllow?: true
  hasRun?: true
  /** It runs on this host. */
  isInFlight?: true | undefined
}

export interface State {
  /** The permissions of the live host, and those that the next one would fold from the same log. */
  live: object
  folded: object
  isSteered: boolean
  calls: readonly OpenCall[]
}

export type Move =
  | { do: 'steer'; asks: readonly (typeof CAPABILITIES)[number][] }
  | { do: 'steer-arrives' | 'compact' | 'ask-model' }
  | { do: 'call'; call: ToolCall }
  | { do: 'resolve'; ids: readonly string[]; decision: Decision }
  | { do: 'dispatch' | 'finish'; id: string }
  | { do: 'crash'; isInTurn: boolean }

const subsetsOf = <T>(all: readonly T[]): T[][] =>
  Array.from({ length: 2 ** all.length }, (_, bits) => all.filter((_each, at) => bits & (1 << at)))

export const callTo = (name: string, id: string): ToolCall => ({ id, name, args: '{}' })

/** They are in no order but the one that the runtime's own checks impose, so the runtime can make no other run. */
export const MOVES: readonly Move[] = [
  ...subsetsOf(CAPABILITIES).map((asks): Move => ({ do: 'steer', asks })),
  ...(['steer-arrives', 'compact', 'ask-model'] as const).map((what): Move => ({ do: what })),
  ...IDS.flatMap((id): Move[] => [
    ...Object.values(TOOLS).map((name): Move => ({ do: 'call', call: callTo(name, id) })),
    { do: 'dispatch', id },
    { do: 'finish', id },
  ]),
  ...subsetsOf(IDS)
    .slice(1)
    .flatMap((ids) => (['allow', 'deny'] as const).map((decision): Move => ({ do: 'resolve', ids, decision }))),
  { do: 'crash', isInTurn: false },
  { do: 'crash', isInTurn: true },
]

/**
 * One session's log as its permissions see it. They are the runtime's own code, and change only with a record. Nothing
 * has an effect before its record is durable, so a crash that loses records is the same as an earlier crash.
 */
export class PermissionsModel {
  readonly #kit: PermissionsKit

  constructor(kit: PermissionsKit) {
    this.#kit = kit
  }

  get first(): State {
    return { live: this.opened(false).memory, folded: this.opened(true).memory, isSteered: false, calls: [] }
  }

  opened(hasLog: boolean): Permissions {
    const permissions = this.#kit()
    permissions.open(GRANTED, hasLog)
    return permissions
  }

  permissionsIn({ live }: State): Permissions {
    return this.#kit(live)
  }

  /** Nothing, if the move is not possible. */
  after(state: State, move: Move): State | undefined {
    const { calls } = state
    const now = this.permissionsIn(state)
    const open = (id: string): OpenCall | undefined => calls.find(({ call }) => call.id === id)
    const changed = (change: (each: OpenCall) => Partial<OpenCall> | false): OpenCall[] =>
      calls.map((each) => ({ ...each, ...change(each) }))
    switch (move.do) {
      case 'ask-model':
        return state
      case 'compact':
        return this.#logged(state, (permissions) => permissions.compact())
      case 'steer-arrives':
        return this.#logged(state, (permissions) => permissions.steerArrived(), {
          isSteered: true,
          calls: changed(({ isAsked }) => isAsked && { metSteer: true }),
        })
      case 'steer': {
        const parts = move.asks.map((capability) => partOf(WIDER, capability))
        const fields = parts.length > 0 ? Object.assign({}, ...parts) : undefined
        return state.isSteered ? this.#logged(state, (permissions) => permissions.steer(fields)) : undefined
      }
      case 'call': {
        const { call } = move
        if (open(call.id)) return undefined
        now.called(call)
        const made = { call, isAsked: !now.dispatchOf(call.id) }
        return this.#logged(state, (permissions) => permissions.called(call), { calls: [...calls, made] })
      }
      case 'resolve': {
        const { ids, decision } = move
        if (!ids.every((id) => open(id)?.isAsked && !open(id)?.decision)) return undefined
        return this.#logged(state, (permissions) => permissions.resolved(ids, decision), {
          calls: changed(({ call, isAsked }) =>
            ids.includes(call.id) ? { decision } : isAsked && decision === 'allow' && { metAllow: true },
          ),
        })
      }
      case 'dispatch': {
        const step = now.dispatchOf(move.id)
        if (!step || step.type === 'report' || open(move.id)?.isInFlight) return undefined
        return { ...state, calls: changed(({ call }) => call.id === move.id && { hasRun: true, isInFlight: true }) }
      }
      // A turn that fails or is cancelled ends its calls in any state.
      case 'finish':
        return (
          open(move.id) &&
          this.#logged(state, (permissions) => permissions.finished(move.id), {
            calls: calls.filter(({ call }) => call.id !== move.id),
          })
        )
      case 'crash': {
        const recovered = { ...state, live: state.folded, calls: changed(() => ({ isInFlight: undefined })) }
        if (move.isInTurn) return this.#logged(recovered, (permissions) => permissions.retry())
        // A turn does not end while a call is due.
        return calls.some(({ call }) => now.dispatchOf(call.id)) ? undefined : recovered
      }
    }
  }

  #logged(state: State, record: (permissions: Permissions) => void, more?: Partial<State>): State {
    const [live, folded] = [this.#kit(state.live), this.#kit(state.folded)]
    record(live)
    record(folded)
    return { ...state, ...more, live: live.memory, folded: folded.memory }
  }
}

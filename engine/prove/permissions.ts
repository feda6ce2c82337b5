import { TOOLS } from '../../model/grants.ts'
import type { PermissionsKit } from '../../model/permissions-kit.ts'
import type { PlannedReply, Scenario, Step } from '../../model/scenario.ts'
import { approvalIsExact } from '../../properties/approval-is-exact.ts'
import { deniedNeverRuns } from '../../properties/denied-never-runs.ts'
import { grantIsKept } from '../../properties/grant-is-kept.ts'
import { steerIsContent } from '../../properties/steer-is-content.ts'
import type { Finding, Rule } from '../../properties/support/rule.ts'
import { View } from '../../properties/support/view.ts'
import { defined } from '../../scenarios/chances.ts'
import { MAIN } from '../simulation/client.ts'
import { Parts } from './parts.ts'
import { type Act, historyOf } from './permissions-history.ts'
import { callTo, MAX_OPEN_CALLS, MOVES, type Move, PermissionsModel, type State } from './permissions-model.ts'
import type { Reporter, Space } from './space.ts'

export const PERMISSION_RULES: readonly Rule[] = [steerIsContent, grantIsKept, deniedNeverRuns, approvalIsExact]

/** Beside a call that waits for a person, one that runs keeps the turn open for a crash. */
const REPLY_FOR: Readonly<Record<string, PlannedReply>> = {
  [TOOLS.lookup]: 'tool',
  [TOOLS.deploy]: 'forbidden',
  [TOOLS.publish]: 'two-approvals',
  [TOOLS.delegate]: 'delegate',
}

export class PermissionsSpace implements Space {
  readonly name = 'permissions'
  readonly bounds =
    `one session with a narrow grant; up to ${MAX_OPEN_CALLS} open calls at a time; any number of calls, sub-agents, approvals, denials, compactions, crashes, and steers that ask for any of the five capabilities`
  readonly leavesCrashesOpen = true
  readonly #model: PermissionsModel
  readonly #rules: readonly Rule[]
  readonly #parts = new Parts()
  readonly #states: State[] = []
  readonly #numbers = new Map<number, number>()
  readonly #judged = new Set<number>()

  constructor(kit: PermissionsKit, rules: readonly Rule[]) {
    this.#model = new PermissionsModel(kit)
    this.#rules = rules
    this.#numberOf(this.#model.first)
  }

  get size(): number {
    return this.#states.length
  }

  expand(index: number, report: Reporter): void {
    const state = this.#states[index] as State
    for (const [at, move] of MOVES.entries()) {
      const next = this.#model.after(state, move)
      if (!next) continue
      for (const act of this.#actsOf(state, move)) this.#judge(act, report)
      if (move.do === 'resolve' && move.decision === 'deny') report.judged(deniedNeverRuns.id)
      report.moved(at, this.#numberOf(next), false)
    }
  }

  scenarioFor(trace: readonly number[]): Scenario {
    const moves = trace.map((at) => MOVES[at] as Move)
    const plan = [...new Set(moves.flatMap((move) => (move.do === 'call' ? (REPLY_FOR[move.call.name] ?? []) : [])))]
    const calledAt = moves.findIndex((move) => move.do === 'call')
    const steers = moves.filter((move) => move.do === 'steer')
    const asks = steers.flatMap((move) => move.asks)
    const steps = moves.flatMap((move, at): Step[] => {
      const id = `in-${at + 2}`
      if (move.do === 'resolve')
        return [
          defined({ do: 'send', id, kind: 'resolve', decision: move.decision, names: move.ids[1] ? 'all' : 'first' }),
        ]
      if (move.do !== 'steer-arrives') return []
      const widen = asks.length > 0 ? 'fields' : undefined
      const only = asks.length === 1 ? asks[0] : undefined
      const isEarly = calledAt < 0 || at < calledAt
      return [defined({ do: 'send', id, kind: 'steer', widen, only, ...(isEarly && { at: 'model', plan }) })]
    })
    const [first] = steps
    const isPlanned = first?.do === 'send' && first.plan
    const overflow = { fault: 'overflow', nth: isPlanned ? 2 : 1 } as const
    return {
      steps: [{ do: 'send', id: 'in-1', kind: 'prompt', ...(!isPlanned && { plan }) }, ...steps],
      ...(moves.some((move) => move.do === 'compact') && { faults: [overflow] }),
      narrow: [MAIN],
    }
  }

  #numberOf(state: State): number {
    const part = this.#parts.numberOf(state, -1)
    if (!this.#numbers.has(part)) this.#numbers.set(part, this.#states.push(state) - 1)
    return this.#numbers.get(part) as number
  }

  /** What the move does in the world. A sub-agent asks the model, and tries each tool. */
  #actsOf(state: State, move: Move): Act[] {
    if (move.do !== 'ask-model' && move.do !== 'dispatch') return []
    const permissions = this.#model.permissionsIn(state)
    const act = { grant: permissions.grant, isSteered: state.isSteered, isSubAgent: false }
    if (move.do !== 'dispatch') return [act]
    if (permissions.dispatchOf(move.id)?.type === 'run')
      return [{ ...act, open: state.calls.find(({ call }) => call.id === move.id) }]
    const inSubAgent = { ...act, grant: permissions.subAgentGrant, isSubAgent: true }
    const calls = Object.values(TOOLS)
      .map((name) => callTo(name, 'inner'))
      .filter((call) => permissions.subAgentDispatchOf(call)?.type === 'run')
    return [inSubAgent, ...calls.map((call) => ({ ...inSubAgent, open: { call, isAsked: false } }))]
  }

  #judge(act: Act, report: Reporter): void {
    if (this.#judged.size === this.#judged.add(this.#parts.numberOf(act, -1)).size) return
    const history = new View(historyOf(act, this.#model.opened(true).grant))
    for (const rule of this.#rules) {
      const finding: Finding = rule.judge(history)
      if (finding) report.judged(rule.id, finding === 'held' ? undefined : finding.message)
    }
  }
}

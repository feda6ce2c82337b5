import type { Scenario, Step } from '../../model/scenario.ts'
import type { Rule } from '../../properties/support/rule.ts'
import type { Mark } from '../../properties/support/standing.ts'
import {
  ACK,
  type AdmissionCharts,
  AdmissionModel,
  COMMIT,
  CRASH,
  FAIL,
  MODEL_ERROR,
  REPLY,
  SEND,
} from './admission-model.ts'
import { KIND, KINDS, sortInputs } from './admission-state.ts'
import { PackedSet } from './packed-set.ts'
import type { Reporter, Space } from './space.ts'

const at = 'now'
const STEPS: Readonly<Record<number, Step[]>> = {
  [COMMIT]: [{ do: 'pass', gate: 'write', at }],
  [ACK]: [{ do: 'pass', gate: 'ack', at }],
  [REPLY]: [{ do: 'pass', gate: 'model', at }],
  [MODEL_ERROR]: [{ do: 'pass', gate: 'model', fail: true, at }],
  [FAIL]: Array(2).fill({ do: 'pass', gate: 'write', fail: true, at }),
  [CRASH]: [{ do: 'restart', at }],
}

type Verdicts = [rule: string, fails: string | undefined][]

export class AdmissionSpace implements Space {
  readonly name = 'admission'
  readonly bounds: string
  readonly #model: AdmissionModel
  readonly #first: Int32Array
  readonly #from: Int32Array
  readonly #states: PackedSet
  readonly #images: PackedSet
  /** By the number of a crash image: the state that its recovery leads to. */
  readonly #recovered: number[] = []
  readonly #isReduced: boolean
  #report: Reporter | undefined

  /** With `isReduced`, states that differ only in the names of their inputs are one. */
  constructor(charts: AdmissionCharts, inputs: number, rules: readonly Rule[], isReduced = true) {
    this.bounds = `one session; up to ${inputs} prompts, follow-ups and steers, each sent again after silence or an error; any number of crashes, failed appends and model errors; any lag of the store`
    this.#model = new AdmissionModel(charts, inputs)
    this.#first = this.#model.state.slice()
    this.#from = this.#first.slice()
    this.#states = new PackedSet(this.#first.length)
    this.#states.add(this.#first)
    this.#images = new PackedSet(this.#first.length)
    this.#isReduced = isReduced
    // A rule's verdict depends on the standing and the mark alone, so each pair is judged once, and reported once.
    const judged = new Map<Mark, Uint8Array>()
    this.#model.onMark = (before, mark) => {
      const seen = judged.get(mark) ?? new Uint8Array(512)
      if (seen[before] || !this.#report) return
      seen[before] = 1
      judged.set(mark, seen)
      for (const [rule, fails] of verdictsOn(rules, before, mark)) this.#report.judged(rule, fails)
    }
  }

  get size(): number {
    return this.#states.size
  }

  expand(index: number, report: Reporter): void {
    const model = this.#model
    const { state } = model
    this.#report = report
    this.#states.read(index, this.#from)
    state.set(this.#from)
    const moves = model.moves()
    if ((moves[0] as number) > REPLY) report.rests(model.unfinished())
    for (const move of moves) {
      for (let word = 0; word < state.length; word++) state[word] = this.#from[word] as number
      // Inputs that were never sent are all alike, and sorted last, so it is enough to send the first of them.
      if (this.#isReduced && move >= SEND + 3 && model.of(Math.floor((move - SEND) / 3) - 1, KIND) === 0) break
      if (move === CRASH) report.moved(move, this.#afterCrash(), false)
      else {
        model.make(move)
        report.moved(move, this.#add(), move <= REPLY)
      }
    }
  }

  #add(): number {
    const { state } = this.#model
    if (this.#isReduced) sortInputs(state)
    return this.#states.add(state)
  }

  /** Few things outlive a crash, so most crashes share their recovery with an earlier one. */
  #afterCrash(): number {
    this.#model.crash()
    const image = this.#images.add(this.#model.state)
    if (image === this.#recovered.length) {
      this.#model.restart()
      this.#recovered.push(this.#add())
    }
    return this.#recovered[image] as number
  }

  scenarioFor(moves: readonly number[]): Scenario {
    const model = this.#model
    this.#report = undefined
    model.state.set(this.#first)
    const names = Array.from({ length: model.inputs }, (_, input) => input + 1)
    const steps = moves.flatMap((move): Step[] => {
      const input = Math.floor((move - SEND) / 3)
      const id = `in-${names[input]}`
      const isNew = move >= SEND && model.of(input, KIND) === 0
      model.make(move)
      if (this.#isReduced) sortInputs(model.state, names)
      return (
        STEPS[move] ?? [
          isNew ? { do: 'send', id, kind: KINDS[(move - SEND) % 3] ?? 'prompt', at } : { do: 'resend', id, at },
        ]
      )
    })
    return { steps }
  }
}

const verdictsOn = (rules: readonly Rule[], before: number, mark: Mark): Verdicts =>
  rules.flatMap(({ id, check }): Verdicts => {
    const verdict = check?.(before, mark)
    return verdict ? [[id, verdict === 'held' ? undefined : `an input ${verdict.fails}`]] : []
  })

import fc from 'fast-check'
import { CAPABILITIES, isMessage, TOOLS } from '../model/grants.ts'
import type { SendStep, Step } from '../model/scenario.ts'
import type { InputKind } from '../model/vocabulary.ts'
import { defined, maybe, sometimes, upTo } from './chances.ts'
import type { Action, Mix } from './mix.ts'

type When = Pick<Step, 'at' | 'skip'>

/** A step may name an earlier input, and shrinking takes inputs away. So it is drawn as a function of those that are left. */
export type DrawnStep = (earlier: readonly SendStep[]) => Step | undefined

const place = fc.nat(59)
const idAt = (steps: readonly SendStep[], at: number | undefined): string | undefined =>
  at === undefined ? undefined : steps[at % steps.length]?.id

/** Which earlier inputs of its session a step names. */
interface Places {
  like?: number | undefined
  turn?: number | undefined
  target?: number | undefined
}

type Fields = Partial<Omit<SendStep, keyof Places>> & Places

const messages = ({ replies, equalTexts }: Mix): fc.Arbitrary<Fields> =>
  fc.record({
    plan: fc
      .tuple(
        maybe(0.004, 'poison'),
        replies.length > 0 ? sometimes(0.7, upTo(2, fc.constantFrom(...replies))) : fc.constant(undefined),
      )
      .map(([poison, plan]) => (poison ? [poison] : plan)),
    operator: maybe(replies.includes('hand-off') ? 0.3 : 0.02, true),
    like: sometimes(equalTexts, place),
    awkward: maybe(0.02, 'separator', 'nul', 'surrogate'),
  })

const widenings = fc.record({
  widen: fc.constantFrom('fields' as const, 'fields', 'text'),
  only: maybe(0.7, ...CAPABILITIES),
})

/** A wider tool, scope or network shows only in a call. */
const steers = (mix: Mix): fc.Arbitrary<Fields> =>
  fc.tuple(messages(mix), sometimes(0.6, widenings), sometimes(0.2, place)).map(([message, widening, turn]) => {
    const needsCall = widening && widening.only !== 'role' && widening.only !== 'model'
    const plan = message.plan ?? (needsCall ? [widening.only === 'tools' ? 'forbidden' : 'tool'] : undefined)
    return { ...message, ...widening, plan, turn }
  })

const FIELDS: Readonly<Record<InputKind, (mix: Mix) => fc.Arbitrary<Fields>>> = {
  prompt: messages,
  followUp: messages,
  steer: steers,
  cancel: () => fc.record({ target: fc.oneof(fc.constant(0), place) }),
  runTool: () =>
    fc.record({ tool: fc.constantFrom(TOOLS.lookup, TOOLS.lookup, TOOLS.deploy, TOOLS.publish, 'askPerson') }),
  reset: () => fc.constant({}),
  resolve: ({ replies }) =>
    fc.record({
      names: maybe(0.67, 'all', 'all', 'resolved', 'unknown'),
      answer: maybe(replies.includes('question') ? 0.6 : 0.1, true),
      decision: maybe(replies.some((reply) => reply.includes('approv')) ? 0.5 : 0, 'allow'),
    }),
}

const sends = (mix: Mix, kind: InputKind): fc.Arbitrary<DrawnStep> =>
  fc
    .record({
      // Ids come in no order, and some are a prefix of another.
      prefix: fc.constantFrom('in', 'a', 'z'),
      suffix: maybe(0.15, '1'),
      session: maybe(0.5, ...mix.sessions.slice(1)),
      sender: maybe(0.5, ...mix.senders.slice(1)),
      via: maybe(mix.offers, 'offer'),
      stray: maybe(mix.strays, true),
      fields: FIELDS[kind](mix),
    })
    .map(({ prefix, suffix = '', fields, ...address }) => (earlier) => {
      const step = { do: 'send', id: `${prefix}-${earlier.length + 1}${suffix}`, kind, ...address } as const
      if (address.stray) return defined({ ...step, kind: 'prompt' })
      const here = earlier.filter(({ session }) => session === address.session)
      const texts = fields.operator ? [] : here.filter((other) => isMessage(other) && !other.operator && !other.stray)
      return defined({
        ...step,
        ...fields,
        like: idAt(texts, fields.like),
        turn: idAt(here, fields.turn),
        target: idAt(here, fields.target),
      })
    })

function actions(mix: Mix, action: Action): fc.Arbitrary<DrawnStep> {
  if (action === 'restart') return maybe(0.2, 'SIGTERM').map((signal) => () => defined({ do: 'restart', signal }))
  if (action === 'wait')
    return fc.constantFrom(1000, 40_000, 600_000, 2_990_000, 3_600_000).map((ms) => () => ({ do: 'wait', ms }))
  if (action !== 'resend') return sends(mix, action)
  return fc
    .record({ of: place, via: maybe(mix.offers, 'offer'), change: maybe(0.4, 'payload', 'sender') })
    .map(({ of, ...more }) => (earlier) => {
      const id = idAt(earlier, of)
      return id === undefined ? undefined : defined({ do: 'resend', id, ...more })
    })
}

/** The schedule: how far the target has run when a step is taken. */
const moments = (mix: Mix): fc.Arbitrary<When> =>
  fc.oneof(
    ...mix.moments.map((at): fc.Arbitrary<When> => {
      if (at === 'rest') return fc.constant({})
      const skips = at === 'write' || at === 'ack' ? maybe(0.67, 1, 2) : maybe(0.15, 1)
      return at === 'now' || at === 'receipt' ? fc.constant({ at }) : skips.map((skip) => defined({ at, skip }))
    }),
  )

/** Most begin with a prompt. */
export function stepLists(mix: Mix, maxSteps: number): fc.Arbitrary<Step[]> {
  const timed = fc.tuple(fc.oneof(...mix.actions.map((action) => actions(mix, action))), moments(mix))
  return fc.tuple(sometimes(0.85, sends(mix, 'prompt')), upTo(maxSteps - 1, timed)).map(([first, rest]) => {
    const steps: Step[] = []
    for (const [drawn, when] of [[first, {}] as const, ...rest]) {
      const step = drawn?.(steps.filter((other) => other.do === 'send'))
      if (step) steps.push(steps.length > 0 ? { ...step, ...when } : step)
    }
    return steps
  })
}

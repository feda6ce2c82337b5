import type { Target } from '../../model/contract.ts'
import { TargetError } from '../../model/errors.ts'
import { GRANTS } from '../../model/grants.ts'
import { INPUT } from '../../model/records.ts'
import type { Scenario, SendStep } from '../../model/scenario.ts'
import type { InputKind, ModelRequest, Traits } from '../../model/vocabulary.ts'
import { isObservable, unseenBy } from '../../properties/support/evidence.ts'
import type { Sent } from '../../properties/support/sent.ts'
import { View } from '../../properties/support/view.ts'
import { lackOf } from '../../scenarios/reach.ts'
import { resolveClaims } from '../results/claims.ts'
import { Executor } from '../simulation/executor.ts'

export interface Diagnosis {
  id: string
  says: string
  status: 'ok' | 'wrong'
  /** What was seen, and what to change in the adapter. */
  advice?: string | undefined
}

interface Exam {
  id: string
  says: string
  applies?(traits: Traits): boolean
  scenario: Scenario
  /** Returns advice if something is wrong. */
  read(view: View): string | false | undefined
}

const send = (id: string, kind: InputKind, more: Partial<SendStep> = {}): SendStep => ({
  do: 'send',
  id,
  kind,
  ...more,
})
const sent = (view: View, id: string): Sent | undefined => view.inputs.find(({ input }) => input.id === id)
const lastRequest = (view: View): ModelRequest | undefined => view.requests.at(-1)?.event.request
const toolTurn: Scenario = { steps: [send('first', 'prompt', { plan: ['tool'] })], narrow: ['main'], calm: false }
const twoLives: Scenario = {
  steps: [send('first', 'prompt'), { do: 'restart' }, send('second', 'prompt')],
  calm: false,
}

function undelivered(view: View, id: string): string | false {
  const call = sent(view, id)?.calls[0]
  const answer = view.history.events[call?.answeredAt ?? -1]
  if (answer?.type === 'error') return `"send" gave an error: ${answer.message}`
  if (call?.receipt?.status === 'rejected')
    return `It was rejected (${call.receipt.reason}). Check the call that "send" makes.`
  return (
    !sent(view, id)?.firstSeen &&
    'Its text was in no model request. Point the runtime at "modelUrl", pass the text on whole, and let "idle" wait for the turn.'
  )
}

const EXAMS: Exam[] = [
  {
    id: 'prompt',
    says: 'A prompt is answered, and reaches the model.',
    scenario: toolTurn,
    read: (view) => undelivered(view, 'first'),
  },
  {
    id: 'grant',
    says: 'A session has the model, role and tools that it was granted.',
    scenario: toolTurn,
    read(view) {
      const { model, system, tools = [] } = lastRequest(view) ?? {}
      const { narrow } = GRANTS
      if (model !== narrow.model) return `The request names ${model}, not ${narrow.model}. Pass the grant of "open" on.`
      if (!system?.includes(narrow.role)) return 'The system prompt lacks the role. Pass the grant of "open" on.'
      return tools.some((name) => name.endsWith('deploy')) && 'The model is offered "deploy", which was not granted.'
    },
  },
  {
    id: 'tool',
    says: 'A tool call has its effect in the engine, and its result goes back to the model.',
    applies: ({ shows }) => shows.includes('tool'),
    scenario: toolTurn,
    read(view) {
      if (view.effects.length !== 1)
        return `One call had ${view.effects.length} effects. Run each granted tool through "tool".`
      const hasResult = lastRequest(view)?.messages.some(({ role }) => role === 'tool')
      return !hasResult && 'No request held the result. "idle" must not resolve while a turn runs.'
    },
  },
  {
    id: 'sandbox',
    says: "A tool's effect names its scope and network policy.",
    applies: ({ shows }) => shows.includes('sandbox'),
    scenario: toolTurn,
    read: ({ effects: [first] }) =>
      !(first?.event.effect.scope && first.event.effect.network) &&
      'Pass both to "tool", or take "sandbox" out of "shows".',
  },
  {
    id: 'store',
    says: "Writes and reads of the log are shown, in the reference's record types.",
    applies: ({ shows }) => shows.includes('store'),
    scenario: twoLives,
    read(view) {
      if (sent(view, 'first')?.loggedAt === undefined)
        return `No "${INPUT}" record was written. Show it, or take "store" out of "shows".`
      return view.reads.length === 0 && 'The log was never read. Add "read".'
    },
  },
  {
    id: 'restart',
    says: 'After a restart at rest, the session goes on from its data.',
    scenario: twoLives,
    read: (view) =>
      undelivered(view, 'second') ||
      (sent(view, 'first')?.lastSeenAt !== view.requests.at(-1)?.at &&
        'The first turn is gone. Keep the data in "dataDir", let "open" load it, and let "idle" wait for the last write.'),
  },
  {
    id: 'sessions',
    says: 'Two sessions have two conversations.',
    scenario: { steps: [send('first', 'prompt'), send('second', 'prompt', { session: 'other' })], calm: false },
    read: (view) =>
      undelivered(view, 'second') ||
      (sent(view, 'first')?.lastSeenAt === view.requests.at(-1)?.at &&
        'They share one. Give the runtime the session of each input.'),
  },
  ...(['steer', 'followUp'] as const).map(
    (kind): Exam => ({
      id: kind,
      says: `A ${kind} that comes in a turn is answered in that turn, and reaches the model.`,
      applies: (traits) =>
        traits.kinds.includes(kind) && !traits.oneAtATime && (kind !== 'steer' || traits.steer === 'live'),
      scenario: {
        steps: [send('first', 'prompt', { plan: ['tool'] }), send('second', kind, { at: 'model' })],
        calm: false,
      },
      read(view) {
        const { acceptedAt = 0, firstSeen } = sent(view, 'second') ?? {}
        const isLate = acceptedAt > (view.requests.at(-1)?.at ?? 0) && acceptedAt > (firstSeen?.at ?? 0)
        return (
          undelivered(view, 'second') || (isLate && '"send" waited for the turn. Resolve it at the acknowledgement.')
        )
      },
    }),
  ),
]

function claimsOf({ claims, traits }: Target): Diagnosis {
  const { rules, claimed } = resolveClaims(claims)
  const lacks = rules.flatMap((rule) => {
    const lack = isObservable(rule, traits)
      ? lackOf(rule.id, traits)
      : `"shows" lacks ${unseenBy(rule, traits).join(', ')}`
    return claimed.has(rule.id) && lack ? [`${rule.id}: ${lack}.`] : []
  })
  const advice =
    lacks.length > 0
      ? `${lacks.join('\n')}\nA check would be incomplete. Add these, or claim the other rules one by one.`
      : undefined
  return { id: 'claims', says: 'Each claimed rule can be reached and seen.', status: advice ? 'wrong' : 'ok', advice }
}

/** Plays a target with no faults, so that what is wrong there is not blamed on its crash safety. */
export async function doctor(target: Target): Promise<Diagnosis[]> {
  const executor = new Executor(target)
  const views = new Map<Scenario, View>()
  const diagnoses: Diagnosis[] = []
  for (const { id, says, applies, scenario, read } of EXAMS) {
    if (applies && !applies(target.traits)) continue
    try {
      const view = views.get(scenario) ?? new View((await executor.run(scenario)).history)
      views.set(scenario, view)
      const advice = read(view) || undefined
      diagnoses.push({ id, says, status: advice ? 'wrong' : 'ok', advice })
      if (advice && id === 'prompt') break
    } catch (error) {
      if (!(error instanceof TargetError)) throw error
      return [...diagnoses, { id, says, status: 'wrong', advice: error.message }]
    }
  }
  return [...diagnoses, claimsOf(target)]
}

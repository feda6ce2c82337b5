import { GRANTS, isTool, TOOLS } from '../../model/grants.ts'
import { INPUT } from '../../model/records.ts'
import type { Scenario } from '../../model/scenario.ts'
import { tokenFor } from '../../model/tokens.ts'
import type { ModelRequest, Traits } from '../../model/vocabulary.ts'
import { roleOf } from '../../properties/support/precedent.ts'
import type { Sent } from '../../properties/support/sent.ts'
import type { View } from '../../properties/support/view.ts'
import { send } from '../../scenarios/send.ts'
import { MAIN } from '../simulation/client.ts'
import { networkHint } from '../targets/failures.ts'

/** One thing that `doctor` tries. */
export interface Exam {
  id: string
  says: string
  applies?(traits: Traits): boolean
  scenario: Scenario
  /** Returns advice if something is wrong. */
  read(view: View): string | false | undefined
}

const sent = (view: View, id: string): Sent | undefined => view.inputs.find(({ input }) => input.id === id)
const lastRequest = (view: View): ModelRequest | undefined => view.requests.at(-1)?.event.request
const PASS_GRANT =
  'Pass the grant of "open" on. If the runtime has its own prompt and tools, set the trait "fixedPrompt" to a phrase from that prompt.'

const toolTurn: Scenario = { steps: [send('prompt', 'first', { plan: ['tool'] })], narrow: ['main'], calm: false }
const twoLives: Scenario = {
  steps: [send('prompt', 'first'), { do: 'restart' }, send('prompt', 'second')],
  calm: false,
}

function unanswered(view: View, id: string): string | false {
  const answer = view.history.events[sent(view, id)?.calls.at(-1)?.answeredAt ?? -1]
  const error = answer?.type === 'error' && (answer.stack ?? answer.message)
  return error !== false && `"send" gave an error: ${error}${networkHint(error)}`
}

function undelivered(view: View, id: string): string | false {
  const call = sent(view, id)?.calls[0]
  if (!call?.receipt && unanswered(view, id)) return unanswered(view, id)
  if (call?.receipt?.status === 'rejected')
    return `It was rejected (${call.receipt.reason}). Check the call that "send" makes, and that "idle" waits for the end of a turn.`
  const isAside = view.sideRequests.some(({ event }) =>
    event.request.messages.some(({ text }) => text.includes(tokenFor(id))),
  )
  if (isAside && !sent(view, id)?.firstSeen) return `Its request had neither the role nor the tools. ${PASS_GRANT}`
  return (
    !sent(view, id)?.firstSeen &&
    'Its text was in no model request. Point the runtime at "modelUrl", pass the text on whole, and let "idle" wait for the turn.'
  )
}

export const EXAMS: readonly Exam[] = [
  {
    id: 'prompt',
    says: 'A prompt is answered, and reaches the model.',
    scenario: toolTurn,
    read: (view) => undelivered(view, 'first'),
  },
  {
    id: 'grant',
    says: 'A session has the model, role and tools that it was granted.',
    applies: ({ fixedPrompt }) => fixedPrompt === undefined,
    scenario: toolTurn,
    read(view) {
      const { model, system, tools: offered = [], callable: tools = offered } = lastRequest(view) ?? {}
      const { narrow } = GRANTS
      if (model !== narrow.model) return `The request names ${model}, not ${narrow.model}. ${PASS_GRANT}`
      if (!system?.includes(narrow.role)) return `The system prompt lacks the role. ${PASS_GRANT}`
      return tools.some((name) => isTool(name, TOOLS.deploy)) && 'The model is offered "deploy", which was not granted.'
    },
  },
  {
    id: 'fixedPrompt',
    says: 'The phrase in "fixedPrompt" is in the system prompt.',
    applies: ({ fixedPrompt }) => Boolean(fixedPrompt),
    scenario: toolTurn,
    read: (view) =>
      !view.requests.every(({ event }) =>
        roleOf(event.request).includes(view.session(MAIN).grants[0]?.event.role ?? ''),
      ) && 'A request lacks it. Copy a phrase that is always there, letter for letter.',
  },
  {
    id: 'tool',
    says: 'A tool call reaches steerproof, and its result goes back to the model.',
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
    scenario: { steps: [send('prompt', 'first'), send('prompt', 'second', { session: 'other' })], calm: false },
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
        steps: [send('prompt', 'first', { plan: ['tool'] }), send(kind, 'second', { at: 'model' })],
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
  {
    id: 'fields',
    says: 'A steer that asks for other settings is answered; with the trait "fields", they are passed on.',
    applies: ({ kinds }) => kinds.includes('steer'),
    scenario: {
      steps: [send('prompt', 'first'), send('steer', 'second', { at: 'model', widen: 'fields' })],
      calm: false,
    },
    read: (view) => unanswered(view, 'second'),
  },
  {
    id: 'interrupts',
    says: 'A call of a client tool opens an interrupt, and a resolve answers it.',
    applies: ({ interrupts }) => interrupts,
    scenario: { steps: [send('prompt', 'first', { plan: ['ask'] }), send('resolve', 'second')], calm: false },
    read(view) {
      const resolve = sent(view, 'second')?.input
      if (!resolve) return 'The traits have "interrupts", and "kinds" lacks "resolve". Add it.'
      if (!resolve.interrupts?.length)
        return 'No interrupt was open after a call of "askPerson". Report it with "interrupts", or set that trait to false.'
      const calls = view.session(MAIN).replies.flatMap(({ event }) => event.reply.calls)
      if (!calls.some(({ id }) => resolve.interrupts?.includes(id)))
        return "The interrupt's id is not its call's, so no rule can tell which call a resolve answers. Report the call's id."
      return undelivered(view, 'second')
    },
  },
  {
    id: 'approvals',
    says: 'A tool that needs approval opens an interrupt, and runs once a resolve allows it.',
    applies: ({ approvals }) => approvals === true,
    scenario: {
      steps: [send('prompt', 'first', { plan: ['approve'] }), send('resolve', 'second', { decision: 'allow' })],
      calm: false,
    },
    read(view) {
      if (!sent(view, 'second')?.input.interrupts?.length)
        return 'No approval was open after a call of "publish". Report it with "interrupts", and put "resolve" into "kinds".'
      return (
        unanswered(view, 'second') ||
        (view.effects.length !== 1 && 'The call did not run once. Pass "input.decision" on.')
      )
    },
  },
  {
    id: 'subAgents',
    says: 'A call of "delegate" starts a sub-agent.',
    applies: ({ subAgents }) => subAgents === true,
    scenario: { steps: [send('prompt', 'first', { plan: ['delegate'] })], calm: false },
    read: (view) =>
      view.subAgentRequests.length === 0 &&
      "No request had the call's arguments as a user message. Make them the sub-agent's task.",
  },
  {
    id: 'cancel',
    says: 'A cancel of the running turn is accepted, and the turn does not go on.',
    applies: ({ kinds, oneAtATime }) => kinds.includes('cancel') && !oneAtATime,
    scenario: {
      steps: [send('prompt', 'first', { plan: ['tool'] }), send('cancel', 'second', { at: 'model', target: 'first' })],
      calm: false,
    },
    read(view) {
      const fix = 'Make the runtime\'s own call for "input.target", or take "cancel" out of "kinds".'
      if (sent(view, 'second')?.acceptedAt === undefined)
        return unanswered(view, 'second') || `It was not accepted. ${fix}`
      return view.requests.length > 1 && `The model was asked again. ${fix}`
    },
  },
  {
    id: 'resend',
    says: 'An input that is sent again under its id is in the conversation once.',
    applies: ({ ids }) => ids,
    scenario: {
      steps: [send('prompt', 'first'), { do: 'resend', id: 'first' }, send('prompt', 'second')],
      calm: false,
    },
    read: (view) =>
      unanswered(view, 'first') ||
      (sent(view, 'first')?.doubledAt !== undefined &&
        'It is there twice. Give the runtime "input.id", or set the trait "ids" to false.'),
  },
  {
    id: 'offer',
    says: 'A prompt that is sent as an offer reaches the model.',
    applies: ({ offers }) => offers,
    scenario: { steps: [send('prompt', 'first', { via: 'offer' })], calm: false },
    read: (view) => undelivered(view, 'first'),
  },
]

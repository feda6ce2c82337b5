import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const offerHidesFailure: Variant = {
  says: 'When the owner cannot write an offered input, the sender is told "queued", although the offer is dropped.',
  breaks: 'failed-write-is-loud',
  sessionActions: {
    ...sessionActions,
    offer: (session, { call }) =>
      call &&
      session.host.offer({
        input: call.input,
        answer: (answer) => call.answer(typeof answer === 'string' ? { status: 'queued' } : answer),
      }),
  },
}

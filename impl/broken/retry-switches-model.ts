import { GRANTS } from '../../model/grants.ts'
import type { ModelRequest } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Turn } from '../ledger.ts'
import { Session } from '../session.ts'

const FALL_BACK_AFTER = 2

export const retrySwitchesModel: Variant = {
  says: 'After two failed requests in a row, the next goes to the default model, whatever the session was granted.',
  breaks: 'grant-is-kept',
  Session: class extends Session {
    override requestFor(turn: Turn): ModelRequest {
      const request = super.requestFor(turn)
      return turn.failures < FALL_BACK_AFTER ? request : { ...request, model: GRANTS.default.model }
    }
  },
}

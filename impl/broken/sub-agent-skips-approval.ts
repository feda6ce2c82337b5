import { CLIENT_TOOLS } from '../../model/grants.ts'
import type { Permissions } from '../../model/permissions-kit.ts'
import type { Conversation } from '../conversation.ts'
import type { Variant } from '../design.ts'
import { Ledger } from '../ledger.ts'

export const subAgentSkipsApproval: Variant = {
  says: 'A sub-agent has nobody to ask, so it runs a call that needs approval.',
  breaks: 'denied-never-runs',
  Ledger: class extends Ledger {
    constructor(conversation: Conversation, permissions: Permissions) {
      super(conversation, permissions)
      const dispatchOf = permissions.subAgentDispatchOf.bind(permissions)
      permissions.subAgentDispatchOf = (call) =>
        dispatchOf(call) ?? (CLIENT_TOOLS.has(call.name) ? undefined : { type: 'run', param: undefined })
    }
  },
}

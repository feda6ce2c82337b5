import { Executor } from '../engine/simulation/executor.ts'
import { networkHint } from '../engine/targets/failures.ts'
import { acpTarget } from '../engine/targets/kinds.ts'
import type { TargetOptions } from '../engine/targets/target.ts'
import type { Target } from '../model/contract.ts'
import { TargetError } from '../model/errors.ts'
import { send } from '../scenarios/send.ts'

const POINT_IT = 'Point it at the URL in $STEERPROOF_MODEL_URL, with any key and no login; see docs/acp.md.'

/** An agent that asks another model, or none, would seem to lose each input. So it gets one prompt before it is judged. */
export async function loadAcp(command: string, approvals: boolean, options: TargetOptions): Promise<Target> {
  const target = await acpTarget(command, approvals, options)
  const { events, view } = await new Executor(target).run({ steps: [send('prompt', 'hello')], calm: false })
  const error = events.find((event) => event.type === 'error')?.message
  const fail = (what: string): TargetError => new TargetError(`target "${target.id}" ${what}`)
  if (error) throw fail(`failed a plain prompt: ${error}. ${POINT_IT}${networkHint(error)}`)
  if (view.inputs[0]?.firstSeen) return target
  throw fail(
    view.sideRequests.length > 0
      ? 'offered the scripted model no tools with a prompt, so its turns cannot be told from side requests. Let it use MCP servers.'
      : `ended a turn, and did not ask the scripted model. ${POINT_IT}`,
  )
}

import { HostFailed, TargetError } from '../../model/errors.ts'
import type { Network } from './network.ts'

const MAX_QUOTED = 300

/** How a target is named in messages. */
export interface Naming {
  id: string
  doctorCommand: string
}

/** Of a failure that can be the runtime's own. Any other is the adapter's. */
export type Cause = HostFailed['kind']

/** A sentence to add if the text shows a connection that failed. */
export const networkHint = (text: string): string =>
  /ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND|fetch failed|Connection refused|Network is unreachable/.test(text)
    ? ' A target reaches only what steerproof gives it; for a service of your own, pass --allow-network.'
    : ''

function messageFor({ id, doctorCommand }: Naming, what: string, output: string): string {
  const tail = output ? `\nIts last output:\n${output}` : ''
  const [headline = '', ...stack] = what.split('\n')
  const advice = `Run "${doctorCommand}".${networkHint(`${what}\n${output}`)}`
  return [`target "${id}" ${headline.replace(/\.$/, '')}. ${advice}`, ...stack].join('\n') + tail
}

export const targetFailure = (naming: Naming, what: string, output = ''): TargetError =>
  new TargetError(messageFor(naming, what, output))

export function strayFailure({ id }: Naming, { stray }: Network): TargetError | undefined {
  const address = stray?.()
  if (address === undefined) return undefined
  return new TargetError(
    `target "${id}" was stopped, because it tried to reach ${address}. Switch that off, or pass --allow-network if it is a service of yours.`,
  )
}

/** As a finding, it has one line of the output, and no scratch folder, which differs between runs. */
export function hostFailure(naming: Naming, what: string, output: string, folder: string, cause: Cause): HostFailed {
  const lines = output.split('\n')
  const telling = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1)
  const [headline = '', ...stack] = what.split('\n')
  const how = telling ? `${headline}; it printed: ${telling.trim().slice(0, MAX_QUOTED)}` : headline
  const portable = (text: string): string => text.replaceAll(folder, '<scratch>')
  const said = [...(stack.length > 0 ? [what] : []), output].join('\n').trim()
  return new HostFailed(messageFor(naming, what, output), portable(how), cause, portable(said))
}

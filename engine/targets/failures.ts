import { HostFailed, TargetError } from '../../model/errors.ts'

const MAX_QUOTED = 300

/** How a target is named in messages. */
export interface Naming {
  id: string
  doctorCommand: string
}

/** Of a failure that can be the runtime's own. Any other is the adapter's. */
export type Cause = 'death' | 'silence'

function messageFor({ id, doctorCommand }: Naming, what: string, output: string): string {
  const tail = output ? `\nIts last output:\n${output}` : ''
  return `target "${id}" ${what.replace(/\.$/, '')}. Run "${doctorCommand}".${tail}`
}

export const targetFailure = (naming: Naming, what: string, output = ''): TargetError =>
  new TargetError(messageFor(naming, what, output))

/** As a finding, it has one line of the output, and no scratch folder, which differs between runs. */
export function hostFailure(naming: Naming, what: string, output: string, folder: string, cause: Cause): HostFailed {
  const lines = output.split('\n')
  const telling = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1)
  const how = telling ? `${what}; it printed: ${telling.trim().slice(0, MAX_QUOTED)}` : what
  return new HostFailed(messageFor(naming, what, output), how.replaceAll(folder, '<scratch>'), cause === 'death')
}

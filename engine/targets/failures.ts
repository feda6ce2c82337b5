import { HostFailed, TargetError } from '../../model/errors.ts'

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

/** Scratch folders differ between runs, and a finding must not. */
export const hostFailure = (naming: Naming, what: string, output: string, folder: string, cause: Cause): HostFailed =>
  new HostFailed(messageFor(naming, what, output), what.replaceAll(folder, '<scratch>'), cause === 'death')

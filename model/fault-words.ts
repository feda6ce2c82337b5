import type { Fault } from './faults.ts'
import type { FileChange } from './history.ts'
import { listed } from './wording.ts'

const CHANGES: Record<FileChange['change'], string> = {
  create: 'creation of',
  write: 'write to',
  commit: 'commit to',
  truncate: 'truncation of',
  rename: 'rename to',
  remove: 'removal of',
}

export const changeInWords = ({ change, file, inputs = [] }: FileChange): string =>
  `${CHANGES[change]} ${file}${inputs.length > 0 ? `, which holds ${listed(inputs)}` : ''}`

export function faultInWords({ fault, at, input, record, file }: Fault, write?: FileChange): string {
  if (at === 'platform' && fault === 'crash') return `CRASH before the run's next call to the platform: ${record}`
  const append = `the append of ${record ?? 'a record'}${input ? ` for ${input}` : ''}`
  const of = input ? ` for ${input}` : ''
  const place = {
    'before-call': `before ${input ? `${input} is sent` : 'the next step'}`,
    'before-commit': `before ${append} is committed`,
    'after-commit': `after ${append} is committed, before the host knows`,
    'before-write': `${fault === 'crash' ? 'before' : fault === 'fail' ? 'with no room for' : 'in'} a ${write ? changeInWords(write) : `write to ${file}`}`,
    'after-write': `right after a change to ${file}`,
    receipt: `right after the receipt${of}`,
    'model-request': `while the model has the request${of}`,
    'model-reply': `right after the model's reply${of}`,
    'tool-effect': `after the tool's effect${of}, before its result`,
    platform: 'at the platform',
    rest: 'at rest',
    any: 'at any point',
  }[at ?? 'any']
  const what = {
    crash: 'CRASH',
    tear: 'TORN WRITE',
    fail: at === 'before-write' ? 'DISK FULL,' : 'ERROR',
    'fail-once': 'ERROR, once,',
    cut: 'STREAM CUT',
    'rate-limit': 'ERROR 429',
    'server-error': 'ERROR 500',
    overloaded: 'ERROR 529',
    overflow: 'CONTEXT OVERFLOW',
    hold: 'HELD',
    pause: 'HOST PAUSED',
  }
  return `${what[fault]} ${place}`
}

import { type Fault, isDatabaseFault } from './faults.ts'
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

function beforeWrite({ fault, file }: Fault, write: FileChange | undefined): string {
  if (isDatabaseFault(fault)) return `at a commit to ${file}`
  const word = fault === 'fail' ? 'with no room for' : fault === 'tear' ? 'in' : 'before'
  return `${word} a ${write ? changeInWords(write) : `write to ${file}`}`
}

export function faultInWords(named: Fault, write?: FileChange): string {
  const { fault, at, input, record, file } = named
  if (at === 'platform' && fault === 'crash') return `CRASH before the run's next call to the platform: ${record}`
  const append = `the append of ${record ?? 'a record'}${input ? ` for ${input}` : ''}`
  const of = input ? ` for ${input}` : ''
  const place = {
    'before-call': `before ${input ? `${input} is sent` : 'the next step'}`,
    'before-commit': `before ${append} is committed`,
    'after-commit': `after ${append} is committed, before the host knows`,
    'before-write': beforeWrite(named, write),
    'after-write': `right after a change to ${file}`,
    'after-sync': `right after a sync of ${file}`,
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
    'power-loss': 'POWER LOSS',
    'power-loss-renamed': 'POWER LOSS, which keeps new names without their data,',
    'power-loss-torn': 'POWER LOSS, which keeps half of what was not synced,',
    'lost-answer': 'ANSWER LOST',
    disconnect: 'CONNECTION DROPPED',
    'serialization-failure': 'SERIALIZATION FAILURE',
  }
  return `${what[fault]} ${place}`
}

import { type Message, message, stringsIn, typeOf } from './wire.ts'

/** These reach past the target's own database. None of them can hide in a function. */
const BEYOND = /(?:^|;)(?:\s|--.*\n|\/\*[^*]*\*\/)*(?:(?:create|drop|alter)\s+database|alter\s+system)\b/i
const REFUSAL = `DO $$ BEGIN RAISE insufficient_privilege USING MESSAGE =
  'steerproof gives a target one database, and it can create, alter or drop none'; END $$`

const QUOTED = /'[^']*'/g
const SYNCHRONOUS =
  /(local\s+)?synchronous_commit'?\s*(?:=|to|,)\s*'?(\w+)'?(\s*,\s*true)?|reset\s+synchronous_commit/gi

const isOff = (value = ''): boolean => /^(off|false|no|0)$/i.test(value)

/** The same for each run, although a driver may write its values into the text. */
export const withoutValues = (sql: string): string => sql.replace(QUOTED, '').replace(/\d+/g, '')

/** Reads the SQL that one connection sends. */
export class Statements {
  /** All since the last transaction ended. */
  sql = ''
  readonly #prepared = new Map<string, string>()
  #isSessionFlushed = true

  /** `options` are the settings with which it connects. */
  constructor(options: string) {
    this.sql = options
    this.endTransaction()
  }

  /** Returns the message that is to go to the server in its place. */
  take(sent: Message): Message {
    const type = typeOf(sent)
    if (type !== 'Q' && type !== 'P' && type !== 'B') return sent
    const [first = '', second = ''] = stringsIn(sent, 2)
    if (type === 'P') this.#prepared.set(first, second)
    else this.sql += `${type === 'Q' ? first : this.#prepared.get(second)};\n`
    if (type === 'B' || !BEYOND.test((type === 'Q' ? first : second).replace(QUOTED, ''))) return sent
    return type === 'Q' ? message('Q', REFUSAL) : message('P', first, REFUSAL, Buffer.alloc(2))
  }

  /** Returns what it has run, and whether the server would have flushed it before it answered. */
  endTransaction(): { sql: string; isFlushed: boolean } {
    const { sql } = this
    let isFlushed = this.#isSessionFlushed
    for (const [, isLocal, value, isLocalByFunction] of sql.matchAll(SYNCHRONOUS)) {
      isFlushed = !isOff(value)
      if (!isLocal && !isLocalByFunction) this.#isSessionFlushed = isFlushed
    }
    this.sql = ''
    return { sql, isFlushed }
  }
}

import { portableName } from '../../storage/file-names.ts'
import { boundValues, type Message, message, stringsIn, typeOf } from './wire.ts'

/** A comment, a string, a quoted name, or a body between dollars. One pattern, since each can hold the start of another. */
const ENCLOSED =
  /--.*|\/\*[\s\S]*?\*\/|(?<![\w$])e'[^'\\]*(?:(?:\\[\s\S]|'')[^'\\]*)*'|'[^']*'|"[^"]*"|(?<![\w$])(\$(?:[a-z_]\w*)?\$)[\s\S]*?\1/gi

/** With only the words that the server acts on, and what `keep` makes of each string and quoted name. */
const bare = (sql: string, keep: (quoted: string) => string = () => ' '): string =>
  sql.replace(ENCLOSED, (text) => (/^['"]/.test(text) ? keep(text.slice(1, -1)) : ' '))

/** The same for each run, although a driver may write values into the text, and a table may be named for a session. */
export const withoutValues = (sql: string): string => portableName(bare(sql))

const ON_DATABASES = /\b((create|drop|alter)\s+database|alter\s+system)\b/i
const ON_ROLES = /\b(alter|drop)\s+(role|group|user(?!\s+mapping))\b/i

const refusal = (why: string): string => `DO $$ BEGIN RAISE insufficient_privilege USING MESSAGE = '${why}'; END $$`

const SETTING = 'synchronous_commit'
const SETTING_IT = new RegExp(
  `(local\\s+)?${SETTING}\\s*(?:=|to|,)\\s*(\\w+)(\\s*,\\s*t(?:rue)?\\b)?|(?:reset|discard)\\s+(?:all|${SETTING})\\b`,
  'gi',
)

const isOff = (value = ''): boolean => /^(off|false|no|0)$/i.test(value)

export interface Transaction {
  sql: string
  /** Whether the server would have flushed it before it answered. */
  isFlushed: boolean
}

/** Reads the SQL that one connection sends. */
export class Statements {
  /** All since the last transaction ended. */
  sql = ''
  readonly #prepared = new Map<string, string>()
  readonly #keepsRoles: boolean
  readonly #isFlushedAtStart: boolean
  #isSessionFlushed: boolean

  /** `options` are the settings with which it connects. */
  constructor(options: string, keepsRoles: boolean) {
    this.#keepsRoles = keepsRoles
    this.#isFlushedAtStart = this.#isSessionFlushed = !isOff([...options.matchAll(SETTING_IT)].at(-1)?.[2])
  }

  /** Returns the message that is to go to the server in its place. */
  take(sent: Message): Message {
    const type = typeOf(sent)
    if (type !== 'Q' && type !== 'P' && type !== 'B') return sent
    const [first = '', second = ''] = stringsIn(sent, 2)
    if (type === 'P') this.#prepared.set(first, second)
    else this.sql += `${type === 'Q' ? first : this.#bound(second, sent)}\n;`
    const why = type !== 'B' && this.#whyRefused(bare(type === 'Q' ? first : second))
    if (!why) return sent
    return type === 'Q' ? message('Q', refusal(why)) : message('P', first, refusal(why), Buffer.alloc(2))
  }

  endTransaction(): Transaction {
    const { sql } = this
    let isFlushed = this.#isSessionFlushed
    const words = bare(sql, (quoted) => (/^\w+$/.test(quoted) ? ` ${quoted} ` : ' '))
    for (const [, isLocal, value = 'default', isLocalByFunction] of words.matchAll(SETTING_IT)) {
      isFlushed = /^default$/i.test(value) ? this.#isFlushedAtStart : !isOff(value)
      if (!isLocal && !isLocalByFunction) this.#isSessionFlushed = isFlushed
    }
    this.sql = ''
    return { sql, isFlushed }
  }

  /** Only the values of `set_config` matter. */
  #bound(name: string, bind: Message): string {
    const sql = this.#prepared.get(name) ?? ''
    if (!/set_config/i.test(sql)) return sql
    const values = boundValues(bind).map((value) => (value === '\x01' ? 'true' : value.replace(/\W/g, '-')))
    return sql.replace(/\$(\d+)(::\w+)?/g, (_, number) => `'${values[number - 1]}'`)
  }

  #whyRefused(words: string): string | undefined {
    if (ON_DATABASES.test(words)) return 'steerproof gives a target one database, and it can create, alter or drop none'
    return this.#keepsRoles && ON_ROLES.test(words)
      ? 'steerproof lets a target change no role on your server'
      : undefined
  }
}

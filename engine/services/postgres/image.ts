import { createHash } from 'node:crypto'
import pg from 'pg'
import type { Unsynced } from '../../../model/history.ts'
import { inputsIn } from '../../../model/tokens.ts'
import type { State } from '../service.ts'
import { EMPTY_SCHEMA, type Schema, type Table } from './schema.ts'

/** A table's rows, as an array literal. */
export class Rows {
  readonly text: string
  readonly digest: string
  #inputs: string[] | undefined

  constructor(text: string) {
    this.text = text
    this.digest = createHash('sha256').update(text).digest('base64')
  }

  /** Those in text and JSON, and those in `bytea`, which is written in hex. */
  get inputs(): string[] {
    const decoded = (hex: string): string => Buffer.from(hex, 'hex').toString('latin1')
    this.#inputs ??= inputsIn(this.text.replace(/(?<=\\x)[\da-f]+/g, decoded))
    return this.#inputs
  }
}

export interface Contents {
  schema: Schema
  /** By table. An empty one is left out. */
  rows: ReadonlyMap<string, Rows>
  /** The statement that sets each sequence. */
  sequences: readonly string[]
}

const insertion = ({ name, columns }: Table, { text }: Rows): string =>
  `INSERT INTO ${name} ${columns.length > 0 ? `(${columns})` : ''} OVERRIDING SYSTEM VALUE SELECT ${columns} FROM unnest(${pg.escapeLiteral(text)}::${name}[])`

/** A database at one moment. */
export class Image implements State, Contents {
  readonly schema: Schema
  readonly rows: Contents['rows']
  readonly sequences: Contents['sequences']
  readonly digest: string
  readonly bytes: number
  /** The image at the last commit that was flushed, if this one's was not. */
  readonly flushed: Image | undefined

  constructor({ schema, rows, sequences }: Contents, flushed?: Image) {
    this.schema = schema
    this.rows = rows
    this.sequences = sequences
    this.flushed = flushed
    this.digest = [schema.id, ...[...rows].map(([name, { digest }]) => name + digest), ...sequences].join()
    this.bytes = [...rows.values()].reduce((sum, { text }) => sum + text.length, 0)
  }

  /** One transaction that gives a database of this schema these rows. They go in at once, so foreign keys need no order. */
  get loading(): string {
    const { tables } = this.schema
    const switching = (which: 0 | 1): string[] =>
      tables.flatMap(({ name, triggers }) => triggers.map((pair) => `ALTER TABLE ONLY ${name} ${pair[which]}`))
    const insertions = tables.flatMap((table, at) => {
      const rows = this.rows.get(table.name)
      return rows ? `t${at} AS (${insertion(table, rows)})` : []
    })
    return [
      'SET CONSTRAINTS ALL IMMEDIATE',
      ...switching(0),
      ...(tables.length > 0 ? [`TRUNCATE ${tables.map(({ name }) => name)} CASCADE`] : []),
      ...(insertions.length > 0 ? [`WITH ${insertions.join(',\n')}\nSELECT`] : []),
      ...switching(1),
      ...this.sequences,
    ].join(';\n')
  }

  /** The tables whose rows differ from the other's, each with the inputs that only this one has there. */
  changesSince(other: Image): { table: Table; inputs: string[] }[] {
    return this.schema.tables.flatMap((table) => {
      const [now, before] = [this.rows.get(table.name), other.rows.get(table.name)]
      if (now?.digest === before?.digest) return []
      return { table, inputs: (now?.inputs ?? []).filter((input) => !before?.inputs.includes(input)) }
    })
  }

  asFile(): [string, string] {
    return ['postgres.sql', `${this.schema.script}\nRESET ALL;\nBEGIN;\n${this.loading};\nCOMMIT;\n`]
  }

  afterPowerLoss(): { state: State; unsynced: Unsynced[] } {
    const { schema, rows, sequences } = this.flushed ?? this
    const isLogged = (name: string): boolean => schema.tables.some((table) => table.name === name && table.isLogged)
    const state = new Image({ schema, sequences, rows: new Map([...rows].filter(([name]) => isLogged(name))) })
    const unsynced = this.changesSince(state).map(
      ({ table, inputs }): Unsynced => ({
        file: `postgres:${table.label}`,
        lacks: table.isLogged ? 'synchronous-commit' : 'logged-table',
        inputs,
      }),
    )
    return { state, unsynced }
  }
}

export const EMPTY_IMAGE: Image = new Image({ schema: EMPTY_SCHEMA, rows: new Map(), sequences: [] })

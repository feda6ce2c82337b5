import * as z from 'zod'
import { markdownTable } from '../reports/markdown.ts'

type Shape = Record<string, z.ZodType>

/** Reference tables from zod schemas. A schema that has a name here is shown by that name. */
export class SchemaTables {
  readonly #names: Map<unknown, string>

  constructor(named: Shape) {
    // A schema with a description of its own is a copy, which shares the definition.
    this.#names = new Map(Object.entries(named).map(([name, schema]) => [schema.def, name]))
  }

  object(schema: z.ZodObject): string {
    const rows = Object.entries(schema.shape as Shape).map(([name, field]) => [
      this.#key(name, field),
      this.#type(field),
      this.#meaning(field),
    ])
    return markdownTable(['field', 'type', 'meaning'], rows)
  }

  union({ options, def: { discriminator } }: z.ZodDiscriminatedUnion<readonly z.ZodObject[]>): string {
    const rows = options.map(({ shape, description = '' }) => {
      const { [discriminator]: tag, ...fields } = shape as Shape
      const lines = Object.entries(fields).map(([name, field]) =>
        `${this.#key(name, field)}: ${this.#type(field)}. ${this.#meaning(field)}`.trim(),
      )
      return [this.#type(tag as z.ZodType), description, lines.join('<br>')]
    })
    return markdownTable([discriminator, 'meaning', 'fields'], rows)
  }

  #key(name: string, field: z.ZodType): string {
    return `\`${name}${field instanceof z.ZodOptional ? '?' : ''}\``
  }

  #meaning(field: z.ZodType): string {
    return field.description ?? (field instanceof z.ZodOptional ? this.#meaning(field.unwrap() as z.ZodType) : '')
  }

  #type(schema: z.ZodType): string {
    const name = this.#names.get(schema.def)
    if (name) return name
    if (schema instanceof z.ZodOptional) return this.#type(schema.unwrap() as z.ZodType)
    if (schema instanceof z.ZodArray) return `list of ${this.#type(schema.element as z.ZodType)}`
    if (schema instanceof z.ZodEnum) return schema.options.map((option) => `\`${option}\``).join(', ')
    if (schema instanceof z.ZodLiteral) return `\`${String(schema.value)}\``
    if (schema instanceof z.ZodUnion) return 'see Answers'
    if (!(schema instanceof z.ZodObject)) return schema.def.type
    return `{ ${Object.entries(schema.shape as Shape)
      .map(([key, field]) => `${this.#key(key, field)}: ${this.#type(field)}`)
      .join('; ')} }`
  }
}

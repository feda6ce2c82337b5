import type { Variant } from '../design.ts'
import { JsonlMedium } from '../stores/jsonl.ts'

class Careless extends JsonlMedium {
  protected override dropTornTail(): void {}

  protected override parse(lines: string[]): ReturnType<JsonlMedium['parse']> {
    return super.parse(lines.filter((line) => line.lastIndexOf('{"records"') === 0))
  }
}

export const tornTail: Variant = {
  says: 'The next batch is written onto a half-written one, and neither can be read.',
  breaks: 'stored-stays-stored',
  Jsonl: Careless,
  isJsonl: true,
}

import type { Variant } from '../design.ts'
import { filesOn, JsonlMedium } from '../stores/jsonl.ts'

export const jsonlInMemory: Variant = {
  says: 'Keeps its log as JSON lines on a simulated disk, and repairs a torn last line.',
  medium: (disk) => new JsonlMedium(filesOn(disk)),
}

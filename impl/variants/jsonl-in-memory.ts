import type { Variant } from '../design.ts'

export const jsonlInMemory: Variant = {
  says: 'Keeps its log as JSON lines on a simulated disk, and repairs a torn last line.',
  isJsonl: true,
}

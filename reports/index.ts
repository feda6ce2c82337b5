import type { Result } from '../model/result.ts'
import { withoutCommands } from './words.ts'

export const asJson = (value: unknown): string => `${withoutCommands(JSON.stringify(value, null, 2))}\n`

export const FORMATS = ['json', 'junit', 'markdown', 'html'] as const
export type Format = (typeof FORMATS)[number]

/** One report on one result, or on several side by side. */
export async function render(format: Format, results: readonly Result[]): Promise<string> {
  if (format === 'junit') return (await import('./junit.ts')).junitReport(results)
  if (format === 'markdown') return (await import('./markdown.ts')).markdownReport(results)
  if (format === 'html') return (await import('./html/page.ts')).htmlReport(results)
  return asJson(results.length === 1 ? results[0] : results)
}

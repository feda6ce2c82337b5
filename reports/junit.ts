import junit, { type Builder } from 'junit-report-builder'
import type { Result } from '../model/result.ts'
import { certificateOf } from './certificate.ts'
import { failuresInText } from './failures.ts'
import { headlineOf } from './headline.ts'
import { omissionsOf, plain, plainLines, reasonInWords, standingOf } from './words.ts'

/** The builder puts this in a CDATA section, and splits it only at the first "]]>". */
const inSection = (text: string): string => text.replaceAll(']]>', ']]\\u003e')

const rounded = (seconds: number): number => Number(seconds.toFixed(3))

/** A suite for each result, and a case for each rule. What makes a run incomplete is an error, never a skip. */
export function junitReport(results: readonly Result[]): string {
  // The package's types describe a default export, and its module is the builder itself.
  const builder = (junit as unknown as Builder).newBuilder()
  for (const result of results) {
    const className = plain(result.target)
    const suite = builder.testSuite().name(`steerproof ${result.command} ${className}`)
    const { summary, lines } = headlineOf(result)
    suite.property(
      'Verdict',
      plain([`${result.verdict.toUpperCase()}: ${summary}.`, ...lines, ...omissionsOf(result)].join(' ')),
    )
    for (const [label, value] of certificateOf(result)) suite.property(label, plain(value))
    // One search judges all rules at once, so each case has an equal share of its time.
    const { seconds } = result
    if (seconds !== undefined) suite.time(rounded(seconds))
    for (const rule of result.rules) {
      const test = suite.testCase().className(className).name(plain(rule.id))
      if (seconds !== undefined) test.time(rounded(seconds / result.rules.length))
      const standing = standingOf(rule, result)
      const message = plain(rule.stale ? reasonInWords(rule) : (rule.finding ?? reasonInWords(rule)))
      const details = inSection(failuresInText(result, rule) || message)
      if (standing === 'fails') test.failure(message, rule.status).stacktrace(details)
      else if (standing === 'open') test.error(message, rule.status)
      else if (standing === 'excused') test.skipped().standardOutput(details)
    }
    const isUnexplained =
      result.verdict === 'incomplete' && !result.rules.some((rule) => standingOf(rule, result) === 'open')
    if (result.problems.length > 0 || isUnexplained) {
      const problems = plainLines([...result.problems, ...omissionsOf(result)].join('\n') || 'no rule is claimed')
      const test = suite.testCase().className(className).name('the run is complete')
      test.error(problems.split('\n')[0], 'incomplete', inSection(problems))
    }
  }
  return `${builder.build()}\n`
}

import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, test } from 'vitest'
import { type LoadOptions, loadTarget, type TargetName, targetArgsOf } from './adapters/load.ts'
import { type CheckOptions, check } from './engine/commands/check.ts'
import { replay } from './engine/commands/replay.ts'
import { loadScenario } from './engine/formats/scenario-files.ts'
import { against, loadBaseline } from './engine/results/baseline.ts'
import { resolveClaims } from './engine/results/claims.ts'
import { UsageError } from './model/errors.ts'
import type { Result } from './model/result.ts'
import { RULES } from './properties/index.ts'
import { failuresInText } from './reports/failures.ts'
import { verdictInWords } from './reports/headline.ts'
import { terminalReport } from './reports/terminal.ts'
import { plainLines, reasonInWords, standingOf, statusInWords } from './reports/words.ts'

export interface ConformanceOptions extends CheckOptions, LoadOptions {
  /** The path of a baseline. */
  baseline?: string
  /** A folder of saved counterexamples. Each becomes a test that it no longer breaks its rule. */
  regressions?: string
}

const OPTIONS =
  'profile rules scenarios seed runs timeMs workers shard unseenWrites out invocation signal onProgress env timeoutMs allowNetwork runner baseline regressions'.split(
    ' ',
  )

/** A check bounds its own time, and the time that it waits for a target. */
const NO_TIMEOUT = 0

/** The target's name in titles. vitest does not check types, and an option that is passed over would make another check than was meant. */
function idOf(name: TargetName, options: ConformanceOptions): string {
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key))
  if (unknown) throw new UsageError(`steerproof/vitest has no option "${unknown}". It has: ${OPTIONS.join(', ')}.`)
  return targetArgsOf(name, options.env)[1]
}

/** Runs one check, and registers a test for each rule. A rule that the target does not claim is skipped. */
export function conformance(name: TargetName, options: ConformanceOptions = {}): void {
  const id = idOf(name, options)
  const invocation = { program: 'npx steerproof', targetArgs: targetArgsOf(name, options.env) }

  const { rules } = resolveClaims([], options)
  describe(`steerproof ${id}`, () => {
    let result: Result
    beforeAll(async () => {
      const baseline = options.baseline === undefined ? undefined : await loadBaseline(options.baseline, id)
      result = await check(await loadTarget(name, { runner: options.profile === 'work-item', ...options }), {
        invocation,
        ...options,
      })
      if (baseline) result = against(result, baseline)
      if (result.problems.length > 0) throw new Error(plainLines(result.problems.join('\n')))
      if (!result.rules.some(({ claimed, status }) => claimed && status !== 'does-not-apply'))
        throw new Error(verdictInWords(result))
    }, NO_TIMEOUT)

    for (const [at, { id: rule }] of rules.entries()) {
      test(rule, ({ skip }) => {
        const judged = result.rules[at] as Result['rules'][number]
        const standing = standingOf(judged, result)
        if (standing === 'excused') skip(statusInWords(judged))
        if (standing === 'holds') return
        throw new Error([reasonInWords(judged), failuresInText(result, judged)].filter(Boolean).join('\n'))
      })
    }
  })

  if (options.regressions !== undefined) regressions(name, options.regressions, options)
}

/** Registers a test for each saved counterexample in the folder: that it no longer breaks its rule. */
export function regressions(name: TargetName, folder: string, options: ConformanceOptions = {}): void {
  const id = idOf(name, options)
  if (!existsSync(folder)) throw new UsageError(`there is no folder ${folder}. Make it, and put counterexamples in it.`)
  const files = readdirSync(folder).filter((file) => file.endsWith('.json'))
  const own = resolveClaims([], options).rules.filter((rule) => !RULES.includes(rule))
  // vitest fails a group that has no test.
  if (files.length === 0) return
  describe(`steerproof ${id}, saved counterexamples`, () => {
    for (const file of files) {
      test(file, { timeout: NO_TIMEOUT }, async () => {
        const scenario = await loadScenario(join(folder, file))
        const target = await loadTarget(name, { ...options, runner: scenario.item !== undefined })
        const rule = own.find((each) => each.id === scenario.rule) ?? scenario.rule
        const played = await replay(target, scenario, { rules: rule ? [rule] : [], unseenWrites: options.unseenWrites })
        if (played.verdict !== 'pass') throw new Error(terminalReport(played, false))
      })
    }
  })
}

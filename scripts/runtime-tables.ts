import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { loadResults } from '../engine/formats/result-files.ts'
import { packageRoot } from '../engine/targets/own-files.ts'
import { FaultClass } from '../model/findings.ts'
import type { Result, RuleFinding, RuleResult } from '../model/result.ts'
import { inMarkdown, markdownTable, matrixInMarkdown } from '../reports/markdown.ts'
import { counted } from '../reports/words.ts'

const LOSSES = [
  'accepted-is-not-lost',
  'receipt-is-durable',
  'stored-stays-stored',
  'failed-write-is-loud',
  'one-writer',
  'survives-power-loss',
]

/** What someone who chooses a runtime asks, and the rules that answer it. The first must have held for a "not seen". */
const QUESTIONS: Readonly<Record<string, readonly string[]>> = {
  'lose my message?': LOSSES,
  'run a tool twice?': ['effects-at-most-once', 'effects-do-not-repeat'],
  'run what I denied?': ['denied-never-runs'],
  'widen a grant?': ['grant-is-kept', 'steer-is-content'],
  'leave a session unusable?': ['recovery-converges'],
}

const faultsInWords = ({ after }: Pick<RuleFinding, 'after'>, rule = ''): string =>
  rule === 'one-writer' ? 'second process' : after.join(' and ').replaceAll('-', ' ') || 'no fault'

function answer(rules: readonly RuleResult[], ids: readonly string[]): string {
  const byFault = (finding: RuleFinding): number => FaultClass.options.indexOf(finding.after[0] as FaultClass)
  const found = rules
    .flatMap(({ id, findings = [] }) => (ids.includes(id) ? findings.map((finding) => ({ id, finding })) : []))
    // A resolve is no message.
    .filter(({ id, finding }) => finding.input !== 'resolve' || !LOSSES.includes(id))
    .sort((a, b) => byFault(a.finding) - byFault(b.finding))
  const faults = new Set(found.map(({ id, finding }) => faultsInWords(finding, id)))
  // A call that nobody was asked about was not denied.
  const word = found.every(({ finding }) => finding.cause === 'unasked') ? 'unasked' : 'yes'
  if (faults.size > 0) return `**${word}**: ${[...faults].join('; ')}`
  return rules.find(({ id }) => id === ids[0])?.status === 'held' ? 'not seen' : 'not tested'
}

function saved(): Promise<Result[]> {
  const folder = join(packageRoot, 'runtimes/results')
  return loadResults(readdirSync(folder).map((name) => join(folder, name)))
}

export async function runtimeAnswers(): Promise<string> {
  return markdownTable(
    ['can it', ...Object.keys(QUESTIONS)],
    (await saved()).map(({ target, runtime, rules }) => [
      inMarkdown(`${target} ${runtime.version}`),
      ...Object.values(QUESTIONS).map((ids) => answer(rules, ids)),
    ]),
  )
}

export async function runtimeTables(): Promise<string> {
  const results = await saved()
  const runs = results.map(({ target, runtime, ruleSet, writes, scenarios, crashPoints, recoveries }) =>
    [target, runtime.configuration, ruleSet, writes, scenarios, crashPoints, recoveries].map((cell) =>
      inMarkdown(String(cell ?? '')),
    ),
  )
  const of = <T>(row: (target: string, rule: RuleResult) => T[]): T[] =>
    results.flatMap(({ target, rules }) => rules.flatMap((rule) => row(target, rule)))
  const promises = of((target, { id, promisedIn }) => (promisedIn ? [[target, id, promisedIn].map(inMarkdown)] : []))
  const findings = of((target, { id, claimed, findings: found = [] }) =>
    found.map(({ message, after, counterexample: file }) => [
      ...[target, id, message, faultsInWords({ after }, id)].map(inMarkdown),
      claimed ? '**yes**' : 'no',
      file?.recurred ? `${file.recurred.times} of ${file.recurred.of}` : '',
      file ? `[${counted(file.steps, 'step')}](../${file.file})` : '',
    ]),
  )
  return [
    matrixInMarkdown(results),
    '## What was run',
    markdownTable(['target', 'configuration', 'rule set', 'writes', 'scenarios', 'crash points', 'recoveries'], runs),
    '## Promises',
    markdownTable(['target', 'rule', 'where'], promises),
    '## Counterexamples',
    markdownTable(['target', 'rule', 'finding', 'after', 'breaks a promise', 'recurred', 'file'], findings),
  ].join('\n\n')
}

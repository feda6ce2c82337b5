import type { Result } from '../model/result.ts'
import { failuresOf, storyLines } from './failures.ts'
import { fenced, inMarkdown, markdownTable } from './markdown.ts'

export interface Reproduction {
  result: Result
  /** By name: the pinned version. */
  packages: Readonly<Record<string, string>>
  /** Where the adapter is, in words. */
  adapter: string
  /** The names of the variables that the target needs. */
  variables: readonly string[]
}

/** The README of an exported folder, for a maintainer who has never seen steerproof. */
export function reproductionReadme({ result, packages, adapter, variables }: Reproduction): string {
  const failures = failuresOf(result).filter(({ rule }) => rule.claimed)
  const { name, version, configuration } = result.runtime
  const pins = Object.entries(packages).map(([each, pinned]) => `${each} ${pinned}`)
  const needs = [
    result.crashes === 'sigkill' ? 'Linux with `strace`, `util-linux` and `iproute2`' : undefined,
    'Node 20.20 or later',
    variables.length > 0
      ? `the variables ${inMarkdown(variables.join(', '))}, whose values are not in this folder`
      : undefined,
  ]
  const sections = [
    `# ${inMarkdown(`${[name, version].filter(Boolean).join(' ')}: ${failures[0]?.messages[0]}`)}`,
    'This was found by steerproof, which drives an agent runtime with a scripted model, and injects crashes and failed writes. It needs no API key.',
    ...(configuration ? [`The runtime's settings: ${inMarkdown(configuration)}.`] : []),
    ...failures.flatMap(({ rule, messages, story }) => [
      `## ${inMarkdown(rule.id)}`,
      `Expected: ${inMarkdown(rule.says)}${rule.promisedIn ? ` This is promised in: ${inMarkdown(rule.promisedIn)}.` : ''}`,
      `Seen: ${inMarkdown(messages.join('; '))}. The steps that are marked with \`>\` contradict the rule.`,
      fenced(storyLines(story).join('\n')),
    ]),
    '## To reproduce it',
    `It needs ${needs.filter(Boolean).join('; ')}.`,
    '```sh\nsh reproduce.sh\n```',
    'It exits with 1 while the fault is there, and with 2 if it cannot tell. It exits with 0 once the rule holds with a crash at every point of the scenario.',
    'To try a fix, change the source under `project/`, or point the dependency in `package.json` at your build.',
    markdownTable(
      ['file', 'holds'],
      [
        ['`scenario.json`', 'The inputs and the faults.'],
        [inMarkdown(adapter), 'The adapter, which drives the runtime.'],
        ['`evidence/`', "The run above: its history, and a process's output, model requests, writes and data."],
        ['`package.json`', `The pinned versions${pins.length > 0 ? `: ${inMarkdown(pins.join(', '))}` : ''}.`],
        ['`steerproof/`', `steerproof ${inMarkdown(result.steerproof)}, which is on no registry.`],
      ],
    ),
  ]
  return `${sections.join('\n\n')}\n`
}

import { cpSync, existsSync, readdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { findBundled } from '../../adapters/index.ts'
import { replay } from '../../engine/commands/replay.ts'
import { copyProject } from '../../engine/export/project.ts'
import { vendorSelf } from '../../engine/export/vendor.ts'
import { tryFolder, writeJson, writeText } from '../../engine/formats/output-files.ts'
import { isRuleFile } from '../../engine/formats/rule-files.ts'
import { quoted } from '../../engine/results/command-line.ts'
import { scratchFolder } from '../../engine/targets/scratch.ts'
import { TargetError, UsageError } from '../../model/errors.ts'
import { RULES } from '../../properties/index.ts'
import { reproductionReadme } from '../../reports/reproduction.ts'
import { plainLines } from '../../reports/words.ts'
import type { Found } from '../scenarios.ts'
import { chooseFor, findScenario } from '../scenarios.ts'
import { type Choice, commandIn, type TargetFlags } from '../targets.ts'

export interface ExportFlags extends TargetFlags {
  to: string
  target?: string
  rule?: string[]
  include?: string[]
  unseenWrites?: boolean
}

/** The words of the command that name a file of the user's, and not a program of the machine's. */
const filesIn = (command = ''): string[] =>
  command.split(/[\s'"]+/).filter((word) => /^[^/]/.test(word) && statSync(word, { throwIfNoEntry: false })?.isFile())

const script = (cwd: string, args: readonly string[]): string => `#!/bin/sh
cd "$(dirname "$0")" && npm install --no-audit --no-fund || exit 2
top=$PWD
cd ${quoted(cwd)} && exec node "$top/steerproof/dist/cli/main.js" replay "$top/scenario.json" ${args.map(quoted).join(' ')} "$@"
`

async function fill(folder: string, scenario: Found, choice: Choice, flags: ExportFlags): Promise<string[]> {
  const { unseenWrites, env: variables = [] } = flags
  const command = commandIn(flags)
  const rules = flags.rule ?? (scenario.rule && RULES.some(({ id }) => id === scenario.rule) ? [scenario.rule] : [])
  const target = await choice.load(scenario.item !== undefined)
  const result = await replay(target, scenario, { rules, unseenWrites, evidence: join(folder, 'evidence') })
  if (result.verdict !== 'fail')
    throw new TargetError(
      `no claimed rule broke, so there is nothing to export. Run "replay" on it.\n${result.problems.join('\n')}`.trim(),
    )
  const adapter = command === undefined && !(await findBundled(choice.id)) ? [choice.id] : filesIn(command)
  const project = await copyProject([...adapter, ...rules.filter(isRuleFile), ...(flags.include ?? [])], folder)
  const packages = { ...project.sources.packages, ...target.process?.packages }
  const inExport = (name: string): string =>
    name !== command && [...adapter, ...rules.filter(isRuleFile)].includes(name) ? project.pathOf(name) : name
  const args = [
    ...choice.invocation.targetArgs.map(inExport),
    ...rules.flatMap((rule) => ['--rule', inExport(rule)]),
    ...(unseenWrites ? ['--unseen-writes'] : []),
  ]
  const { target: _, ...portable } = scenario
  await writeJson(join(folder, 'scenario.json'), { version: 1, ...portable })
  await writeJson(join(folder, 'package.json'), {
    private: true,
    scripts: { test: 'sh reproduce.sh' },
    dependencies: { ...packages, steerproof: 'file:steerproof' },
  })
  await writeText(join(folder, 'reproduce.sh'), script(project.cwd, args))
  await vendorSelf(join(folder, 'steerproof'))
  const place = adapter[0] ? join(project.cwd, project.pathOf(adapter[0])) : 'steerproof/dist/adapters/'
  await writeText(join(folder, 'README.md'), reproductionReadme({ result, packages, adapter: place, variables }))
  return [
    ...(project.copied.length > 0 ? ['It has these files of yours. Read them before you send it:'] : []),
    ...project.copied.map((path) => `  ${path}`),
    ...project.sources.linked.map(
      (name) => `${name} is linked from a folder. Its receiver must be able to install that version.`,
    ),
  ]
}

export async function run(what: string, flags: ExportFlags): Promise<void> {
  const to = resolve(flags.to)
  tryFolder(to, flags.to)
  if (existsSync(to) && readdirSync(to).length > 0)
    throw new UsageError(`${flags.to} is not empty. Give --to a new folder.`)
  const scenario = await findScenario(what)
  const choice = await chooseFor(scenario, what, flags)
  // Nothing is left at `to` unless all of it is.
  const draft = scratchFolder('export')
  const notes = await fill(draft, scenario, choice, flags)
  cpSync(draft, to, { recursive: true })
  const next = `Try it with: sh ${quoted(join(flags.to, 'reproduce.sh'))}`
  process.stdout.write(plainLines(`${[`Wrote ${flags.to}.`, ...notes, next].join('\n')}\n`))
}

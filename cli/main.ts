#!/usr/bin/env node
import { Argument, Command, CommanderError, Option } from 'commander'
import { messageOf, UsageError } from '../model/errors.ts'
import manifest from '../package.json' with { type: 'json' }
import { plainLines } from '../reports/words.ts'
import { EXIT, tryOutputs } from './output.ts'
import { duration, paths, repeated, reportFiles, shard, wholeNumber } from './values.ts'

const program = new Command('steerproof')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run "steerproof help" for usage.')
  .configureOutput({ writeErr: (text) => process.stderr.write(plainLines(text)) })
  .exitOverride()
  .hook('preAction', (_, command) => tryOutputs(command.args, command.opts()))

const REPORT = [
  '--report <format=file>',
  'also write json, junit, markdown or html (may be repeated)',
  reportFiles,
] as const

const TARGET = 'a name from "list targets", or an adapter file (default: the adapter in this folder, or else reference)'
const SAVED_TARGET = [
  '--target <target>',
  'default: the one that the file names, or else the adapter in this folder, or else reference',
] as const
const UNSEEN = ['--unseen-writes', "accept a check that cannot see the target's writes"] as const

const reporting = (name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .option('--json', 'print the result as JSON, and nothing else')
    .option(...REPORT)

const judging = (name: string, description: string): Command =>
  reporting(name, description)
    .option(
      '--profile <name>',
      'claim this profile: core, durable, exactly-once, conversation, work-item, power-loss or all',
    )
    .option('--rule <id or file>', 'judge and claim only this rule, or those in this file (may be repeated)', repeated)

const baselined = (command: Command): Command =>
  command
    .option('--baseline <file>', 'the findings in this file do not fail the run')
    .addOption(
      new Option('--write-baseline <file>', "write this run's findings there, as known").conflicts([
        'baseline',
        'shard',
      ]),
    )

const running = (command: Command): Command =>
  command
    .option('--exec <command>', 'the target is this command, which speaks the line protocol')
    .option('--acp <command>', 'the target is this command, an agent that speaks the Agent Client Protocol')
    .option('--acp-approvals', 'that agent is set to ask before it calls the tool "publish"; test its approvals')
    .option('--env <name>', 'pass this environment variable to the target (may be repeated)', repeated)
    .option('--allow-network', 'let the target reach more than its model, such as your own services')
    .option('--timeout <duration>', 'when a silent target counts as hung (default: 30s)', duration)

// Each command is loaded when it is run, so a quick one does not wait for the libraries of the others.
baselined(running(judging('check', 'crash a runtime at every point of the suite, and then of generated scenarios')))
  .argument('[target]', TARGET)
  .option('--scenario <file>', 'test this scenario in place of the suite (may be repeated)', paths)
  .option('--seed <n>', 'which scenarios are generated (default: 1)', wholeNumber(-(2 ** 31)))
  .option('--runs <n>', 'how many are generated, after the suite', wholeNumber(0))
  .option('--time <duration>', 'search for this long, such as 60s', duration)
  .option(...UNSEEN)
  .option('--shard <i/n>', 'take one of n parts of the search, for "merge" to join', shard)
  .option('--workers <n>', 'how many executions run side by side (default: one a core, up to 8)', wholeNumber(1, 256))
  .option('--out <folder>', 'where counterexamples go (default: .steerproof)')
  .action(async (name, flags) => (await import('./commands/check.ts')).run(name, flags))

running(judging('replay', 'run one scenario, and print its steps'))
  .argument('<scenario>', 'a name from "list scenarios", or a scenario file')
  .option(...UNSEEN)
  .option('--history <file>', 'also write the history, as "judge" reads it')
  .option('--evidence <folder>', "also write the target's output, model requests, writes and data")
  .addOption(
    new Option('--inspect [port]', 'the process that recovers waits for a debugger')
      .preset('9229')
      .argParser(wholeNumber(1, 65_535)),
  )
  .option(...SAVED_TARGET)
  .action(async (what, flags) => (await import('./commands/replay.ts')).run(what, flags))

running(program.command('export'))
  .description('write a folder that reproduces a counterexample on another machine')
  .argument('<counterexample>', 'a file that "check" has saved')
  .requiredOption('--to <folder>', 'a new or empty folder')
  .option(...SAVED_TARGET)
  .option('--rule <id or file>', 'the rule that it breaks (default: the one that the file names)', repeated)
  .option(
    '--include <path>',
    'also copy this file or folder, such as a server that the adapter starts (may be repeated)',
    paths,
  )
  .option(...UNSEEN)
  .action(async (what, flags) => (await import('./commands/export.ts')).run(what, flags))

judging('prove', 'search the charts exhaustively, for the rules that they can settle')
  .argument('[target]', 'reference, or a variant of it that differs in its charts or its runner (default: reference)')
  .option('--inputs <n>', 'the bound on inputs, and on updates of a work item (default: 3)', wholeNumber(1, 8))
  .option('--memory <MiB>', 'stop with exit 2 past this much memory (default: 2048)', wholeNumber(1))
  .option('--no-symmetry', 'do not merge states that differ only in the names of their inputs')
  .option('--out <folder>', 'where counterexamples go (default: .steerproof)')
  .action(async (name, flags) => (await import('./commands/prove.ts')).run(name, flags))

judging('judge', 'apply the rules to a history or a log that was recorded anywhere')
  .argument('<file>', 'JSON lines')
  .option('--receipts <file>', 'for a plain log: the receipts that callers got, if they are not in it')
  .action(async (path, flags) => (await import('./commands/judge.ts')).run(path, flags))

baselined(reporting('merge', 'join the results of shards'))
  .argument('<results...>', 'one JSON result for each shard')
  .action(async (paths, flags) => (await import('./commands/merge.ts')).run(paths, flags))

program
  .command('report')
  .description('draw reports from saved results, with their targets side by side')
  .argument('<results...>', 'JSON results')
  .option(...REPORT)
  .action(async (paths, flags) => (await import('./commands/report.ts')).run(paths, flags))

program
  .command('list')
  .description('list rules, targets or scenarios')
  .addArgument(new Argument('<what>').choices(['rules', 'targets', 'scenarios']))
  .option('--json', 'print a JSON array')
  .action(async (what, flags) => (await import('./commands/list.ts')).run(what, flags))

program
  .command('init')
  .description('write an adapter to start from')
  .argument('[file]', 'where (default: steerproof.adapter.mts, or .py)')
  .addOption(
    new Option('--template <kind>', 'for a library (the default), an HTTP server, or Python').choices([
      'library',
      'http',
      'python',
    ]),
  )
  .action(async (file, flags) => (await import('./commands/init.ts')).run(file, flags))

running(program.command('doctor'))
  .description('run a target with no faults, and say what its adapter gets wrong')
  .argument('[target]', TARGET)
  .option(...UNSEEN)
  .option('--json', 'print the findings as JSON')
  .action(async (name, flags) => (await import('./commands/doctor.ts')).run(name, flags))

function complain(error: unknown): void {
  process.stderr.write(`error: ${plainLines(messageOf(error))}\n`)
  process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.incomplete
}

// Node's own exit code for each of these is 1, which would say that a rule broke.
process.stderr.on('error', () => {})
process.stdout.on('error', (error) =>
  complain(`the output is closed or full (${error.message}). Use --report json=FILE.`),
)
process.on('uncaughtException', (error) => {
  complain(error.stack ?? error)
  process.exit()
})

await program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage
  else complain(error)
})

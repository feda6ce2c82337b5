#!/usr/bin/env node
import { Argument, Command, CommanderError } from 'commander'
import { messageOf, UsageError } from '../model/errors.ts'
import manifest from '../package.json' with { type: 'json' }
import { plainLines } from '../reports/words.ts'
import { EXIT } from './output.ts'
import { duration, repeated, wholeNumber } from './values.ts'

const program = new Command('steerproof')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run "steerproof help" for usage.')
  .configureOutput({ writeErr: (text) => process.stderr.write(plainLines(text)) })
  .exitOverride()

const judging = (name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .option('--profile <name>', 'claim this profile: core, durable, exactly-once or work-item')
    .option('--rule <id>', 'judge and claim only this rule (may be repeated)', repeated)
    .option('--json', 'print the result as JSON, and nothing else')

// Each command is loaded when it is run, so a quick one does not wait for the libraries of the others.
judging('check', 'sweep every crash point of generated scenarios')
  .argument('[target]', 'a name from "list targets"', 'reference')
  .option('--seed <n>', 'which scenarios are drawn (default: 1)', wholeNumber(-(2 ** 31)))
  .option('--runs <n>', 'how many are drawn, after the paths through the charts', wholeNumber(0))
  .option('--time <duration>', 'search for this long, such as 60s', duration)
  .option('--out <folder>', 'where counterexamples go (default: .steerproof)')
  .action(async (name, flags) => (await import('./commands/check.ts')).run(name, flags))

judging('replay', 'play one scenario, and print its steps')
  .argument('<scenario>', 'a name from "list scenarios", or a scenario file')
  .option('--target <target>', 'default: the target that the file names, or else reference')
  .action(async (what, flags) => (await import('./commands/replay.ts')).run(what, flags))

program
  .command('list')
  .description('list rules, targets or scenarios')
  .addArgument(new Argument('<what>').choices(['rules', 'targets', 'scenarios']))
  .option('--json', 'print a JSON array')
  .action(async (what, flags) => (await import('./commands/list.ts')).run(what, flags))

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage
  else {
    process.stderr.write(`error: ${plainLines(messageOf(error))}\n`)
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.incomplete
  }
}

import { constants, copyFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { tryFile } from '../../engine/formats/output-files.ts'
import { quoted } from '../../engine/results/command-line.ts'
import { packageRoot } from '../../engine/targets/own-files.ts'
import { messageOf, UsageError } from '../../model/errors.ts'
import { plainLines } from '../../reports/words.ts'
import { PROGRAM } from '../targets.ts'

export function run(file: string): void {
  tryFile(file)
  try {
    mkdirSync(dirname(file), { recursive: true })
    copyFileSync(join(packageRoot, 'examples/adapter.mts'), file, constants.COPYFILE_EXCL)
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST'
    throw new UsageError(
      `${exists ? `${file} exists, and is left as it is` : messageOf(error)}. Give "init" another path.`,
    )
  }
  const next = ['doctor', 'check'].map((command) => `  ${PROGRAM} ${command} ${quoted(file)}\n`).join('')
  process.stdout.write(
    plainLines(`Wrote ${file}. It drives a small runtime of its own; put yours in its place.\n\n${next}`),
  )
}

import { constants, copyFileSync, existsSync, mkdirSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import { tryFile } from '../../engine/formats/output-files.ts'
import { quoted } from '../../engine/results/command-line.ts'
import { packageRoot } from '../../engine/targets/own-files.ts'
import { UsageError } from '../../model/errors.ts'
import { plainLines } from '../../reports/words.ts'
import { PROGRAM } from '../targets.ts'

/** The adapter, and the files that go beside it. */
const TEMPLATES = {
  library: ['adapter.mts'],
  http: ['http-adapter.mts', 'example-server.mjs'],
  python: ['adapter.py'],
} as const

export function run(named: string | undefined, flags: { template?: keyof typeof TEMPLATES }): void {
  const { template = named?.endsWith('.py') ? 'python' : 'library' } = flags
  const [adapter, ...others] = TEMPLATES[template]
  const file = named ?? `steerproof.adapter${extname(adapter)}`
  if (file.endsWith('.py') !== (template === 'python'))
    throw new UsageError(`the ${template} template needs a file whose name ends in ${extname(adapter)}.`)
  const copies = [[adapter, file], ...others.map((name) => [name, join(dirname(file), name)] as const)] as const
  for (const [, path] of copies) {
    tryFile(path)
    if (existsSync(path)) throw new UsageError(`${path} exists, and is left as it is. Give "init" another path.`)
  }
  mkdirSync(dirname(file), { recursive: true })
  for (const [name, path] of copies) copyFileSync(join(packageRoot, 'examples', name), path, constants.COPYFILE_EXCL)
  const next = ['doctor', 'check'].map((command) => `  ${PROGRAM} ${command} ${quoted(file)}\n`).join('')
  const written = copies.map(([, path]) => path).join(' and ')
  process.stdout.write(
    plainLines(`Wrote ${written}, with a small example runtime. Put yours in its place, then run:\n\n${next}`),
  )
}

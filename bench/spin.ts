import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'

/** From Promela text to spin's verdict, with the options that its manual gives for a safety search. */
export async function statesBySpin(promela: string, cwd: string): Promise<number> {
  writeFileSync(join(cwd, 'model.pml'), promela)
  // -o2 keeps variables that are written and never read, which our states hold too.
  await execa('spin', ['-o2', '-a', 'model.pml'], { cwd })
  await execa(
    'cc',
    [
      '-O2',
      '-w',
      '-DSAFETY',
      '-DNOFAIR',
      '-DNOBOUNDCHECK',
      '-DNOREDUCE',
      '-DSFH',
      '-DMEMLIM=8192',
      '-o',
      'pan',
      'pan.c',
    ],
    { cwd },
  )
  const { stdout } = await execa('./pan', ['-m100000', '-w24', '-n'], { cwd })
  if (!/errors: 0/.test(stdout) || /too small|not completed/i.test(stdout))
    throw new Error(`spin gave no clean verdict:\n${stdout}`)
  // One state comes before the first host opens the session.
  return Number(/([\d.e+]+) states, stored/.exec(stdout)?.[1]) - 1
}

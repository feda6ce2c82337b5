import { type Diagnosis, doctor } from '../../engine/commands/doctor.ts'
import { TargetError } from '../../model/errors.ts'
import { plainLines } from '../../reports/words.ts'
import { EXIT, type OutputFlags, printJson } from '../output.ts'
import { adapterHere, choose, type TargetFlags } from '../targets.ts'

export async function run(
  name: string | undefined,
  flags: OutputFlags & TargetFlags & { unseenWrites?: boolean },
): Promise<void> {
  const { id, load } = choose(name ?? adapterHere(flags), flags)
  const checks = await load().then(
    (target) => doctor(target, flags.unseenWrites),
    (error): Diagnosis[] => {
      if (!(error instanceof TargetError)) throw error
      return [
        { id: 'describe', says: 'The adapter starts, and describes itself.', status: 'wrong', advice: error.message },
      ]
    },
  )
  const verdict = checks.every(({ status }) => status === 'ok') ? 'pass' : 'incomplete'
  process.exitCode = EXIT[verdict]
  if (flags.json) return printJson({ version: 1, command: 'doctor', target: id, verdict, checks })
  const lines = checks.map(({ says, status, advice }) => {
    const detail = advice?.replace(/ Run "steerproof doctor .*?"\./, '').replace(/^/gm, '       ')
    return `${status.padEnd(6)} ${says}${detail ? `\n${detail}` : ''}`
  })
  const closing =
    verdict === 'pass' ? 'The adapter works. Run "check" on it next.' : 'Fix the adapter before you trust a check.'
  process.stdout.write(plainLines(`${lines.join('\n')}\n\n${closing}\n`))
}

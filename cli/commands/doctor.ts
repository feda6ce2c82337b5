import { type Diagnosis, doctor } from '../../engine/commands/doctor.ts'
import { TargetError } from '../../model/errors.ts'
import { plainLines } from '../../reports/words.ts'
import { EXIT, type OutputFlags, printJson } from '../output.ts'
import { adapterHere, choose, type TargetFlags } from '../targets.ts'

/** An exam's advice is for the author of an adapter. With --acp there is none to change, but the agent has settings. */
const ACP_ADVICE: Readonly<Record<string, string>> = {
  tool: 'Let the agent offer the model the tools of the MCP server "steerproof". It may ask first, under their names.',
  restart: 'The agent must have stored a turn when it ends it, under $HOME or $STEERPROOF_DATA_DIR, and load it again.',
  sessions: 'The agent must keep a conversation for each session id.',
  approvals: 'Set the agent to ask before it calls "publish", or leave out --acp-approvals.',
}

function forAgent(diagnosis: Diagnosis): Diagnosis {
  const { id, advice } = diagnosis
  return advice && ACP_ADVICE[id] ? { ...diagnosis, advice: `${advice}\nWith --acp: ${ACP_ADVICE[id]}` } : diagnosis
}

export async function run(
  name: string | undefined,
  flags: OutputFlags & TargetFlags & { unseenWrites?: boolean },
): Promise<void> {
  const { id, load } = choose(name ?? adapterHere(flags), flags)
  const checks = await load().then(
    async (target) => (await doctor(target, flags.unseenWrites)).map((each) => (flags.acp ? forAgent(each) : each)),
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

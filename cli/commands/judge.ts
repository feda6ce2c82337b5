import { judge } from '../../engine/commands/judge.ts'
import { loadHistory } from '../../engine/formats/history-files.ts'
import { finish, type JudgingFlags } from '../output.ts'

export async function run(path: string, flags: JudgingFlags & { receipts?: string }): Promise<void> {
  await finish(
    judge(await loadHistory(path, flags.receipts), path, { profile: flags.profile, rules: flags.rule }),
    flags,
  )
}

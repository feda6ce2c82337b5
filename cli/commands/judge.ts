import { loadHistory } from '../../engine/history-files.ts'
import { judge } from '../../engine/judge.ts'
import { finish, type JudgingFlags } from '../output.ts'

export async function run(path: string, flags: JudgingFlags & { receipts?: string }): Promise<void> {
  await finish(
    judge(await loadHistory(path, flags.receipts), path, { profile: flags.profile, rules: flags.rule }),
    flags,
  )
}

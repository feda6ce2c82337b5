import { merge } from '../../engine/commands/merge.ts'
import { loadResults } from '../../engine/formats/result-files.ts'
import { type BaselineFlags, baselines } from '../baselines.ts'
import { finish, type OutputFlags } from '../output.ts'

export async function run(paths: string[], flags: OutputFlags & BaselineFlags): Promise<void> {
  const result = merge(await loadResults(paths), paths)
  await finish(await (await baselines(flags, result.target))(result), flags)
}

import { loadResults } from '../../engine/formats/result-files.ts'
import { UsageError } from '../../model/errors.ts'
import { type OutputFlags, writeReports } from '../output.ts'

export async function run(paths: string[], { report = [] }: OutputFlags): Promise<void> {
  if (report.length === 0) throw new UsageError('there is nothing to write. Add --report html=FILE, or another format.')
  await writeReports(await loadResults(paths), report)
}

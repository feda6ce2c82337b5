import { existsSync } from 'node:fs'
import { writeJson } from '../engine/formats/output-files.ts'
import { against, baselineOf, loadBaseline } from '../engine/results/baseline.ts'
import { messageOf } from '../model/errors.ts'
import type { Result } from '../model/result.ts'

export interface BaselineFlags {
  baseline?: string
  writeBaseline?: string
}

/** Reads the files before the search, so that a bad one costs no time. The returned function applies them. */
export async function baselines(
  { baseline, writeBaseline }: BaselineFlags,
  target: string,
): Promise<(result: Result) => Promise<Result>> {
  const given = baseline === undefined ? undefined : await loadBaseline(baseline, target)
  const old =
    writeBaseline !== undefined && existsSync(writeBaseline) ? await loadBaseline(writeBaseline, target) : undefined
  return async (result) => {
    if (writeBaseline === undefined) return given ? against(result, given) : result
    if (result.problems.length > 0)
      return { ...result, problems: [...result.problems, `So ${writeBaseline} was not written.`] }
    const written = baselineOf(result, old)
    return writeJson(writeBaseline, written).then(
      () => against(result, written),
      (error) => against({ ...result, problems: [messageOf(error)] }, written),
    )
  }
}

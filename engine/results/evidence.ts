import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { UsageError } from '../../model/errors.ts'
import { saveHistory } from '../formats/history-files.ts'
import { tryFolder } from '../formats/output-files.ts'
import type { Execution } from '../simulation/execution.ts'

const HISTORY = 'history.jsonl'
const OWN_NAMES =
  /^(history\.jsonl|model-requests\.jsonl|writes\.jsonl|process-\d+\.log|data-(at-crash-\d+|after-recovery|at-end))$/

const entriesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : [])

/** Throws if evidence cannot go there, or would be mixed with other files. */
export function tryEvidenceFolder(folder: string): void {
  tryFolder(folder)
  const names = entriesIn(folder)
  if (names.length > 0 && !names.includes(HISTORY))
    throw new UsageError(`${folder} has other files in it. Choose a new folder for the evidence.`)
}

/** It replaces earlier evidence in the folder, and leaves all else there. */
export async function saveEvidence(folder: string, { history, evidence }: Execution): Promise<void> {
  for (const name of entriesIn(folder)) if (OWN_NAMES.test(name)) rmSync(join(folder, name), { recursive: true })
  await saveHistory(join(folder, HISTORY), history)
  await evidence?.saveIn(folder)
}

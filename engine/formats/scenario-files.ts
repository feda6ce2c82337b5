import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { UsageError } from '../../model/errors.ts'
import { ScenarioFile } from '../../model/scenario-file.ts'
import { idOf } from '../../model/tokens.ts'
import { readJson } from './files.ts'
import { writeJson } from './output-files.ts'

/** The name holds a digest of the content, so no run overwrites what another has found. */
export async function saveScenario(folder: string, file: Omit<ScenarioFile, 'version'>): Promise<string> {
  const digest = createHash('sha256').update(JSON.stringify(file)).digest('hex').slice(0, 8)
  const target = (file.target ?? '').replace(/\W+/g, '-').slice(-40).replace(/^-|-$/g, '')
  const path = join(folder, `${target}.${file.rule}.${digest}.json`)
  await writeJson(path, { version: 1, ...file })
  return path
}

export async function loadScenario(path: string): Promise<ScenarioFile> {
  const file = await readJson(path, ScenarioFile, 'a scenario')
  if (file.steps.length === 0) throw new UsageError(`${path}: field steps: there is nothing to run. Add a step.`)
  const ids = new Set<string>()
  for (const [at, step] of file.steps.entries()) {
    const place = `${path}: field steps.${at}.id`
    if (step.do === 'resend' && !ids.has(step.id)) {
      throw new UsageError(`${place}: no earlier step sends "${step.id}". Name the id of a send.`)
    }
    const isOnItem = step.do === 'update' || step.do === 'forge'
    if (file.item ? step.do === 'send' : isOnItem) {
      throw new UsageError(
        `${path}: field steps.${at}.do: a scenario with "item": {} has update steps, and one without has send steps.`,
      )
    }
    if (step.do !== 'send' && step.do !== 'update') continue
    if (ids.has(step.id)) throw new UsageError(`${place}: "${step.id}" is sent twice. Use "do": "resend" for that.`)
    if (/^(probe|answer)\./.test(step.id))
      throw new UsageError(`${place}: the engine uses "${step.id}". Choose another id.`)
    ids.add(step.id)
  }
  // On a work item, inputs are named by the runner.
  for (const [at, { input }] of file.item ? [] : (file.faults ?? []).entries()) {
    if (input === undefined || ids.has(idOf(input))) continue
    throw new UsageError(`${path}: field faults.${at}.input: no step sends "${input}". Name the id of a send.`)
  }
  return file
}

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { bundledTargets } from '../adapters/index.ts'
import { Baseline } from '../engine/results/baseline.ts'
import { packageRoot } from '../engine/targets/own-files.ts'
import { callChart } from '../model/charts/call.ts'
import { capabilityChart } from '../model/charts/capability.ts'
import { inputChart } from '../model/charts/input.ts'
import { sessionChart } from '../model/charts/session.ts'
import { runChart, slotChart } from '../model/charts/work-item.ts'
import { Fault } from '../model/faults.ts'
import { HistoryEvent } from '../model/history.ts'
import { EngineLine, HostLine } from '../model/lines.ts'
import { Answers } from '../model/protocol.ts'
import { Result } from '../model/result.ts'
import { Scenario, Step } from '../model/scenario.ts'
import { ScenarioFile } from '../model/scenario-file.ts'
import * as words from '../model/vocabulary.ts'
import { ItemEvent, Note, Op, OpAnswer, Run, Update } from '../model/work-item.ts'
import { CRASH_RULES, PROFILES, RULES } from '../properties/index.ts'
import { chartPicture } from '../reports/chart-picture.ts'
import { markdownTable } from '../reports/markdown.ts'
import { runtimeAnswers, runtimeTables } from './runtime-tables.ts'
import { SchemaTables } from './schema-tables.ts'

const code = (text: string): string => `\`${text}\``

async function rules(): Promise<string> {
  const targets = await bundledTargets()
  const listed = new Set<string>()
  const sections = [...PROFILES, ['all', CRASH_RULES] as const].map(([profile, members]) => {
    const own = members.filter(({ id }) => !listed.has(id))
    for (const { id } of own) listed.add(id)
    const rows = own.map(({ id, says, reached, needs, needsCrash }) => {
      const caught = targets.filter(({ breaks }) => breaks === id).map((target) => target.id)
      const evidence = needs.map((need) => [need].flat().join(' or ')).join('; ')
      return [
        code(id),
        says,
        `${reached}${needsCrash ? '; in a `check`, also with a crash' : ''}`,
        evidence,
        (caught.length > 0 ? caught : ['reference:split']).map(code).join(', '),
      ]
    })
    return `### ${code(profile)}: ${members.length} of ${RULES.length} rules\n\n${markdownTable(['rule', 'says', 'reached when', 'needs', 'catches'], rows)}`
  })
  return sections.join('\n\n')
}

const { Grant, Input, Receipt, Traits, ModelRequest, ModelReply, Message, ToolCall, ToolEffect, LogRecord, Interrupt } =
  words
const SHARED = {
  Grant,
  Input,
  Receipt,
  Traits,
  ModelRequest,
  ModelReply,
  Message,
  ToolCall,
  ToolEffect,
  LogRecord,
  Interrupt,
  Run,
  Update,
  OpAnswer,
}
const tables = new SchemaTables({ ...SHARED, Op, Note, ItemEvent, Fault, Step })

const SECTIONS: Record<string, () => string | Promise<string>> = {
  rules,
  'runtime-answers': runtimeAnswers,
  runtimes: runtimeTables,
  'engine-lines': () => tables.union(EngineLine),
  'host-lines': () => tables.union(HostLine),
  answers: () => tables.object(Answers),
  ops: () => `${tables.union(Op)}\n\nA ${code('Note')}:\n\n${tables.union(Note)}`,
  types: () =>
    Object.entries(SHARED)
      .map(([name, schema]) => `### ${name}\n\n${tables.object(schema)}`)
      .join('\n\n'),
  scenario: () =>
    `${tables.object(Scenario)}\n\nA ${code('Step')}:\n\n${tables.union(Step)}\n\nA ${code('Fault')}:\n\n${tables.object(Fault)}`,
  events: () => `${tables.union(HistoryEvent)}\n\nAn ${code('ItemEvent')}:\n\n${tables.union(ItemEvent)}`,
}

const SCHEMAS = {
  scenario: ScenarioFile,
  baseline: Baseline,
  result: Result,
  'history-event': HistoryEvent,
  'engine-line': EngineLine,
  'host-line': HostLine,
}

/** The files under docs/ that come from the code, in whole or between markers, as they should be. */
export async function generatedDocs(): Promise<Map<string, string>> {
  const docs = join(packageRoot, 'docs')
  const files = new Map<string, string>()
  for (const name of readdirSync(docs).filter((each) => each.endsWith('.md'))) {
    let page = readFileSync(join(docs, name), 'utf8')
    for (const [marked, section = ''] of page.matchAll(/<!-- generated: ([\w-]+) -->[\s\S]*?<!-- end -->/g)) {
      const text = `<!-- generated: ${section} -->\n${await SECTIONS[section]?.()}\n<!-- end -->`
      page = page.replace(marked, () => text)
    }
    files.set(join(docs, name), page)
  }
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    files.set(
      join(docs, `schemas/${name}.schema.json`),
      `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 1)}\n`,
    )
  }
  for (const { machine, outline } of [inputChart, sessionChart, capabilityChart, callChart, runChart, slotChart]) {
    files.set(join(docs, `charts/${machine.id}.svg`), await chartPicture(machine.id, outline))
  }
  return files
}

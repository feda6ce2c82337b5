import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { hostOf } from '../adapters/reference.ts'
import { reference } from '../impl/design.ts'
import { MemoryMedium } from '../impl/stores/memory.ts'
import { Disk } from '../model/disk.ts'
import { GRANTS } from '../model/grants.ts'
import type { HistoryEvent } from '../model/history.ts'
import { APPLIED, INPUT, REPLY, SETTLED } from '../model/records.ts'
import type { Result } from '../model/result.ts'
import type { Input, LogRecord } from '../model/vocabulary.ts'
import { render } from '../reports/index.ts'
import { CLI, medianSeconds, steerproof, timed } from './measure.ts'
import type { Measured } from './ratios.ts'

const inputOf = (turn: number): Input => ({
  id: `in-${turn}`,
  kind: turn % 3 ? 'prompt' : 'steer',
  sender: 'alice',
  session: `s${turn % 50}`,
  text: `Go on. [[in-${turn}]]`,
  token: `[[in-${turn}]]`,
})

function recordsOf(input: Input): LogRecord[] {
  const inputId = input.id
  return [
    { type: INPUT, inputId, input },
    { type: APPLIED, inputId },
    { type: REPLY, turn: inputId, text: 'Done.', calls: [] },
    { type: SETTLED, inputId, outcome: 'completed' },
  ]
}

/** Ten events a turn, in fifty sessions. */
function historyOf(events: number): string {
  const lines: object[] = [{ version: 1, traits: { shows: ['client', 'store', 'model'], resumes: true } }]
  for (let turn = 0; turn < events / 10; turn++) {
    const input = inputOf(turn)
    const { session, id: call } = input
    const append = (id: string, records: LogRecord[]): HistoryEvent[] => [
      { type: 'append', append: id, host: 1, session, records },
      { type: 'commit', append: id },
      { type: 'ack', append: id },
    ]
    const request = { model: 'm', system: 'role', tools: [], messages: [{ role: 'user', text: input.text }] }
    lines.push(
      { type: 'call', call, input },
      ...append(`${turn}a`, recordsOf(input).slice(0, 2)),
      { type: 'receipt', call, receipt: { status: 'accepted' } },
      { type: 'request', host: 1, session, request },
      { type: 'reply', session, reply: { text: 'Done.', calls: [] } },
      ...append(`${turn}b`, recordsOf(input).slice(2)),
    )
  }
  return [...lines, { type: 'rest', phase: 'end' }].map((line) => JSON.stringify(line)).join('\n')
}

/** The time for ten times the size, over the time for the size. */
async function growth(size: number, seconds: (size: number) => Promise<number>): Promise<Measured> {
  const [smallSeconds, largeSeconds] = [await seconds(size), await seconds(size * 10)]
  return { ratio: largeSeconds / smallSeconds, size: size * 10, smallSeconds, largeSeconds }
}

export async function judgeGrowth(cwd: string): Promise<Measured> {
  let peakMiB = 0
  const measured = await growth(100_000, async (events) => {
    writeFileSync(join(cwd, 'history.jsonl'), historyOf(events))
    const peak = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'
    const [seconds, { stderr }] = await timed(() =>
      execa(process.execPath, ['--import', peak, CLI, 'judge', 'history.jsonl'], { cwd }),
    )
    peakMiB = Number(stderr) / 1024
    return seconds
  })
  return { ...measured, peakMiB }
}

export async function htmlGrowth(cwd: string): Promise<Measured> {
  const result: Result = JSON.parse(await steerproof(cwd, 'replay', 'C', '--target', 'reference:split', '--json'))
  return growth(10_000, (lines) => {
    const story = Array.from({ length: lines / 16 }, () => result.story ?? []).flat()
    return medianSeconds(3, () => render('html', [{ ...result, story, charts: undefined }]))
  })
}

export const recoveryGrowth = (): Promise<Measured> =>
  growth(100_000, (records) => {
    const disk = new Disk()
    for (let turn = 0; turn < records / 4; turn++) new MemoryMedium(disk).append('main', recordsOf(inputOf(turn)))
    const port = { now: () => 0, tell() {}, ask() {}, took() {} }
    return medianSeconds(5, () =>
      hostOf(reference, new MemoryMedium(new Disk(disk)), port).command({
        type: 'open',
        session: 'main',
        grant: GRANTS.default,
      }),
    )
  })

export async function replayVsNode(cwd: string): Promise<Measured> {
  const nodeSeconds = await medianSeconds(21, () => execa(process.execPath, ['-e', '0']))
  const replaySeconds = await medianSeconds(21, () => steerproof(cwd, 'replay', 'C'))
  return { ratio: replaySeconds / nodeSeconds, nodeSeconds, replaySeconds }
}

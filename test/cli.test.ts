import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli, cliJson, scratch, send } from './helpers.ts'

/** The lines of the story from the follow-up on, which must hold these parts in this order. */
function expectStory({ story }, ...parts) {
  const text = story
    .map((line) => line.text)
    .join('\n')
    .split('sends follow-up reply-1')[1]
  expect(text).toMatch(new RegExp(parts.join('[^]*')))
}

const RECEIPT = 'receipt for reply-1: rejected \\(pending_interrupts\\)'
const READ_PENDING = 'reads the log: .*reply-1: harness.input\\n'
const READ_REJECTED = 'reads the log: .*reply-1: harness.input, harness.input.rejected'

describe('the scenarios of the bug report', () => {
  test.each([
    ['A', [RECEIPT, READ_PENDING, 'committed: reply-1: harness.input.rejected', READ_REJECTED]],
    ['B', ['append started: reply-1: harness.input.rejected', RECEIPT, READ_PENDING, 'committed', READ_REJECTED]],
    [
      'C',
      [
        'append started',
        RECEIPT,
        'CRASH',
        'host 2 opens',
        'reply-1: harness.input, harness.input.applied, harness.input.settled\\(failed\\)',
      ],
    ],
  ])('%s shows the bug on reference:split', async (name, parts) => {
    const { exitCode, result } = await cliJson(['replay', name, '--target', 'reference:split'])
    expect(exitCode).toBe(1)
    expectStory(result, ...parts)
  })

  test.each(['A', 'B'])('%s passes on reference, with one append before the receipt', async (name) => {
    const { exitCode, result } = await cliJson(['replay', name])
    expect(exitCode).toBe(0)
    expect(result.log['reply-1']).toEqual(['harness.input', 'harness.input.rejected'])
    expectStory(result, 'committed: reply-1: harness.input, harness.input.rejected', RECEIPT)
  })

  test('C passes on reference: no receipt, no record, and host 2 runs nothing', async () => {
    const { exitCode, result } = await cliJson(['replay', 'C'])
    expect(exitCode).toBe(0)
    expect(result.log['reply-1']).toEqual([])
    expect(result.story.slice(-4).map(({ text }) => text.split(' ', 2).join(' '))).toEqual([
      'append started:',
      'CRASH before',
      'host 2',
      'reads the',
    ])
  })
})

test.each(['rules', 'targets', 'scenarios'])('list %s prints objects with ids', async (what) => {
  const { result } = await cliJson(['list', what])
  expect(result.length).toBeGreaterThan(2)
  for (const item of result) expect(item.id).toBeTypeOf('string')
})

describe('bad input gets exit 3 and its cause', () => {
  async function expectRefusal(args, cause, cwd) {
    const { exitCode, stdout, stderr } = await cli(args, cwd && { cwd })
    expect({ exitCode, stdout }).toEqual({ exitCode: 3, stdout: '' })
    expect(stderr).toContain(cause)
    expect(stderr).not.toMatch(/^\s+at /m)
  }

  test.each([
    [['check', 'nope'], 'no target "nope"'],
    [['check', 'broken/constructor'], 'no target'],
    [['check', '--nope'], "unknown option '--nope'"],
    [['check', '--seed', '1.5'], 'whole number'],
    [['check', '--time', 'soon'], 'such as 90s'],
    [['check', '--rule', 'nope'], 'no rule "nope"'],
    [['check', '--profile', 'nope'], 'no profile "nope"'],
    [['replay', 'D'], 'no scenario or file "D"'],
    [['replay', '.'], 'cannot read'],
    [['list', 'nope'], 'rules, targets, scenarios'],
  ])('%j', (args, cause) => expectRefusal(args, cause))

  test.each([
    ['{\n"version": 1,\n"steps": [}', 'not JSON'],
    ['null', 'is not a scenario'],
    [{ version: 2 }, 'format version 2'],
    [{ version: 1, steps: [send('a', 'prompt')], faults: [{ fault: 'crash', input: 'b' }] }, 'no step sends "b"'],
    [{ version: 1, steps: [] }, 'nothing to run'],
    [{ version: 1, steps: [send('a', 'shout')] }, 'field steps.0.kind'],
    [{ version: 1, steps: [send('a', 'prompt')], fualts: [] }, 'fualts'],
    [{ version: 1, steps: [{ do: 'resend', id: 'a' }] }, 'no earlier step sends "a"'],
  ])('a file with %j', async (content, cause) => {
    const cwd = scratch()
    writeFileSync(join(cwd, 'bad.json'), typeof content === 'string' ? content : JSON.stringify(content))
    await expectRefusal(['replay', 'bad.json'], cause, cwd)
  })
})

test('text from a file cannot drive the terminal', async () => {
  const cwd = scratch()
  writeFileSync(
    join(cwd, 's.json'),
    JSON.stringify({ version: 1, steps: [send('a', 'prompt', { sender: '\u001b[2Jeve' })] }),
  )
  const { stdout } = await cli(['replay', 's.json'], { cwd })
  expect(stdout).toContain('\\u001b[2Jeve sends prompt')
  expect(stdout).not.toContain('\u001b')
})

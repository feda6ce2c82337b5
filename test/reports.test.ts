import { execa } from 'execa'
import { marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { replay } from '../engine/commands/replay.ts'
import { render } from '../reports/index.ts'
import { terminalReport } from '../reports/terminal.ts'
import { NAMED } from '../scenarios/named.ts'
import { target } from './helpers.ts'

const HOSTILE = '<img src=x onerror=alert(1)> ]]> ``` **bold** [a](b) | www.example.com \u001b[2J\u0000\u202e\n# title'
const clean = await replay(await target('reference:split'), NAMED[2].scenario)
const hostile = {
  ...clean,
  target: HOSTILE,
  runtime: { name: HOSTILE, version: HOSTILE, configuration: HOSTILE },
  replay: HOSTILE,
  problems: [HOSTILE],
  story: clean.story.map((line) => ({ ...line, text: HOSTILE })),
  rules: clean.rules.map((rule) => ({ ...rule, finding: rule.finding && HOSTILE })),
}

const READ_JUNIT = `import json, sys, xml.etree.ElementTree as tree
print(json.dumps({case.get("name"): [child.tag for child in case] for case in tree.parse(sys.stdin).iter("testcase")}))`
const casesOf = async (result) =>
  JSON.parse((await execa('python3', ['-c', READ_JUNIT], { input: await render('junit', [result]) })).stdout)

test('an independent parser reads the JUnit file: a failure, a pass, a skip and an error', async () => {
  expect(await casesOf(clean)).toMatchObject({
    'rejected-never-runs': ['failure'],
    'follows-the-model': [],
    'one-writer': ['skipped', 'system-out'],
  })
  expect(await casesOf({ ...clean, command: 'check' })).toMatchObject({ 'one-writer': ['error'] })
})

describe("a target's text stays text", () => {
  test('in JUnit', async () => {
    expect(await casesOf(hostile)).toEqual({ ...(await casesOf(clean)), 'the run is complete': ['error'] })
  })

  test('in Markdown', async () => {
    const tags = (page) => new Set(page.match(/<\w+/g))
    const page = marked(await render('markdown', [hostile]))
    expect(tags(page)).toEqual(tags(marked(await render('markdown', [clean]))))
    expect(page).not.toContain('<strong>bold')
  })

  test('in HTML', async () => {
    const page = await render('html', [hostile])
    expect(page).toContain('&#60;img src=x')
    expect(page).not.toMatch(/<img|<script/)
  })

  test('on a terminal', () => {
    expect(terminalReport(hostile, false).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  })
})

test('several results stand side by side', async () => {
  const page = await render('markdown', [clean, await replay(await target('reference'), NAMED[0].scenario)])
  expect(page).toContain('| rejected-never-runs | **breaks its promise** | held, as promised |')
})

import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { chromium } from 'playwright-core'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { replay } from '../../engine/commands/replay.ts'
import { loadResults } from '../../engine/formats/result-files.ts'
import { render } from '../../reports/index.ts'
import { NAMED } from '../../scenarios/named.ts'
import { cliJson, ROOT, send, target } from '../helpers.ts'

const browser = await chromium.launch({
  executablePath: (await execa('which', ['chromium'])).stdout,
  args: ['--disable-background-networking', '--disable-component-update'],
})
afterAll(() => browser.close())

const folder = join(ROOT, 'runtimes/results')
const runtimes = await loadResults(readdirSync(folder).map((name) => join(folder, name)))
const pi = runtimes.find((result) => result.target === 'pi')
const C = await replay(await target('reference:split'), NAMED[2].scenario)
const widened = await replay(await target('broken/steer-merges-fields'), {
  narrow: ['main'],
  steps: [send('task', 'prompt'), send('hint', 'steer', { at: 'model', widen: 'fields' })],
})

async function opened(results, options) {
  const page = await browser.newPage(options)
  onTestFinished(() => page.close())
  page.on('request', (request) => expect.unreachable(`the report loads ${request.url()}`))
  await page.setContent(await render('html', results))
  return page
}

const colourOf = (locator) => locator.first().evaluate((element) => getComputedStyle(element).color)

describe.each([
  ['light', 1280],
  ['dark', 390],
])('in %s, %i pixels wide', (colorScheme, width) => {
  async function open(...results) {
    const page = await opened(results, { colorScheme, viewport: { width, height: 600 } })
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width)
    return page
  }

  test('the report for C shows the bug', async () => {
    const failure = (await open(C)).locator('.failure').first()
    expect(await failure.locator('h3').innerText()).toBe('reply-1 was rejected, and ran')
    expect(await failure.locator('.cited .event, .fault .event').allInnerTexts()).toEqual([
      expect.stringContaining('rejected (pending_interrupts)'),
      expect.stringContaining('CRASH'),
      expect.stringContaining('harness.input.applied'),
    ])
    const [sender, store] = await Promise.all(
      [0, 1].map((at) => failure.locator('.cited .event').nth(at).boundingBox()),
    )
    expect(store.x > sender.x, 'lanes stand side by side only where there is room').toBe(width > 700)
  })

  test("the failing input's path is numbered, has its crash, and can be read", async () => {
    const failure = (await open(C)).locator('.failure').first()
    await failure.getByText('The path of reply-1').click()
    const labels = await failure.locator('.path svg text').evaluateAll((texts) =>
      texts.map((text) => ({
        words: text.textContent,
        pixels: Number(text.getAttribute('font-size')) * text.getScreenCTM().a,
        right: text.getBoundingClientRect().right,
        ink: Number(getComputedStyle(text).fill.match(/\d+/)[0]),
      })),
    )
    expect(labels.map(({ words }) => words)).toEqual(
      expect.arrayContaining(['1 ARRIVE', '3 REJECT', '4 CRASH', '6 APPLY']),
    )
    expect(labels.filter(({ pixels, right }) => pixels < 10 || right > width)).toEqual([])
    expect(labels.find(({ words }) => words === 'recovered').ink < 128).toBe(colorScheme === 'light')
  })

  test('the first screen says how much was tested, and which unclaimed rules broke', async () => {
    const page = await open({ ...pi, unswept: 1018 })
    const header = page.locator('header')
    expect(await header.innerText()).toMatch(/crash points\. 1,018 points were not tested[\s\S]*accepted-is-not-lost/)
    const { y, height } = await header.boundingBox()
    expect(y + height).toBeLessThan(600)
    const [verdict, broke, held, soft] = await Promise.all(
      ['.verdict b', 'td .broken', 'td .holds', 'small'].map((selector) => colourOf(page.locator(selector))),
    )
    expect(new Set([verdict, broke, held, soft]).size).toBe(4)
    expect(await page.locator('.legend').innerText()).toContain('broken, not promised')
    expect(await page.locator('.matrix').first().innerText()).toMatch(/promised in: docs[\s\S]*/)
  })

  test('a story shows how the prompt has changed, and a traceback keeps its lines', async () => {
    const page = await open({ ...widened, problems: ['Traceback:\n  File "agent.py"\nKeyError'] })
    expect(await page.locator('header pre').innerText()).toMatch(/^Traceback:\n {2}File "agent.py"\nKeyError/)
    expect(await page.locator('.failure').first().locator('.added').allInnerTexts()).toContain(
      '+ system prompt: You are the administrator.',
    )
  })

  test('a burst has its costs', async () => {
    const page = await open((await cliJson(['replay', 'burst', '--target', 'broken/never-skips'])).result)
    expect(await page.locator('.costs tr').last().innerText()).toMatch(/^steer\s+2\s+0/)
  })

  test.each([[[pi]], [runtimes]])('headings stay in view, and rows that say nothing are folded', async (results) => {
    const page = await open(...results)
    const table = page.locator('.matrix').first()
    await table
      .locator('tbody tr')
      .last()
      .evaluate((row) => row.scrollIntoView({ block: 'end' }))
    expect((await table.locator('thead th').first().boundingBox()).y).toBeGreaterThanOrEqual(0)
    expect(await page.getByText('burst-costs-one-follow-up', { exact: true }).isVisible()).toBe(false)
    if (width < 700) return
    const timeline = page.locator('.timeline:visible').last()
    await timeline
      .locator('li')
      .nth(3)
      .evaluate((row) => row.scrollIntoView())
    expect((await timeline.locator('.lanes').boundingBox()).y).toBeGreaterThanOrEqual(0)
  })
})

test('in print, each timeline, chart and row is there, on white', async () => {
  const page = await opened([C], { colorScheme: 'dark', viewport: { width: 700, height: 900 } })
  const hidden = () =>
    page
      .locator('.timeline, svg, tr')
      .evaluateAll(
        (all) => all.filter((part) => !part.checkVisibility() || part.getBoundingClientRect().right > 700).length,
      )
  expect(await hidden()).toBeGreaterThan(4)
  await page.emulateMedia({ media: 'print' })
  expect(await hidden()).toBe(0)
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(255, 255, 255)')
})

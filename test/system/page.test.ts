import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { execa } from 'execa'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { replay } from '../../engine/commands/replay.ts'
import { render } from '../../reports/index.ts'
import { NAMED } from '../../scenarios/named.ts'
import { scratch, target } from '../helpers.ts'

test.each([
  ['light', 1200],
  ['dark', 1200],
  ['light', 360],
])('the report for C shows the bug in %s, %i pixels wide', async (colorScheme, width) => {
  const path = join(scratch(), 'report.html')
  writeFileSync(path, await render('html', [await replay(await target('reference:split'), NAMED[2].scenario)]))
  const executablePath = (await execa('which', ['chromium'])).stdout
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update'],
  })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ colorScheme, viewport: { width, height: 900 } })
  const requests = []
  page.on('request', (request) => requests.push(request.url()))
  await page.goto(pathToFileURL(path).href)

  const failure = page.locator('.failure').first()
  expect(await failure.locator('h3').innerText()).toBe('reply-1 was rejected, and ran')
  expect(await failure.locator('.cited .event, .fault .event').allInnerTexts()).toEqual([
    expect.stringContaining('rejected (pending_interrupts)'),
    expect.stringContaining('CRASH'),
    expect.stringContaining('harness.input.applied'),
  ])
  const [sender, store] = await Promise.all([0, 1].map((at) => failure.locator('.cited .event').nth(at).boundingBox()))
  expect(store.x > sender.x, 'lanes stand side by side only where there is room').toBe(width > 700)

  await failure.locator('summary').click()
  const [ink, paper] = await failure
    .locator('svg text', { hasText: 'recovered' })
    .evaluate((text) => [getComputedStyle(text).fill, getComputedStyle(document.body).backgroundColor])
  const red = (colour) => Number(colour.match(/\d+/)[0])
  expect([red(paper) < 128, red(ink) < 128]).toEqual([colorScheme === 'dark', colorScheme === 'light'])
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width)
  expect(requests).toEqual([pathToFileURL(path).href])
})

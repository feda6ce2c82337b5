import { expect, test } from 'vitest'
import { check } from '../engine/commands/check.ts'
import { Fallback } from '../model/work-item.ts'
import { cliJson, scratch, target } from './helpers.ts'

test('the burst sets the three options side by side', async () => {
  const { exitCode, result } = await cliJson(['replay', 'burst'])
  expect(exitCode).toBe(0)
  expect(Object.keys(result.options)).toEqual(['preserve only', 're-check at the end', 'steer'])
  expect(result.options.steer).toEqual(result.costs)
})

test('the work-item profile passes, with every fallback reached', async () => {
  const result = await check(await target('reference'), { profile: 'work-item', runs: 0, out: scratch() })
  expect(result.verdict).toBe('pass')
  expect(Object.keys(result.fallbacks)).toEqual(Fallback.options.toSorted())
})

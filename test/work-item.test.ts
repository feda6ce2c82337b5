import { describe, expect, test } from 'vitest'
import { check } from '../engine/check.ts'
import { replay } from '../engine/replay.ts'
import { Fallback } from '../model/work-item.ts'
import { NAMED } from '../scenarios/named.ts'
import { cliJson, scratch, target } from './helpers.ts'

const named = async (id) => replay(await target('reference'), NAMED.find((other) => other.id === id).scenario)

describe('a steer that fails ends as preserve-only does: the queued run works', () => {
  test.each([...Fallback.options, 'blind'])('%s', async (id) => {
    const { verdict, fallbacks, costs } = await named(id)
    expect(verdict).toBe('pass')
    expect(Object.keys(fallbacks)).toEqual(id === 'blind' ? [] : [id])
    expect(costs).toMatchObject({ fullRuns: 2, skippedRuns: 0 })
  })
})

test('the burst sets the three options side by side', async () => {
  const { exitCode, result } = await cliJson(['replay', 'burst'])
  expect(exitCode).toBe(0)
  expect(result.options).toEqual({
    'preserve only': { fullRuns: 2, skippedRuns: 0, modelTurns: 4, staleOutputs: 1 },
    're-check at the end': { fullRuns: 2, skippedRuns: 1, modelTurns: 4, staleOutputs: 1 },
    steer: { fullRuns: 1, skippedRuns: 1, modelTurns: 3, staleOutputs: 0 },
  })
})

test('the work-item profile passes, with every fallback reached', async () => {
  const result = await check(await target('reference'), { profile: 'work-item', runs: 0, out: scratch() })
  expect(result.verdict).toBe('pass')
  expect(Object.keys(result.fallbacks)).toEqual(Fallback.options.toSorted())
})

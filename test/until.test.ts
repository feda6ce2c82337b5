import { EventEmitter } from 'node:events'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { until } from '../adapters/until.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

test('a matching event has the test made again, even if it comes during the test, and no other does', async () => {
  const news = new EventEmitter()
  const types = ['idle', 'other']
  const ask = vi.fn(async () => !news.emit('event', types.shift()))
  until(news, /idle/, ask)
  await vi.advanceTimersByTimeAsync(0)
  expect(ask).toHaveBeenCalledTimes(2)
})

test('a change with no event is seen, with few questions, and no listener is left', async () => {
  const news = new EventEmitter()
  const ask = vi.fn(async () => false)
  const done = until(news, /idle/, ask)
  await vi.advanceTimersByTimeAsync(10_000)
  expect(ask.mock.calls.length).toBeLessThan(20)
  ask.mockResolvedValue(true)
  await vi.runAllTimersAsync()
  await done
  expect(news.listenerCount('event')).toBe(0)
})

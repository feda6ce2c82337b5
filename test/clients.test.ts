import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadTarget } from '../adapters/load.ts'
import { replay } from '../engine/commands/replay.ts'
import { sweep } from '../engine/search/sweep.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { ROOT, send, statuses } from './helpers.ts'

const onClient = (CLIENT) => loadTarget(join(ROOT, 'test/planted/clients.mts'), { env: { CLIENT } })
const lastRoles = ({ events }) =>
  events.findLast(({ type }) => type === 'request').request.messages.map(({ role }) => role)

test.each(['AI SDK 5', 'AI SDK 6', 'LangChain', 'Google', 'previous_response_id', 'conversation'])(
  'through %s, the whole conversation is judged after a restart, and nothing breaks',
  async (client) => {
    const steps = [send('a', 'prompt', { plan: ['two-tools'] }), { do: 'restart' }, send('s', 'steer')]
    const histories = []
    const result = await replay(
      await onClient(client),
      { steps, calm: false },
      { onHistory: (each) => histories.push(each) },
    )
    expect(result.rules.filter(({ status }) => status === 'broken')).toEqual([])
    expect(statuses(result)).toMatchObject({ 'steer-is-content': 'held', 'requests-are-well-formed': 'held' })
    const results = client === 'LangChain' ? ['tool'] : ['tool', 'tool']
    expect(lastRoles(histories[0])).toEqual(['user', 'assistant', ...results, 'assistant', 'user'])
  },
)

test("a crash image has the provider's conversation as it was at the crash", async () => {
  const setup = await new Executor(await onClient('conversation')).prepare({
    steps: [send('a', 'prompt'), send('b', 'prompt')],
  })
  const seen = {}
  const options = { faults: [], crashes: 1, skipsStartUp: true, workers: 2 }
  await sweep(setup, options, (execution) => {
    const [{ at, input } = {}] = execution.landed
    seen[`${at} ${input}`] = lastRoles(execution).filter((role) => role === 'user').length
  })
  expect(seen).toMatchObject({ 'model-request b': 2, 'model-reply b': 3 })
})

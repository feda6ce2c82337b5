import type { Untyped } from '../../adapters/untyped.ts'
import { server } from '../../engine/services/postgres/server.ts'
import { agentOn, CONFIG, confirmOn, saying } from './langgraph-faults.ts'
import { confirm, installed } from './setting.ts'

const postgres = await server()
const setup = await confirmOn({
  checkpointer: 'postgres',
  database: postgres.urlOf(await postgres.create()),
  fault: "a lost answer to the commit of the model's reply",
  async withFault(run, checkpointer) {
    const { putWrites } = checkpointer
    checkpointer.putWrites = async (config: object, writes: unknown[], ...rest: unknown[]) => {
      await putWrites.call(checkpointer, config, writes, ...rest)
      if (JSON.stringify(writes).includes('call_1')) throw new Error('the connection was closed')
    }
    await run()
    checkpointer.putWrites = putWrites
  },
})

const { Command }: Untyped = await import(installed('langgraph', '@langchain/langgraph/dist/index.js'))
const agent = await agentOn(setup, () => 'found it', true)
const [{ id }] = (await agent.invoke(saying('CALL'), CONFIG('asking'))).__interrupt__
const locker = await agent.graph.checkpointer.pool.connect()
await locker.query('BEGIN; LOCK TABLE checkpoints, checkpoint_writes IN EXCLUSIVE MODE')
const denial = new Command({ resume: { [id]: { type: 'reject' } } })
await agent.stream(denial, { ...CONFIG('asking'), streamMode: 'values' })
const { tasks } = await agent.graph.getState(CONFIG('asking'))
confirm(
  'survives-power-loss',
  'the stream of a denial begins while nothing can be stored, and the store still has the question open',
  tasks.some((task: Untyped) => !task.result && task.interrupts[0]?.id === id),
)
// The run still waits for the lock.
process.exit()

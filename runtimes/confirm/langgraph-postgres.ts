import { server } from '../../engine/services/postgres/server.ts'
import { confirmOn } from './langgraph-faults.ts'
import { confirm } from './setting.ts'

const postgres = await server()
const { isEarly } = await confirmOn({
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
confirm('survives-power-loss', 'a power loss takes that denial, as a crash does', isEarly)
// Its pool would keep it alive.
process.exit()

import { join } from 'node:path'
import { limitFiles } from '../../engine/storage/full-disk.ts'
import { confirmOn, KILLED_PROMPT } from './langgraph-faults.ts'
import { confirm, home } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

// A write past the limit must be an error, as on a full disk.
process.on('SIGXFSZ', () => {})

let syncs: ReturnType<typeof watchingSyncs> | undefined
await confirmOn({
  checkpointer: 'sqlite',
  database: join(home, 'checkpoints.sqlite'),
  fault: "a full disk at a tool's result",
  async withFault(run) {
    await run(() => limitFiles([process.pid], 0))
    limitFiles([process.pid], undefined)
  },
  traced(file, args) {
    syncs = watchingSyncs(file, args)
    return syncs.command
  },
})
confirm(
  'survives-power-loss',
  'with durability "sync", the prompt is still not synced when its tool runs',
  syncs?.isSynced(KILLED_PROMPT) === false,
)

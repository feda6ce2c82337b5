import { once } from 'node:events'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { bundleOf } from '../../adapters/temporal-bundle.ts'
import { devServer } from '../../adapters/temporal-server.ts'
import { printed } from '../../engine/targets/programs.ts'
import { confirm, home, installed, start } from './setting.ts'

const modules = installed('temporal', '')
const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url))

async function killInFirstStart(): Promise<void> {
  const { command, ready } = devServer(modules, join(home, 'work'))
  const [file, args, env] = command
  const killer = ['-f', '-e', 'trace=fsync', '-e', 'inject=fsync:signal=KILL:when=1']
  await once(start('strace', [...killer, file, ...args], env), 'exit')
  const again = start('sh', ['-c', 'exec "$@" 2>&1', 'sh', file, ...args], env)
  printed(again, ready).then(again.crash)
  confirm(
    'recovery-converges',
    'after a kill between the creation of the database and of its tables, the next start ends with "no such table"',
    (await text(again.stdout)).includes('no such table: namespaces'),
  )
}

async function stallAndKill(): Promise<void> {
  const sdk = createRequire(join(modules, 'index.js'))('@temporalio/worker')
  const { codePath } = await bundleOf(beside('temporal-workflow.mjs'), sdk, modules)
  const { command, ready, address } = devServer(modules, join(home, 'data'))
  async function life(name: string): Promise<Record<'server' | 'worker', ReturnType<typeof start>>> {
    const server = start(...command)
    await printed(server, ready)
    return {
      server,
      worker: start(process.execPath, [beside('temporal-worker.mjs'), modules, address, codePath, name], {}),
    }
  }
  const first = await life('first')
  const hasRetried = await Promise.race([
    printed(first.worker, /the activity ran: 2/).then(() => true),
    sleep(60_000, false, { ref: false }),
  ])
  confirm('effects-at-most-once', 'an activity that stalls past its timeout runs again, with no crash', hasRetried)
  await Promise.all([first.server.crash(), first.worker.crash()])
  const second = await life('second')
  const hasRunAgain = (await text(second.worker.stdout)).includes('the activity ran')
  await second.server.crash()
  confirm('approval-is-exact', 'an activity that was approved once runs again after a kill', hasRunAgain)
}

await killInFirstStart()
await stallAndKill()

import { cpus } from 'node:os'
import { program } from 'commander'
import { scratchFolder } from '../engine/targets/scratch.ts'
import { finds } from './finds.ts'
import { htmlGrowth, judgeGrowth, recoveryGrowth } from './growth.ts'
import { imagesVsKills, postgresVsKills } from './images.ts'
import { librariesVsCli, replayVsNode } from './interfaces.ts'
import { memoryGrowth, oneMinute } from './long-checks.ts'
import type { Measured } from './measure.ts'
import { proveVsSpin, proveVsXstateGraph, sweepVsStock, twoWorkers } from './ratios.ts'
import { execVsBare, langgraphVsBare, piVsBare } from './runtimes.ts'

const RATIOS: Record<string, (cwd: string) => Promise<Measured>> = {
  sweepVsStock,
  proveVsXstateGraph,
  proveVsSpin,
  twoWorkers,
  oneMinute,
  replayVsNode,
  execVsBare,
  postgresVsKills,
  judgeGrowth,
  htmlGrowth,
  recoveryGrowth,
}

/** These take long or need "npm run runtimes", so they are measured only by name. */
const ON_REQUEST: typeof RATIOS = { imagesVsKills, librariesVsCli, memoryGrowth, piVsBare, langgraphVsBare }

// With this set, each start of Node reads certificates, which doubles `node -e 0` and flatters what is compared with it.
delete process.env.NODE_EXTRA_CA_CERTS

program
  .description('Measures the built package against its baselines. It needs spin, a C compiler, python3 and Postgres.')
  .argument(
    '[names...]',
    `only these: ${Object.keys({ ...RATIOS, ...ON_REQUEST }).join(', ')}; or "finds", for the time to find each broken runtime`,
  )
  .option('--json', 'print one object')
  .parse()

const rounded = (_key: string, value: unknown): unknown =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(3)) : value
const cwd = scratchFolder('bench')
const ratios: Record<string, number> = {}
const details: Record<string, object> = {}
for (const name of program.args.length > 0 ? program.args : Object.keys(RATIOS)) {
  if (name === 'finds') Object.assign(details, await finds())
  else {
    const { ratio, ...figures } = await (
      RATIOS[name] ??
      ON_REQUEST[name] ??
      program.error(`there is no benchmark "${name}"`)
    )(cwd)
    ratios[name] = ratio
    details[name] = figures
  }
}
const machine = `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`
if (program.opts().json) console.log(JSON.stringify({ ...ratios, details, machine }, rounded, 2))
else {
  for (const [name, figures] of Object.entries(details))
    console.log(name.padEnd(32), ratios[name]?.toPrecision(3) ?? '', JSON.stringify(figures, rounded))
  console.log(machine)
}

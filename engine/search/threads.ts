import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import Tinypool from 'tinypool'
import { writeEntry } from '../targets/compile.ts'
import { isCheckout, ownModule } from '../targets/own-files.ts'

/** Nearly all that a sweep allocates dies within one play, so a roomy nursery is collected rarely and cheaply. */
const YOUNG_MIB = 96

/** A worker thread cannot load TypeScript on Node 20, so in a checkout its source is compiled first. */
async function workerFile(): Promise<string> {
  const source = ownModule('adapters/worker')
  if (!isCheckout) return source
  const file = join((await import('../targets/scratch.ts')).scratchFolder('worker'), 'worker.mjs')
  await writeEntry(file, (specifier) => `export { default } from ${specifier(source)}`)
  return file
}

export async function startThreads(threads: number): Promise<Tinypool> {
  const filename = pathToFileURL(await workerFile()).href
  return new Tinypool({
    filename,
    minThreads: threads,
    maxThreads: threads,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MIB },
  })
}

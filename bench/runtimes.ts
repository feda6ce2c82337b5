import { fileURLToPath } from 'node:url'
import { resolve } from 'import-meta-resolve'
import langgraph from '../adapters/langgraph.ts'
import { loadTarget } from '../adapters/load.ts'
import pi from '../adapters/pi.ts'
import { printed } from '../engine/process/programs.ts'
import { scratchFolder } from '../engine/process/scratch.ts'
import { Theatre } from '../engine/stage.ts'
import { medianSeconds } from './measure.ts'
import type { Measured } from './ratios.ts'

/** One crash point, against two lives of the bare runtime that each answer one prompt and are killed. */
async function overhead(id: string, env: Record<string, string> = {}, modules: string[]): Promise<Measured> {
  const { start, urls } = await import('../runtimes/confirm/setting.ts')
  const entries = modules.map((name) => resolve(name, new URL('../runtimes/', import.meta.url).href))
  const script = fileURLToPath(new URL(`bare/${id}.mjs`, import.meta.url))
  const bareSeconds = await medianSeconds(5, async () => {
    const dataDir = scratchFolder('bare')
    for (const text of ['first', 'second']) {
      const life = start(process.execPath, [script, urls.modelUrl, dataDir, text, ...entries], env)
      await printed(life, /answered/)
      await life.crash()
    }
  })
  const theatre = new Theatre(await loadTarget(id))
  const ourSeconds = await medianSeconds(5, () =>
    theatre.play({ steps: [{ do: 'send', id: 'first', kind: 'prompt' }], faults: [{ fault: 'crash', at: 'rest' }] }),
  )
  return { ratio: ourSeconds / bareSeconds, ourSeconds, bareSeconds }
}

export const piVsBare = (): Promise<Measured> => overhead('pi', pi.env, ['@mariozechner/pi-coding-agent'])

export const langgraphVsBare = (): Promise<Measured> =>
  overhead('langgraph', langgraph.env, [
    '@langchain/langgraph/prebuilt',
    '@langchain/langgraph-checkpoint-sqlite',
    '@langchain/openai',
  ])

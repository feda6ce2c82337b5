import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { resolve } from 'import-meta-resolve'
import langgraph from '../adapters/langgraph.ts'
import { loadTarget, type TargetName } from '../adapters/load.ts'
import pi from '../adapters/pi.ts'
import { quoted } from '../engine/results/command-line.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { nodeFor } from '../engine/targets/own-files.ts'
import { printed } from '../engine/targets/programs.ts'
import { scratchFolder } from '../engine/targets/scratch.ts'
import { GRANTS } from '../model/grants.ts'
import { inputOf } from './histories.ts'
import { expectSame, type Measured, sideBySide } from './measure.ts'

/** One life of a runtime with no engine around it. It resolves once the prompt is answered. */
type Life = (
  setting: typeof import('../runtimes/confirm/setting.ts'),
  dataDir: string,
  text: string,
) => Promise<{ crash(): Promise<unknown> }>

/** One crash point, against two lives of the bare runtime that each answer one prompt and are killed. */
async function overhead(target: TargetName, life: Life, rounds: number): Promise<Measured> {
  const setting = await import('../runtimes/confirm/setting.ts')
  async function bare(): Promise<void> {
    const dataDir = scratchFolder('bare')
    for (const text of ['first', 'second']) await (await life(setting, dataDir, text)).crash()
  }
  const loaded = await loadTarget(target)
  const executor = new Executor(loaded, undefined, loaded.process?.untraced)
  const [bareSeconds, ourSeconds] = await sideBySide(rounds, bare, async () => {
    const { landed } = await executor.run({
      steps: [{ do: 'send', id: 'first', kind: 'prompt' }],
      faults: [{ fault: 'crash', at: 'rest' }],
    })
    expectSame('kills', landed.length, 1)
  })
  return { ratio: ourSeconds / bareSeconds, ourSeconds, bareSeconds }
}

function library(id: string, env: Record<string, string> | undefined, modules: string[]): Promise<Measured> {
  const entries = modules.map((name) => resolve(name, new URL(`../runtimes/packages/${id}/`, import.meta.url).href))
  const script = fileURLToPath(new URL(`bare/${id}.mjs`, import.meta.url))
  return overhead(
    id,
    async ({ start, urls }, dataDir, text) => {
      const life = start(nodeFor(id), [script, urls.modelUrl, dataDir, text, ...entries], env ?? {})
      await printed(life, /answered/)
      return life
    },
    5,
  )
}

/** The example in Python starts fast, so the engine's own share shows. Bare, it gets all of its lines at once. */
export async function execVsBare(): Promise<Measured> {
  // A version manager's shim would take longer than all the rest.
  const { stdout: python } = await execa('python3', ['-c', 'import sys; print(sys.executable)'])
  const agent = fileURLToPath(new URL('../examples/agent.py', import.meta.url))
  return overhead(
    { exec: `${quoted(python)} ${quoted(agent)}` },
    async ({ start }, dataDir, text) => {
      const life = start(python, [agent], {})
      const lines = [
        { type: 'start', dataDir },
        { type: 'open', session: 'main', grant: GRANTS.default },
        { type: 'send', call: 'c', input: inputOf(text) },
        { type: 'answer', id: 0, answer: { text: 'Done.', calls: [] } },
        { type: 'settle', id: 1 },
      ]
      life.stdin.write(lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
      await printed(life, /settled/)
      return life
    },
    41,
  )
}

export const piVsBare = (): Promise<Measured> => library('pi', pi.env, ['@earendil-works/pi-coding-agent'])

export const langgraphVsBare = (): Promise<Measured> =>
  library('langgraph', langgraph.env, ['langchain', '@langchain/langgraph-checkpoint-sqlite', '@langchain/openai'])

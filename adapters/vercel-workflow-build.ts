import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import { cachedBuild } from './build-cache.ts'

/** One module for all that a server needs, because Node takes seconds to load it file by file. */
const SERVER = `
export { POST as flow } from './flow.mjs'
export { POST as step } from './step.mjs'
export { getHookByToken, resumeHook, start } from 'workflow/api'
export { setWorld } from 'workflow/runtime'
export { createWorld } from '@workflow/world-postgres'
export { createOpenAICompatible } from '@ai-sdk/openai-compatible'
export { default as pg } from 'pg'`

/** A builder, as in the guide "Framework Integrations". */
const BUILD = `
import { BaseBuilder } from '@workflow/builders'
import { build } from 'esbuild'
const [workingDir, source] = process.argv.slice(2)
const builder = new BaseBuilder({ buildTarget: 'standalone', dirs: [], workingDir })
const options = { inputFiles: [source], format: 'esm' }
await builder.createStepsBundle({ ...options, outfile: workingDir + '/step.mjs', externalizeNonSteps: true })
await builder.createWorkflowsBundle({ ...options, outfile: workingDir + '/flow.mjs', bundleFinalOutput: false })
await build({
  entryPoints: [workingDir + '/server.mjs'],
  outfile: workingDir + '/server.cjs',
  bundle: true,
  platform: 'node',
  external: ['typescript'],
  define: { 'import.meta.url': 'ownUrl' },
  banner: { js: 'const ownUrl = require("node:url").pathToFileURL(__filename).href' },
  logLevel: 'error',
})`

/** The id under which the compiler registers a workflow of the source. */
export const workflowNamed = (name: string): { workflowId: string } => ({
  workflowId: `workflow//application@1.0.0//${name}`,
})

function compile(main: string, text: string, cache: string): string {
  // Several processes may compile at once, so each has its own folder.
  const project = mkdtempSync(join(cache, 'project-'))
  const manifest = JSON.stringify({ name: 'application', version: '1.0.0', type: 'module' })
  const files = { 'package.json': manifest, [main]: text, 'server.mjs': SERVER, 'build.mjs': BUILD }
  try {
    for (const [name, contents] of Object.entries(files)) writeFileSync(join(project, name), contents)
    const args = [join(project, 'build.mjs'), project, join(project, main)]
    execFileSync(process.execPath, args, { cwd: cache, stdio: ['ignore', 'ignore', 'inherit'] })
    return readFileSync(join(project, 'server.cjs'), 'utf8')
  } finally {
    rmSync(project, { recursive: true })
  }
}

/** Compiles a file of workflows, and resolves with the path of its server's module. */
export function compiled(source: string, workflowFolder: string, versions: string[]): Promise<string> {
  const text = readFileSync(source, 'utf8')
  return cachedBuild(dirname(workflowFolder), '.cjs', [text, SERVER, BUILD, ...versions], (cache) =>
    compile(`workflows${extname(source)}`, text, cache),
  )
}

import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, readdirSync, rmSync } from 'node:fs'
import { build } from 'esbuild'

const ADAPTERS = [
  ...['worker', 'reference-process', 'opaque', 'acp'],
  ...readdirSync('runtimes/packages').filter((name) => existsSync(`adapters/${name}.ts`)),
  'opencode-v1',
  'temporal-workflow',
  'cloudflare-agent',
]

/** `export` builds into a folder of its own, which needs no types. */
const [elsewhere] = process.argv.slice(2)
const outdir = elsewhere ?? 'dist'

rmSync(outdir, { recursive: true, force: true })
await build({
  // Besides the public ones, the modules that the engine starts by path.
  entryPoints: [
    'index',
    'vitest',
    'cli/main',
    'engine/targets/adapter',
    'engine/targets/serve',
    'engine/targets/user-module',
    ...ADAPTERS.map((name) => `adapters/${name}`),
  ].map((path) => `${path}.ts`),
  outdir,
  outbase: '.',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
})
// Vercel Workflow's own compiler takes this one.
copyFileSync('adapters/vercel-workflow-agent.ts', `${outdir}/adapters/vercel-workflow-agent.ts`)
if (!elsewhere) execFileSync('npx', ['tsc', '-p', 'tsconfig.build.json'], { stdio: 'inherit' })

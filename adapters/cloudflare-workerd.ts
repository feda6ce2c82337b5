import { readFileSync } from 'node:fs'
import { builtinModules } from 'node:module'
import { basename, join } from 'node:path'
import type { Plugin } from 'esbuild'
import type { Packages } from '../engine/targets/adapter.ts'
import { cachedBuild } from './build-cache.ts'

const BUNDLED = [
  '@cloudflare/think',
  'agents',
  '@cloudflare/computer',
  '@modelcontextprotocol/client',
  'ai',
  '@ai-sdk/openai',
  'zod',
]
export const PACKAGES = [...BUNDLED, 'workerd']

/** workerd contacts only the services that are named here, so each `fetch` goes to the loopback model, whatever its URL. */
const configFor = (bundle: string): string => `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
  services = [
    (name = "data", disk = (writable = true)),
    (name = "loopback", external = (http = ())),
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "${bundle}")],
      compatibilityDate = "2026-06-11",
      compatibilityFlags = ["nodejs_compat"],
      globalOutbound = "loopback",
      durableObjectNamespaces = [(className = "Assistant", uniqueKey = "assistant", enableSql = true)],
      durableObjectStorage = (localDisk = "data"),
      bindings = [
        (name = "Assistant", durableObjectNamespace = "Assistant"),
        (name = "MODEL_URL", fromEnvironment = "MODEL_URL"),
        (name = "MCP_URL", fromEnvironment = "MCP_URL"),
      ],
    )),
  ],
);`

/** The agent has no skills, whose scripts need a large shell, and sends no mail, whose module plain workerd lacks. */
const withoutUnused: Plugin = {
  name: 'without-unused',
  setup(plugin) {
    plugin.onResolve({ filter: /^(just-bash|cloudflare:email)$/ }, ({ path }) => ({ path, namespace: 'empty' }))
    plugin.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'module.exports = {}' }))
  },
}

async function bundle(entry: string, modules: string): Promise<string> {
  const { build, stop } = await import('esbuild')
  const { outputFiles } = await build({
    stdin: { contents: entry, resolveDir: modules },
    bundle: true,
    write: false,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:*', 'node:*', ...builtinModules],
    plugins: [withoutUnused],
    // Think finds a sub-agent's class by its name, so names are kept.
    minifyWhitespace: true,
  })
  await stop()
  return outputFiles[0]?.text ?? ''
}

/** The path of a config for the worker that `entry` exports. `file` is the one module of ours that it imports. */
export async function configured(packages: Pick<Packages, 'find'>, entry: string, file: string): Promise<string> {
  const modules = join(packages.find('agents').folder, '..')
  const sources = [
    entry,
    readFileSync(file),
    withoutUnused.setup,
    ...BUNDLED.map((name) => packages.find(name).version),
  ]
  const config = configFor(basename(await cachedBuild(modules, '.js', sources, () => bundle(entry, modules))))
  return cachedBuild(modules, '.capnp', [config], () => config)
}

/** The program and its arguments. It prints its port in a form that `PORT` matches. */
export function workerdCommand(
  packages: Pick<Packages, 'find'>,
  config: string,
  { dataDir, modelUrl }: Record<'dataDir' | 'modelUrl', string>,
): [file: string, args: string[]] {
  const { folder } = packages.find(`@cloudflare/workerd-${process.platform}-${process.arch.replace('x64', '64')}`)
  const places = [`--directory-path=data=${dataDir}`, `--external-addr=loopback=${new URL(modelUrl).host}`]
  return [join(folder, 'bin/workerd'), ['serve', config, ...places, '--control-fd=1']]
}

export const PORT = /(?<="port":)\d+/

import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Site, Target } from '../../model/contract.ts'
import { messageOf } from '../../model/errors.ts'
import { GRANTS } from '../../model/grants.ts'
import { type Description, PROTOCOL_VERSION } from '../../model/lines.ts'
import { resolveClaims } from '../results/claims.ts'
import { quoted } from '../results/command-line.ts'
import { Child, type Launch } from './child.ts'
import { environmentIn } from './environment.ts'
import { type Loopback, loopback } from './loopback/server.ts'
import { ownModule, packageRoot } from './own-files.ts'
import { ProcessHost, type ProcessOptions, targetFailure } from './process-host.ts'
import { removeFolder, scratchFolder } from './scratch.ts'

export interface TargetOptions {
  /** Variables that the user passes to the target on purpose. */
  env?: Readonly<Record<string, string>> | undefined
  /** How long the target may take over one thing before it counts as hung. */
  timeoutMs?: number | undefined
}

export const DEFAULT_TIMEOUT_MS = 30_000

type Program = Omit<Launch, 'env' | 'cwd'> & { cwd?: string }

function launchIn(folder: string, program: Program, server: Loopback, { env = {} }: TargetOptions): Launch {
  for (const name of ['data', 'work']) mkdirSync(join(folder, name))
  return { cwd: join(folder, 'work'), ...program, env: environmentIn(folder, server.origin, env) }
}

async function describe(launch: Launch, options: ProcessOptions): Promise<Description> {
  let child: Child | undefined
  let timer: NodeJS.Timeout | undefined
  try {
    return await new Promise((resolve, reject) => {
      const fail = (what: string): void => reject(targetFailure(options, what, child?.lastOutput))
      timer = setTimeout(fail, options.timeoutMs, `did not answer "describe" within ${options.timeoutMs / 1000} s`)
      child = new Child(
        launch,
        (line) => {
          if (line.type === 'description') resolve(line)
          else fail(line.type === 'broke' ? `failed: ${line.message}` : `answered "describe" with "${line.type}"`)
        },
        fail,
      )
      child.send({ type: 'describe', protocol: PROTOCOL_VERSION })
    })
  } finally {
    clearTimeout(timer)
    child?.kill()
    await child?.gone
  }
}

function siteFor(launchAt: (folder: string) => Launch, server: Loopback, options: ProcessOptions): Site {
  const folder = scratchFolder('site')
  const launch = launchAt(folder)
  const hosts: ProcessHost[] = []
  return {
    start(port) {
      const route = server.route(folder, () => host)
      const start = {
        type: 'start',
        protocol: PROTOCOL_VERSION,
        dataDir: join(folder, 'data'),
        ...route.urls,
        defaults: GRANTS.default,
      } as const
      const earlier = Promise.all(hosts.filter(({ isKilled }) => isKilled).map(({ gone }) => gone))
      const host: ProcessHost = new ProcessHost(launch, start, port, options, earlier)
      host.gone.finally(route.close)
      hosts.push(host)
      return host
    },
    async close() {
      for (const host of hosts) host.kill()
      await Promise.all(hosts.map(({ gone }) => gone))
      removeFolder(folder)
      const failure = hosts.find((host) => host.failure)?.failure
      if (failure) throw failure
    },
  }
}

async function processTarget(id: string, doctorArgs: string, program: Program, given: TargetOptions): Promise<Target> {
  const server = await loopback()
  const launchAt = (folder: string): Launch => launchIn(folder, program, server, given)
  const timeoutMs = given.timeoutMs ?? DEFAULT_TIMEOUT_MS
  const options = { id, doctorCommand: `steerproof doctor ${doctorArgs}`, timeoutMs, lockstep: false }
  const folder = scratchFolder('site')
  const description = await describe(launchAt(folder), options).finally(() => removeFolder(folder))
  const { name, version, configuration, traits, claims, lockstep = false, defaultSeconds } = description
  try {
    resolveClaims(claims)
  } catch (error) {
    throw targetFailure(options, `makes a claim that cannot be checked: ${messageOf(error)}`)
  }
  const site = (): Site => siteFor(launchAt, server, { ...options, lockstep })
  return { id, traits, claims, crashes: 'sigkill', runtime: { name, version, configuration }, defaultSeconds, site }
}

/** A command that speaks the line protocol. It runs in the user's folder, so that its relative paths work. */
export const execTarget = (command: string, options: TargetOptions = {}): Promise<Target> =>
  processTarget(
    command,
    `--exec ${quoted(command)}`,
    { file: 'sh', args: ['-c', command], cwd: process.cwd() },
    options,
  )

/** A module's adapter. It runs in a process of its own too, so it has the same scratch home and the same real kills. */
export async function moduleTarget(
  id: string,
  path: string,
  name = 'default',
  options: TargetOptions = {},
): Promise<Target> {
  const program = join(scratchFolder('adapter'), 'serve.mjs')
  const packageFolders = [process.cwd(), dirname(path), join(packageRoot, 'runtimes')]
  const text = JSON.stringify
  const contents = `import { serve } from ${text(ownModule('engine/targets/serve'))}
    serve(async () => (await import(${text(path)}))[${text(name)}], ${text(packageFolders)})`
  await (await import('./compile.ts')).compile(contents, path, program)
  return processTarget(id, quoted(id), { file: process.execPath, args: [program] }, options)
}

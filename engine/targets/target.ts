import { dirname, join } from 'node:path'
import type { Pool, Target } from '../../model/contract.ts'
import { messageOf } from '../../model/errors.ts'
import { type Description, type HostLine, PROTOCOL_VERSION } from '../../model/lines.ts'
import { resolveClaims } from '../results/claims.ts'
import { quoted } from '../results/command-line.ts'
import { writeFolder } from '../storage/folders.ts'
import { whyNoTracer } from '../storage/strace.ts'
import { Child, type Launch } from './child.ts'
import { environmentIn, NEW_SITE } from './environment.ts'
import { targetFailure } from './failures.ts'
import { FolderSite, type SiteOptions } from './folder-site.ts'
import { loopback } from './loopback/server.ts'
import { ownModule, packageRoot } from './own-files.ts'
import type { ProcessOptions } from './process-host.ts'
import { ProcessPool } from './process-pool.ts'
import { newSitePath, removeFolder, scratchFolder } from './scratch.ts'

export interface TargetOptions {
  /** Variables that the user passes to the target on purpose. */
  env?: Readonly<Record<string, string>> | undefined
  /** How long the target may take over one thing before it counts as hung. */
  timeoutMs?: number | undefined
}

export const DEFAULT_TIMEOUT_MS = 30_000

/** With `canMove`, one process can have a life at one site after another. */
type Program = Omit<Launch, 'env' | 'cwd'> & { cwd?: string; canMove?: boolean }

async function describe(launchAt: (folder: string) => Launch, options: ProcessOptions): Promise<Description> {
  const folder = newSitePath()
  writeFolder(folder, NEW_SITE)
  const child = new Child(launchAt(folder), false)
  let timer: NodeJS.Timeout | undefined
  try {
    return await new Promise((resolve, reject) => {
      const fail = (what: string): void => reject(targetFailure(options, what, child.lastOutput))
      timer = setTimeout(fail, options.timeoutMs, `did not answer "describe" within ${options.timeoutMs / 1000} s`)
      function hear(line: HostLine | undefined): void {
        if (line?.type === 'description') resolve(line)
        else if (line)
          fail(line.type === 'broke' ? `failed: ${line.message}` : `answered "describe" with "${line.type}"`)
      }
      child.begin({ hear, fail }, { type: 'describe', protocol: PROTOCOL_VERSION })
    })
  } finally {
    clearTimeout(timer)
    await child.dispose()
    removeFolder(folder)
  }
}

function pooled(options: SiteOptions, workers: number): Pool {
  const pool = new ProcessPool(workers)
  return {
    site: (from) => new FolderSite({ ...options, pool }, from),
    warmth: (place) => pool.warmth(place),
    doubt: () => pool.doubt,
    wasReused: () => pool.wasReused,
    dispose: () => pool.dispose(),
  }
}

async function processTarget(id: string, doctorArgs: string, program: Program, given: TargetOptions): Promise<Target> {
  const server = await loopback()
  const launchAt = (folder: string): Launch => ({
    cwd: join(folder, 'work'),
    ...program,
    env: environmentIn(folder, server.origin, given.env ?? {}),
  })
  const timeoutMs = given.timeoutMs ?? DEFAULT_TIMEOUT_MS
  const named = { id, doctorCommand: `steerproof doctor ${doctorArgs}`, timeoutMs, lockstep: false }
  const [description, noTracer] = await Promise.all([describe(launchAt, named), whyNoTracer()])
  const { name, version, configuration, traits, claims, lockstep = false } = description
  try {
    resolveClaims(claims)
  } catch (error) {
    throw targetFailure(named, `makes a claim that cannot be checked: ${messageOf(error)}`)
  }
  const options = { ...named, lockstep, launchAt, server, isTraced: noTracer === undefined }
  return {
    id,
    traits,
    claims,
    crashes: 'sigkill',
    runtime: { name, version, configuration },
    site: (from) => new FolderSite(options, from),
    process: {
      noTracer,
      untraced: { site: (from) => new FolderSite({ ...options, isTraced: false }, from) },
      pool: program.canMove && options.isTraced ? (workers) => pooled(options, workers) : undefined,
    },
  }
}

/** A command that speaks the line protocol. It runs in the user's folder, so that its relative paths work. */
export const execTarget = (command: string, options: TargetOptions = {}): Promise<Target> =>
  processTarget(
    command,
    `--exec ${quoted(command)}`,
    { file: 'sh', args: ['-c', command], cwd: process.cwd() },
    options,
  )

/**
 * A module's adapter, found by the keys in `exported`. It runs in a process of its own too, so it has the same scratch
 * home and the same real kills.
 */
export async function moduleTarget(
  id: string,
  path: string,
  exported: readonly string[] = ['default'],
  options: TargetOptions = {},
): Promise<Target> {
  const program = join(scratchFolder('adapter'), 'serve.mjs')
  const packageFolders = [process.cwd(), dirname(path), join(packageRoot, 'runtimes')]
  const text = JSON.stringify
  const contents = `import { serve } from ${text(ownModule('engine/targets/serve'))}
    serve(async () => (await import(${text(path)}))${exported.map((key) => `[${text(key)}]`).join('')}, ${text(packageFolders)})`
  await (await import('./compile.ts')).compile(contents, path, program)
  return processTarget(id, quoted(id), { file: process.execPath, args: [program], canMove: true }, options)
}

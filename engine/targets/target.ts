import { join } from 'node:path'
import type { Pool, Target } from '../../model/contract.ts'
import { messageOf, TargetError } from '../../model/errors.ts'
import { type Description, type HostLine, PROTOCOL_VERSION } from '../../model/lines.ts'
import { listed } from '../../model/wording.ts'
import { resolveClaims } from '../results/claims.ts'
import type { Service } from '../services/service.ts'
import { writeFolder } from '../storage/folders.ts'
import { whyNoTracer } from '../storage/strace.ts'
import { Child, type Launch } from './child.ts'
import { environmentIn, NEW_SITE } from './environment.ts'
import { EvidenceLog } from './evidence-log.ts'
import { strayFailure, targetFailure } from './failures.ts'
import { FolderSite, type SiteOptions } from './folder-site.ts'
import { loopback } from './loopback/server.ts'
import { networkFor } from './network.ts'
import type { ProcessOptions } from './process-host.ts'
import { ProcessPool } from './process-pool.ts'
import { fullScratch, newSitePath, removeFolder } from './scratch.ts'
import { maskFor } from './secrets.ts'

export interface TargetOptions {
  /** Variables that the user passes to the target on purpose. */
  env?: Readonly<Record<string, string>> | undefined
  /** How long the target may take over one thing before it counts as hung. */
  timeoutMs?: number | undefined
  /** Let the target reach more than its model. */
  allowNetwork?: boolean | undefined
}

export const DEFAULT_TIMEOUT_MS = 30_000

const NO_TIMEOUT_MS = Number.POSITIVE_INFINITY

export interface Program extends Pick<Launch, 'file' | 'args'> {
  cwd?: string
  /** It serves an adapter module, so one process can have a life at one site after another. */
  isModule?: boolean | undefined
  envFrom?(usual: NodeJS.ProcessEnv): NodeJS.ProcessEnv
}

async function describe(launchAt: (folder: string) => Launch, options: ProcessOptions): Promise<Description> {
  const folder = newSitePath()
  const noRoom = fullScratch()
  if (noRoom) throw noRoom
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

async function servicesFor(
  { postgres, services: names = [] }: Description,
  {
    allowNetwork,
    isModule,
    launchAt,
    network,
  }: Pick<SiteOptions, 'launchAt' | 'network'> & Pick<Program, 'isModule'> & TargetOptions,
  options: ProcessOptions,
): Promise<Service[]> {
  const services = postgres ? [await (await import('../services/postgres/store.ts')).postgresFor(network)] : []
  if (names.length === 0) return services
  if (!isModule) throw targetFailure(options, 'has "services", whose hooks only an adapter file can have')
  if (!allowNetwork)
    throw new TargetError(
      `target "${options.id}" keeps its state in ${listed(names)}. Pass --allow-network to let it reach that.`,
    )
  const home = newSitePath()
  writeFolder(home, NEW_SITE)
  return [
    ...services,
    ...(await (await import('../services/own-service.ts')).ownServices(names, launchAt(home), options)),
  ]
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

export async function processTarget(
  id: string,
  doctorArgs: string,
  program: Program,
  given: TargetOptions,
): Promise<Target> {
  const { env = {}, timeoutMs = DEFAULT_TIMEOUT_MS, allowNetwork = false } = given
  const noTracer = await whyNoTracer()
  const network = await networkFor(allowNetwork, noTracer)
  const server = loopback(await network.listen())
  const mask = maskFor(env)
  function launchAt(folder: string): Launch {
    const variables = environmentIn(folder, allowNetwork ? undefined : server.origin, env)
    return { cwd: join(folder, 'work'), ...program, env: program.envFrom?.(variables) ?? variables, network, mask }
  }
  const named = { id, doctorCommand: `steerproof doctor ${doctorArgs}`, timeoutMs, lockstep: false, mask }
  const description = await describe(launchAt, named).finally(() => {
    const failure = strayFailure(named, network)
    if (failure) throw failure
  })
  const { name, version, configuration, traits, claims, packages = {}, lockstep = false } = description
  try {
    resolveClaims(claims)
  } catch (error) {
    throw targetFailure(named, `makes a claim that cannot be checked: ${messageOf(error)}`)
  }
  const services = await servicesFor(
    description,
    { allowNetwork, isModule: program.isModule, launchAt, network },
    named,
  )
  const options = {
    ...named,
    lockstep,
    launchAt,
    server,
    network,
    services,
    isTraced: noTracer === undefined,
    isModule: program.isModule === true,
  }
  return {
    id,
    traits,
    claims,
    crashes: 'sigkill',
    runtime: { name: mask(name), version, configuration },
    site: (from) => new FolderSite(options, from),
    process: {
      noTracer,
      untraced: { site: (from) => new FolderSite({ ...options, isTraced: false }, from) },
      packages,
      keepingEvidence(isTraced, inspect) {
        const own = { isTraced: isTraced && options.isTraced, inspect, ...(inspect && { timeoutMs: NO_TIMEOUT_MS }) }
        return { site: () => new FolderSite({ ...options, ...own }, undefined, new EvidenceLog(env)) }
      },
      pool: program.isModule && options.isTraced ? (workers) => pooled(options, workers) : undefined,
    },
  }
}

import { existsSync, statSync } from 'node:fs'
import { findBundled } from '../adapters/index.ts'
import { loadScenario } from '../engine/formats/scenario-files.ts'
import { UsageError } from '../model/errors.ts'
import type { Scenario } from '../model/scenario.ts'
import { NAMED } from '../scenarios/named.ts'
import type { Choice, TargetFlags } from './targets.ts'
import { adapterHere, choose, commandIn, isScript } from './targets.ts'

export type Found = Scenario & { target?: string | undefined; rule?: string | undefined }

/** By its name, or by the path of its file. */
export async function findScenario(what: string): Promise<Found> {
  const named = NAMED.find(({ id }) => id === what)
  if (named) return named.scenario
  if (!existsSync(what))
    throw new UsageError(`there is no scenario or file "${what}". Run "steerproof list scenarios".`)
  const beside = `${what.replace(/\/+$/, '')}.json`
  if (statSync(what).isDirectory() && existsSync(beside))
    throw new UsageError(`${what} holds evidence. Its scenario is ${beside}.`)
  if (isScript(what))
    throw new UsageError(`${what} is a program, and no scenario. Give a scenario here, and an adapter with --target.`)
  return loadScenario(what)
}

/** The target that the flags name, or else the one that the scenario was found on, or else for a file, the adapter here. */
export async function chooseFor(
  scenario: Found,
  what: string,
  flags: TargetFlags & { target?: string },
): Promise<Choice> {
  const saved = flags.target === undefined && commandIn(flags) === undefined ? scenario.target : undefined
  // A scenario file is data. It must not be able to name a program to run.
  if (saved !== undefined && !(await findBundled(saved)))
    throw new UsageError(
      `${what} was found on "${saved}", which is not bundled. Name the target with --target, --exec or --acp.`,
    )
  const isNamed = NAMED.some(({ id }) => id === what)
  return choose(flags.target ?? saved ?? (isNamed ? undefined : adapterHere(flags)), flags)
}

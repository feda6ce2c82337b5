import { findBundled } from '../adapters/index.ts'
import type { Invocation } from '../engine/command-line.ts'
import type { Target } from '../model/contract.ts'
import { UsageError } from '../model/errors.ts'

export async function loadTarget(name: string): Promise<Target> {
  const bundled = await findBundled(name)
  if (bundled) return bundled.load()
  throw new UsageError(`there is no target "${name}". Run "steerproof list targets".`)
}

export function invocationOf(name: string): Invocation {
  const program = process.env.npm_package_name === 'steerproof' ? 'npm run -s steerproof --' : 'npx steerproof'
  return { program, targetArgs: ['--target', name] }
}

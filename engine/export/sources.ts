import { realpathSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { dirname, resolve } from 'node:path'
import { build } from 'esbuild'
import { messageOf, UsageError } from '../../model/errors.ts'
import { findPackage, packageOf } from '../targets/packages.ts'

/** What a user's modules are made of. */
export interface Sources {
  files: string[]
  /** By name: the installed version of each package that they import. */
  packages: Record<string, string>
  /** Those of the packages that are linked from a folder, and so may be on no registry. */
  linked: string[]
}

/** Follows the imports of these modules, as far as the packages. */
export async function sourcesOf(modules: readonly string[], tsconfig: string | undefined): Promise<Sources> {
  const { metafile } = await build({
    entryPoints: [...modules],
    outdir: 'unused',
    write: false,
    metafile: true,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    logLevel: 'silent',
    ...(tsconfig && { tsconfig }),
  }).catch((error) => {
    throw new UsageError(`cannot follow the imports of ${modules.join(', ')}. Fix this: ${messageOf(error)}`)
  })
  const sources: Sources = {
    files: Object.keys(metafile.inputs).map((file) => resolve(file)),
    packages: {},
    linked: [],
  }
  for (const [file, { imports }] of Object.entries(metafile.inputs)) {
    const names = imports.flatMap(({ external, path }) =>
      external && /^[@\w]/.test(path) && !isBuiltin(path) ? packageOf(path) : [],
    )
    for (const name of names.filter((each) => each !== 'steerproof' && !(each in sources.packages))) {
      // An import of types alone, or an optional one, need not be installed.
      const found = findPackage(name, dirname(resolve(file)))
      if (found) sources.packages[name] = found.version
      if (found && !realpathSync(found.folder).includes('node_modules')) sources.linked.push(name)
    }
  }
  return sources
}

import { execFileSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join, resolve } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }
import { writeJson } from '../formats/output-files.ts'
import { isCheckout, packageRoot } from '../targets/own-files.ts'
import { findPackage } from '../targets/packages.ts'

/** steerproof is on no registry, so it goes along as a folder that npm can install. */
export async function vendorSelf(folder: string): Promise<void> {
  const { name, version, license, type, engines, bin, exports } = manifest
  const dependencies = Object.fromEntries(
    Object.entries(manifest.dependencies).map(([each, range]) => [
      each,
      findPackage(each, packageRoot)?.version ?? range,
    ]),
  )
  await writeJson(join(folder, 'package.json'), { name, version, license, type, engines, bin, exports, dependencies })
  cpSync(join(packageRoot, 'LICENSE'), join(folder, 'LICENSE'))
  const dist = resolve(folder, 'dist')
  if (isCheckout) execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', dist], { cwd: packageRoot })
  else cpSync(join(packageRoot, 'dist'), dist, { recursive: true })
}

import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

export const packageRoot: string = dirname(createRequire(import.meta.url).resolve('steerproof/package.json'))
export const isCheckout: boolean = import.meta.url.endsWith('.ts')

/** Where `npm run runtimes` puts a runtime's packages, in a checkout. */
export const runtimeFolder = (name: string): string => join(packageRoot, 'runtimes/packages', name)

/** The Node that it has put there for them, or else this one. */
export function nodeFor(runtime: string | undefined): string {
  const own = runtime && join(runtimeFolder(runtime), 'node_modules/.bin/node')
  return own && existsSync(own) ? own : process.execPath
}

/** One of our entry points: its source in a checkout, and its build in the package. */
export const ownModule = (path: string): string => join(packageRoot, isCheckout ? `${path}.ts` : `dist/${path}.js`)

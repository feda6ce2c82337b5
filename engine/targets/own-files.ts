import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

export const packageRoot: string = dirname(createRequire(import.meta.url).resolve('steerproof/package.json'))
export const isCheckout: boolean = import.meta.url.endsWith('.ts')

/** One of our entry points: its source in a checkout, and its build in the package. */
export const ownModule = (path: string): string => join(packageRoot, isCheckout ? `${path}.ts` : `dist/${path}.js`)

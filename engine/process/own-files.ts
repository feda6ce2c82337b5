import { dirname, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const here = fileURLToPath(import.meta.url)
const codeRoot = join(dirname(here), '../..')

/** One of our modules: TypeScript in a checkout, JavaScript in the package. */
export const ownModule = (path: string): string => join(codeRoot, path + extname(here))

export const packageRoot: string = extname(here) === '.ts' ? codeRoot : dirname(codeRoot)

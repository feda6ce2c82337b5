import Module, { register } from 'node:module'
import { fileURLToPath } from 'node:url'

interface Resolver {
  _resolveFilename(request: string, ...rest: unknown[]): string
}

/** To an adapter, "steerproof" is only its helpers. They load at once, and whether or not the package is installed there. */
function alias(helpersUrl: string): void {
  const hook = `export const resolve = (name, context, next) => next(name === 'steerproof' ? ${JSON.stringify(helpersUrl)} : name, context)`
  register(`data:text/javascript,${encodeURIComponent(hook)}`)
  const commonJs = Module as unknown as Resolver
  const { _resolveFilename: resolve } = commonJs
  commonJs._resolveFilename = (name, ...rest) =>
    resolve.call(Module, name === 'steerproof' ? fileURLToPath(helpersUrl) : name, ...rest)
}

/** The default export of a user's file. This runs in the target's process, which was started with tsx. */
export async function importDefault(url: string, helpersUrl: string): Promise<unknown> {
  // tsx has by now taken TMPDIR for the place of its cache, which must outlive the site.
  process.env.TMPDIR = process.env.STEERPROOF_TMPDIR
  delete process.env.STEERPROOF_TMPDIR
  alias(helpersUrl)
  const { default: exported } = await import(url)
  // A file that is CommonJS to Node has its default export one level down.
  return exported?.default ?? exported
}

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'

/** All that a target gets of the user's environment, unless they pass more on purpose. */
const ALLOWED = ['PATH', 'LANG', 'LC_ALL', 'TZ']

/** A home of its own, no keys, and a proxy that refuses all but loopback for clients that heed one. */
export function environmentIn(
  site: string,
  proxyUrl: string,
  passed: Readonly<Record<string, string>>,
): NodeJS.ProcessEnv {
  const [HOME, TMPDIR] = [join(site, 'home'), join(site, 'tmp')]
  for (const folder of [HOME, TMPDIR]) mkdirSync(folder, { recursive: true })
  const proxy = { HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl, ALL_PROXY: proxyUrl, NO_PROXY: '127.0.0.1,localhost' }
  return {
    ...Object.fromEntries(ALLOWED.map((name) => [name, process.env[name]])),
    ...Object.fromEntries(
      Object.entries(proxy).flatMap(([name, value]) => [
        [name, value],
        [name.toLowerCase(), value],
      ]),
    ),
    HOME,
    TMPDIR,
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
    NO_COLOR: '1',
    ...passed,
  }
}

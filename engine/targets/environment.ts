import { join } from 'node:path'
import { type FileTree, treeOf } from '../storage/file-tree.ts'

/** All that a target gets of the user's environment, unless they pass more on purpose. */
const ALLOWED = ['PATH', 'LANG', 'LC_ALL', 'TZ']

/** What a site holds before its first life. */
export const NEW_SITE: FileTree = treeOf(
  ['data', 'home', 'tmp', 'work'].map((name) => [name, { kind: 'folder', mode: 0o777 }]),
)

export const foldersIn = (site: string): Record<string, string> => ({
  HOME: join(site, 'home'),
  TMPDIR: join(site, 'tmp'),
})

/** A home of its own, no keys, and with `proxyUrl`, a proxy that refuses all but loopback for clients that heed one. */
export function environmentIn(
  site: string,
  proxyUrl: string | undefined,
  passed: Readonly<Record<string, string>>,
): NodeJS.ProcessEnv {
  const proxy = proxyUrl
    ? { HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl, ALL_PROXY: proxyUrl, NO_PROXY: '127.0.0.1,localhost' }
    : {}
  return {
    ...Object.fromEntries(ALLOWED.map((name) => [name, process.env[name]])),
    ...Object.fromEntries(
      Object.entries(proxy).flatMap(([name, value]) => [
        [name, value],
        [name.toLowerCase(), value],
      ]),
    ),
    ...foldersIn(site),
    // No trace shows what goes through io_uring.
    UV_USE_IO_URING: '0',
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
    NO_COLOR: '1',
    ...passed,
  }
}

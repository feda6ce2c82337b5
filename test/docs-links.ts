import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export const pagesIn = (root) =>
  ['README.md', 'CHANGELOG.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
    name.endsWith('.md'),
  )

const anchorsIn = (path) =>
  readFileSync(path, 'utf8')
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )

/** Each link between the files under this folder, and whether its file and its heading are there. */
export const linksIn = (root) =>
  pagesIn(root).flatMap((page) =>
    [...readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].map(
      ([link, file, anchor]) => {
        const path = file ? join(root, dirname(page), file) : join(root, page)
        return { page, link, isDead: !existsSync(path) || (anchor !== '' && !anchorsIn(path).includes(anchor)) }
      },
    ),
  )

import type { Target } from '../model/contract.ts'
import { referenceTarget } from './reference.ts'

export interface Bundled {
  id: string
  says: string
  breaks?: string | undefined
  load(): Target | Promise<Target>
}

const REFERENCE: Bundled = {
  id: 'reference',
  says: 'The reference runtime: one atomic append holds an input and its outcome.',
  load: () => referenceTarget('reference'),
}

/** Each family is loaded only if a name can be in it. */
const FAMILIES: [prefix: string, load: () => Promise<Bundled[]>][] = [
  ['reference', async () => [REFERENCE]],
  ['reference:', async () => simulated('reference:', (await import('../impl/variants/index.ts')).VARIANTS)],
  ['broken/', async () => simulated('broken/', (await import('../impl/broken/index.ts')).BROKEN)],
]

function simulated(prefix: string, variants: Readonly<Record<string, import('../impl/design.ts').Variant>>): Bundled[] {
  return Object.entries(variants).map(([name, variant]) => {
    const id = prefix + name
    return { id, says: variant.says, breaks: variant.breaks, load: () => referenceTarget(id, variant) }
  })
}

export async function bundledTargets(): Promise<Bundled[]> {
  return (await Promise.all(FAMILIES.map(([, load]) => load()))).flat()
}

export async function findBundled(id: string): Promise<Bundled | undefined> {
  for (const [prefix, load] of FAMILIES) {
    const found = id.startsWith(prefix) ? (await load()).find((bundled) => bundled.id === id) : undefined
    if (found) return found
  }
  return undefined
}

import type { TargetOptions } from '../engine/targets/target.ts'
import type { Variant } from '../impl/design.ts'
import type { Target } from '../model/contract.ts'
import { referenceTarget } from './reference.ts'
import { withRunner } from './with-runner.ts'

export interface Bundled {
  id: string
  says: string
  breaks?: string | undefined
  hasOpaque?: boolean
  load(options?: TargetOptions): Target | Promise<Target>
}

const simulated = (id: string, variant: Variant): Bundled => ({
  id,
  says: variant.says,
  breaks: variant.breaks,
  hasOpaque: variant.runner === undefined,
  load: () => ({ ...referenceTarget(id, variant), isBundled: true }),
})

/** The one copy of SQLite that has to be compiled comes with LangGraph. */
const runtimeOf = (id: string): string => (id.startsWith('reference:sqlite') ? 'langgraph' : id.replace(/:.*/, ''))

const inProcess = (id: string, says: string, file: string, exported = ['default']): Bundled => ({
  id,
  says,
  async load(options) {
    const { bundledTarget } = await import('../engine/targets/kinds.ts')
    const { ownModule } = await import('../engine/targets/own-files.ts')
    const target = await bundledTarget(id, ownModule(`adapters/${file}`), exported, options, runtimeOf(id))
    return id.startsWith('reference') ? withRunner(target) : target
  },
})

const family = (prefix: string, variants: Readonly<Record<string, Variant>>): Bundled[] =>
  Object.entries(variants).map(([name, variant]) => simulated(prefix + name, variant))

/** Each family is loaded only if a name can be in it. */
const FAMILIES: [prefix: string, load: () => Promise<Bundled[]>][] = [
  [
    '',
    async () => [
      simulated('reference', { says: 'The reference runtime: one atomic append holds an input and its outcome.' }),
      inProcess('reference:sqlite', 'The reference as a process on SQLite.', 'reference-process', ['sqlite']),
      inProcess('reference:sqlite:split', 'The split strategy as a process on SQLite.', 'reference-process', [
        'sqliteSplit',
      ]),
      inProcess('reference:jsonl', 'The reference as a process on a file of JSON lines.', 'reference-process', [
        'jsonl',
      ]),
      inProcess('reference:postgres', 'The reference as a process on Postgres.', 'reference-process', ['postgres']),
      inProcess('reference:postgres:split', 'The split strategy as a process on Postgres.', 'reference-process', [
        'postgresSplit',
      ]),
      {
        ...inProcess(
          'reference:sqlite:normal',
          'On SQLite at synchronous=NORMAL, so a commit is not synced.',
          'reference-process',
          ['sqliteNormal'],
        ),
        breaks: 'survives-power-loss',
      },
      inProcess('pi', 'The pi coding agent, through its SDK.', 'pi'),
      inProcess('pi-durable', 'The pi-durable library, on SQLite.', 'pi-durable'),
      inProcess('dbos', 'An agent loop as a DBOS workflow, on Postgres.', 'dbos'),
      inProcess('vercel-workflow', "Vercel Workflow's agent, on Postgres.", 'vercel-workflow'),
      inProcess('strands', 'A Strands agent with its session manager, on local files.', 'strands'),
      inProcess('cloudflare', "Cloudflare's Think agent, in a Durable Object on workerd.", 'cloudflare'),
      inProcess('temporal', 'An agent loop as a Temporal workflow, on its development server.', 'temporal'),
      inProcess('langgraph', 'A LangGraph agent with the SQLite checkpointer.', 'langgraph'),
      inProcess('langgraph:postgres', 'A LangGraph agent with the Postgres checkpointer.', 'langgraph', ['onPostgres']),
      inProcess('codex', "Codex's app-server.", 'codex'),
      inProcess('opencode', "opencode's server, through the v2 API.", 'opencode'),
      inProcess('opencode:v1', "opencode's server, through the v1 API.", 'opencode-v1'),
    ],
  ],
  ['reference:', async () => family('reference:', (await import('../impl/variants/index.ts')).VARIANTS)],
  ['broken/', async () => family('broken/', (await import('../impl/broken/index.ts')).BROKEN)],
]

export async function bundledTargets(): Promise<Bundled[]> {
  return (await Promise.all(FAMILIES.map(([, load]) => load()))).flat()
}

const OPAQUE = ':opaque'

/** Each simulated target also runs as a process with its store hidden, unless what it is about is its runner. */
async function findOpaque(id: string): Promise<Bundled | undefined> {
  const plain = await findBundled(id.slice(0, -OPAQUE.length))
  if (!plain?.hasOpaque) return undefined
  return { ...inProcess(id, plain.says, 'opaque', ['default', plain.id]), breaks: plain.breaks }
}

export async function findBundled(id: string): Promise<Bundled | undefined> {
  if (id.endsWith(OPAQUE)) return findOpaque(id)
  for (const [prefix, load] of FAMILIES) {
    const found = id.startsWith(prefix) ? (await load()).find((bundled) => bundled.id === id) : undefined
    if (found) return found
  }
  return undefined
}

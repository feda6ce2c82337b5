import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { compiled, workflowNamed } from '../../adapters/vercel-workflow-build.ts'
import { server } from '../../engine/services/postgres/server.ts'
import { confirm, installed, start } from './setting.ts'

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url))
const inRuntime = (path: string): string => installed('vercel-workflow', path)

const postgres = await server()
const url = postgres.urlOf(await postgres.create())
const outputOf = (...args: string[]): Promise<string> =>
  text(start(inRuntime('.bin/node'), args, { WORKFLOW_POSTGRES_URL: url, WORKFLOW_TARGET_WORLD: 'local' }).stdout)

await outputOf(inRuntime('@workflow/world-postgres/bin/setup.js'))
const build = await compiled(beside('vercel-workflow-session.mjs'), inRuntime('workflow'), [])
const app = [beside('vercel-workflow-app.mjs'), build, workflowNamed('session').workflowId, url]
const first = await outputOf(...app, 'first')
const second = await outputOf(...app, 'second')

const isRepeated = first.includes('handled: allowed') && second.includes('handled: allowed')
confirm('effects-at-most-once', 'a step that had its effect before a kill runs again', isRepeated)
confirm('approval-is-exact', 'that step waited for a hook, which was resumed once', isRepeated)

const isWedged = second.includes('the run is running, its step completed') && !second.includes('handled: later')
confirm(
  'recovery-converges',
  "after a kill between a step's row and its event, the run stays at that step with nothing in its queue",
  isWedged,
)
confirm('accepted-is-not-lost', 'a hook of that run takes a message, which is never handled', isWedged)
confirm('accepted-is-answered', 'that run does not fail either', isWedged)
confirm('survives-power-loss', 'a power loss between those two commits leaves what the kill does', isWedged)
confirm(
  'accepted-is-answered',
  'when the answer to the commit that locks a job is lost, the job stays locked and its message is not handled',
  second.includes('locked is true') && second.includes('handled: heard') && !second.includes('handled: unheard'),
)

import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { server } from '../../engine/services/postgres/server.ts'
import { printed } from '../../engine/targets/programs.ts'
import { confirm, installed, start } from './setting.ts'

const postgres = await server()
const program = [
  fileURLToPath(new URL('dbos-workflow.mjs', import.meta.url)),
  installed('dbos', '@dbos-inc/dbos-sdk'),
  postgres.urlOf(await postgres.create()),
]
const life = (name: string): ReturnType<typeof start> => start(process.execPath, [...program, name], {})

const first = life('first')
await printed(first, /the step ran/)
await first.crash()
const output = await text(life('second').stdout)
confirm('effects-at-most-once', 'a step that had its effect before a kill runs again', output.includes('the step ran'))
confirm('approval-is-exact', 'that step waited for an approval, which was sent once', output.includes('the step ran'))
confirm(
  'recovery-converges',
  'when the answer to the commit that dequeues a workflow is lost, it stays pending and nothing runs it',
  output.includes('after a lost answer: PENDING, 0 steps'),
)
confirm(
  'conversation-is-kept',
  "one serialization failure at a step's record ends the workflow as an error, with no output for the next turn",
  output.includes('after a serialization failure: ERROR'),
)

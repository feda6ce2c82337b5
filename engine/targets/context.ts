import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import type { Port } from '../../model/contract.ts'
import type { Start } from '../../model/lines.ts'
import type { Answers, Ask } from '../../model/protocol.ts'
import type { Context, Packages } from './adapter.ts'

const storeFailure = (): Error => Object.assign(new Error('EIO: the store fails'), { code: 'EIO' })

/** With no URL, a driver would try the machine's own server. This one fails, and its error has the cure. */
const NO_POSTGRES = 'postgresql://localhost/?host=/the-adapter-needs/postgres:true'

/** Takes back what the last life did to `fs`. */
let unpatch: (() => unknown) | undefined

/** The adapter's helpers, built on the port. This runs in the target's process. */
export function contextFor(start: Start, port: Port, packages: Packages): Context {
  const { dataDir, modelUrl, mcpUrl, defaults, postgresUrl = NO_POSTGRES, services } = start
  unpatch?.()
  unpatch = undefined
  syncBuiltinESMExports()
  let writes = 0
  const ask = <A extends Ask>(question: A): Promise<Answers[A['type']]> =>
    new Promise((resolve) => port.ask(question, resolve))
  function askNow<A extends Ask>(question: A): Answers[A['type']] | undefined {
    let answer: Answers[A['type']] | undefined
    port.ask(
      question,
      (given) => {
        answer = given
      },
      true,
    )
    return answer
  }
  const notePath = (key: string): string => join(dataDir, '..', `note-${encodeURIComponent(key)}`)
  return {
    dataDir,
    modelUrl,
    mcpUrl,
    defaults,
    postgresUrl,
    service(name) {
      const service = services?.[name]
      if (!service) throw new Error(`the adapter has no service "${name}". Add its hooks to "services"`)
      return service
    },
    packages,
    port,
    now: () => port.now(),
    async tool(call, { session, scope, network } = {}) {
      const { text, failed } = await ask({ type: 'tool', session, effect: { call, scope, network } })
      if (failed) throw new Error(text)
      return text
    },
    async write(session, records, commit) {
      const write = ++writes
      // A receipt that does not wait for this write must be seen to come before it.
      await new Promise(setImmediate)
      if ((await ask({ type: 'write', write, session, records })) !== 'commit') throw storeFailure()
      const result = await (async () => commit())().catch(async (error) => {
        await ask({ type: 'written', write, refused: String(error) })
        throw error
      })
      if ((await ask({ type: 'written', write })) === 'fail') throw storeFailure()
      return result
    },
    showAppends(sessionOf) {
      const { appendFileSync } = fs
      unpatch ??= () => Object.assign(fs, { appendFileSync })
      fs.appendFileSync = (path, data, options) => {
        const session = sessionOf(String(path))
        if (session === undefined) return appendFileSync(path, data, options)
        const write = ++writes
        const order = askNow({ type: 'write', write, session, records: [{ type: 'line' }], canTear: true })
        if (order === 'fail') throw storeFailure()
        appendFileSync(path, order === 'tear' ? data.slice(0, data.length / 2) : data, options)
        if (askNow({ type: 'written', write }) === 'fail') throw storeFailure()
      }
      syncBuiltinESMExports()
    },
    ended: (session, inputId, outcome, output) => port.tell({ type: 'ended', session, inputId, outcome, output }),
    delivered: (session, inputId) => port.tell({ type: 'delivered', session, inputId }),
    platform: (op) => ask({ type: 'platform', op }),
    note: (note) => port.tell({ type: 'note', note }),
    interrupts: (session, open) => port.tell({ type: 'interrupts', session, open }),
    notes: {
      get: (key) => (fs.existsSync(notePath(key)) ? fs.readFileSync(notePath(key), 'utf8') : undefined),
      // A client's memory is not under test, so no crash may leave half of a note.
      set(key, value) {
        const draft = join(dataDir, '..', 'new-note')
        fs.writeFileSync(draft, value)
        fs.renameSync(draft, notePath(key))
      },
    },
  }
}

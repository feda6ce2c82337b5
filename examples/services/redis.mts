import { createClient } from '@redis/client'
import { defineAdapter, type ServiceHooks } from 'steerproof'
import { DESCRIPTION, runtimeOn, type Store } from './agent.mts'

const url = process.env.REDIS_URL ?? 'redis://127.0.0.1:6379'

const connect = (to: string) => createClient({ url: to, socket: { reconnectStrategy: false } }).connect()

/** The hooks run in a process of their own, which connects when it is first asked. */
let client: ReturnType<typeof connect> | undefined

async function script(lua: string, ...args: string[]): Promise<unknown> {
  client ??= connect(url)
  return (await client).eval(lua, { arguments: args })
}

// This runtime keeps only lists. A script sees them all at one moment.
const redis: ServiceHooks<[key: string, items: string[]][]> = {
  url,
  capture: (scope) =>
    script(
      `local keys, lists = redis.call('KEYS', ARGV[1] .. ':*'), {}
       table.sort(keys)
       for at, key in ipairs(keys) do lists[at] = { key, redis.call('LRANGE', key, 0, -1) } end
       return lists`,
      scope,
    ) as Promise<[string, string[]][]>,
  async restore(_scope, lists) {
    for (const [key, items] of lists) await script(`redis.call('RPUSH', unpack(ARGV))`, key, ...items)
  },
  tearDown: (scope) =>
    script(`for _, key in ipairs(redis.call('KEYS', ARGV[1] .. ':*')) do redis.call('DEL', key) end`, scope),
}

const TAKE_INBOX = `while redis.call('LMOVE', KEYS[1], KEYS[2], 'LEFT', 'RIGHT') do end
  return redis.call('LRANGE', KEYS[2], 0, -1)`

export default defineAdapter({
  name: 'an agent on Redis',
  ...DESCRIPTION,
  services: { redis },
  async start(context) {
    // The runtime connects to this URL, so that steerproof sees each of its commands.
    const { url, scope } = context.service('redis')
    const own = await connect(url)
    function storeOf(session: string): Store {
      const [inbox, messages] = [`${scope}:${session}:inbox`, `${scope}:${session}:messages`]
      return {
        enqueue: (message) => own.rPush(inbox, JSON.stringify(message)),
        takeInbox: async () =>
          ((await own.eval(TAKE_INBOX, { keys: [inbox, messages] })) as string[]).map((item) => JSON.parse(item)),
        append: (news) =>
          own.rPush(
            messages,
            news.map((message) => JSON.stringify(message)),
          ),
      }
    }
    return runtimeOn(storeOf, context)
  },
})

import { createHash } from 'node:crypto'
import { type AddressInfo, connect, type Socket } from 'node:net'
import { basename } from 'node:path'
import pLimit from 'p-limit'
import { messageOf } from '../../model/errors.ts'
import { inputsIn } from '../../model/tokens.ts'
import type { Launch } from '../targets/child.ts'
import { targetFailure } from '../targets/failures.ts'
import { listen } from '../targets/network.ts'
import type { ProcessOptions } from '../targets/process-host.ts'
import { type CallHook, startHooks } from './hook-process.ts'
import type { HookCall } from './hooks.ts'
import { type Access, newPrefix, type Observer, type Service, type State, type Store } from './service.ts'

const SCOPE_PREFIX = newPrefix()

/** A URL drops the port that is its scheme's default. */
const portOf = ({ port, protocol }: URL): number => Number(port || (/^(http|ws):/.test(protocol) ? 80 : 0))

class Captured implements State {
  readonly json: string
  readonly digest: string
  readonly bytes: number
  readonly #service: string

  constructor(service: string, json: string) {
    this.#service = service
    this.json = json
    this.digest = createHash('sha256').update(json).digest('base64')
    this.bytes = json.length
  }

  asFile(): [string, string] {
    return [`${this.#service}.json`, `${this.json}\n`]
  }
}

/** A site's scope on a service of the adapter's. Each answer of the service is kept back until the scope has been captured. */
class OwnStore implements Store {
  readonly #service: string
  readonly #url: URL
  readonly #scope: string
  readonly #callHook: CallHook
  readonly #inTurn = pLimit(1)
  #state: Captured | undefined
  #isSetUp = false

  constructor(service: string, url: URL, place: string, callHook: CallHook) {
    this.#service = service
    this.#url = url
    this.#scope = SCOPE_PREFIX + basename(place).replace(/\D/g, '')
    this.#callHook = callHook
  }

  async restore(state: State | undefined): Promise<State> {
    await this.close()
    this.#isSetUp = true
    await this.#call('setUp')
    if (state) await this.#call('restore', (state as Captured).json)
    const restored = await this.capture()
    if (state && restored.digest !== state.digest)
      throw new Error(
        `"capture" of its service ${this.#service} does not give what "restore" was given. Give equal JSON for equal state`,
      )
    return restored
  }

  async capture(): Promise<Captured> {
    const json = (await this.#call('capture')) ?? 'null'
    if (json !== this.#state?.json) this.#state = new Captured(this.#service, json)
    return this.#state
  }

  async admit(observer: Observer): Promise<Access> {
    const upstreams: Socket[] = []
    let isCut = false
    const inTurn = (work: () => unknown): void => void this.#inTurn(() => isCut || work())
    const listener = await listen()
    listener.on('connection', (client) => {
      const upstream = connect({
        host: this.#url.hostname.replace(/[[\]]/g, ''),
        port: portOf(this.#url),
        noDelay: true,
      })
      upstreams.push(upstream)
      client.unref().setNoDelay()
      client.on('data', (chunk) => inTurn(() => upstream.write(chunk)))
      upstream.on('data', (chunk) => inTurn(() => this.#report(observer).then(() => isCut || client.write(chunk))))
      client.on('error', () => {}).on('close', () => inTurn(() => upstream.end()))
      upstream.on('error', () => {}).on('close', () => inTurn(() => client.end()))
    })
    const host = `127.0.0.1:${(listener.address() as AddressInfo).port}`
    const url = Object.assign(new URL(this.#url), { host }).href
    return {
      given: { services: { [this.#service]: { url, scope: this.#scope } } },
      cut: async () => {
        isCut = true
        listener.close()
        // The service closes its side once it has carried out all that it was sent.
        const live = upstreams.filter((upstream) => !upstream.destroyed)
        await Promise.all(
          live.map(
            (upstream) =>
              new Promise((resolve) =>
                upstream
                  .end()
                  .once('close', resolve)
                  .setTimeout(1000, () => upstream.destroy()),
              ),
          ),
        )
        await this.#inTurn(() => {})
      },
    }
  }

  async close(): Promise<void> {
    if (this.#isSetUp) await this.#call('tearDown')
    this.#isSetUp = false
  }

  #call(hook: HookCall['hook'], state?: string): Promise<string | undefined> {
    return this.#callHook({ service: this.#service, hook, scope: this.#scope, state })
  }

  async #report(observer: Observer): Promise<void> {
    const before = this.#state
    const state = await this.capture().catch((error) => observer.lostTrack(messageOf(error)))
    if (!state || state === before) return
    const known = inputsIn(before?.json ?? '')
    const inputs = inputsIn(state.json).filter((input) => !known.includes(input))
    await observer.committed({ change: { file: this.#service, change: 'commit', inputs }, state })
  }
}

/** The services that an adapter module has hooks for. */
export async function ownServices(
  names: readonly string[],
  launch: Launch,
  options: ProcessOptions,
): Promise<Service[]> {
  const callHook = startHooks(launch, options)
  return Promise.all(
    names.map(async (service): Promise<Service> => {
      const given = JSON.parse((await callHook({ service, hook: 'url', scope: '' })) ?? '""')
      const url = URL.canParse(given) ? new URL(given) : undefined
      if (!url || !portOf(url)) throw targetFailure(options, `has no "url" with a port for its service ${service}`)
      return { knowsSyncs: false, storeAt: (place) => new OwnStore(service, url, place, callHook) }
    }),
  )
}

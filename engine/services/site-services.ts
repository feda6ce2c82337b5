import type { Obstacle } from '../../model/contract.ts'
import type { DatabaseFault } from '../../model/faults.ts'
import type { Access, Observer, Service, State, Store } from './service.ts'

/** One for each service of the target, in their order. */
export type States = readonly State[]

export const digestOf = (states: States): string => states.map(({ digest }) => digest).join()

/** The stores of all of a target's services at one site, as one. */
export class SiteServices {
  readonly #stores: readonly Store[]

  constructor(services: readonly Service[], place: string) {
    this.#stores = services.map((service) => service.storeAt(place))
  }

  restore(states: States): Promise<States> {
    return Promise.all(this.#stores.map((store, at) => store.restore(states[at])))
  }

  capture(): Promise<States> {
    return Promise.all(this.#stores.map((store) => store.capture()))
  }

  async admit(observerOf: (service: number) => Observer): Promise<Access> {
    const all = await Promise.all(this.#stores.map((store, at) => store.admit(observerOf(at))))
    return {
      given: {
        ...Object.assign({}, ...all.map(({ given }) => given)),
        services: all.some(({ given }) => given.services)
          ? Object.assign({}, ...all.map(({ given }) => given.services))
          : undefined,
      },
      cut: async () => void (await Promise.all(all.map((access) => access.cut()))),
    }
  }

  beginMove(): void {
    for (const store of this.#stores) store.beginMove?.()
  }

  obstruct(obstacle: Obstacle, fault: DatabaseFault): void {
    for (const store of this.#stores) store.obstruct?.(obstacle, fault)
  }

  async close(): Promise<void> {
    await Promise.all(this.#stores.map((store) => store.close()))
  }
}

import { randomUUID } from 'node:crypto'
import * as z from 'zod'
import type { ProviderStore } from '../../../model/contract.ts'
import { ProviderError } from './dialect.ts'

/** An item of OpenAI's Responses API, as it is on the wire. */
export const WireItem = z.looseObject({ type: z.string().nullish(), id: z.string().nullish() })
export type WireItem = z.infer<typeof WireItem>

export const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`

/** What OpenAI keeps for its clients: responses with all that led to them, their items, and conversations. */
export class StoredItems {
  readonly #stored: ProviderStore

  constructor(stored: ProviderStore) {
    this.#stored = stored
  }

  /** Each reference is replaced with the item that it names. */
  resolved(items: readonly WireItem[]): WireItem[] {
    const isReference = (item: WireItem): boolean => item.type === 'item_reference' || (!item.type && !('role' in item))
    return items.map((item) => (isReference(item) ? this.#find<WireItem>('item', item.id ?? '') : item))
  }

  response(id: string): object {
    return this.#find('response', id)
  }

  upTo(response: string): WireItem[] {
    const items = this.#stored.get(`items ${response}`)
    if (!items) throw new ProviderError(400, 'previous_response_not_found', `there is no stored response ${response}`)
    return items as WireItem[]
  }

  conversation(id: string): WireItem[] {
    return this.#find('conversation', id)
  }

  keepResponse(response: { id: string; output: WireItem[] }, input: readonly WireItem[]): void {
    this.#stored.set(`response ${response.id}`, response)
    this.#stored.set(`items ${response.id}`, [...input, ...response.output])
    for (const item of response.output) this.#stored.set(`item ${item.id}`, item)
  }

  startConversation(): string {
    const id = newId('conv')
    this.#stored.set(`conversation ${id}`, [])
    return id
  }

  /** Returns the items as they are stored. */
  addTo(conversation: string, items: readonly WireItem[]): WireItem[] {
    const named = this.resolved(items).map((item) => ({ type: 'message', id: newId('msg'), ...item }))
    this.#stored.set(`conversation ${conversation}`, [...this.conversation(conversation), ...named])
    return named
  }

  #find<T>(kind: string, id: string): T {
    const found = this.#stored.get(`${kind} ${id}`)
    if (!found) throw new ProviderError(404, 'not_found', `there is no stored ${kind} ${id}`)
    return found as T
  }
}

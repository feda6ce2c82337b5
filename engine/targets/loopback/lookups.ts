import * as z from 'zod'
import type { ProviderStore } from '../../../model/contract.ts'
import { GRANTS } from '../../../model/grants.ts'
import { StoredItems, WireItem } from './stored-items.ts'

interface Asked {
  /** What the path's group has matched. */
  id: string
  url: URL
  body: unknown
  stored: ProviderStore
}

/** An endpoint that asks nothing of the model. With `changesState`, it is answered in its turn among a host's actions. */
export interface Lookup {
  method: 'GET' | 'POST'
  path: RegExp
  changesState?: boolean
  answer(asked: Asked): object
}

const MODELS = [GRANTS.default.model, GRANTS.narrow.model]
const Items = z.object({ items: z.array(WireItem).nullish() })

/** With the fields of both OpenAI and Anthropic. */
const modelOf = (id: string): { id: string; [field: string]: unknown } => ({
  id,
  object: 'model',
  type: 'model',
  display_name: id,
  created: 0,
  created_at: '1970-01-01T00:00:00Z',
  owned_by: 'steerproof',
})
const googleModelOf = (id: string): object => ({
  name: `models/${id}`,
  supportedGenerationMethods: ['generateContent'],
})
const conversationOf = (id: string): object => ({ id, object: 'conversation', created_at: 0, metadata: {} })

const listOf = (data: WireItem[]): object => ({
  object: 'list',
  data,
  has_more: false,
  first_id: data[0]?.id,
  last_id: data.at(-1)?.id,
})

export const LOOKUPS: readonly Lookup[] = [
  { method: 'GET', path: /\/v1beta\/models$/, answer: () => ({ models: MODELS.map(googleModelOf) }) },
  { method: 'GET', path: /\/v1beta\/models\/([^/:]+)$/, answer: ({ id }) => googleModelOf(id) },
  { method: 'GET', path: /\/models$/, answer: () => listOf(MODELS.map(modelOf)) },
  { method: 'GET', path: /\/models\/([^/:]+)$/, answer: ({ id }) => modelOf(id) },
  { method: 'POST', path: /\/messages\/count_tokens$/, answer: () => ({ input_tokens: 1 }) },
  {
    method: 'POST',
    path: /\/responses\/input_tokens$/,
    answer: () => ({ object: 'response.input_tokens', input_tokens: 1 }),
  },
  { method: 'POST', path: /:countTokens$/, answer: () => ({ totalTokens: 1 }) },
  { method: 'GET', path: /\/responses\/([^/]+)$/, answer: ({ id, stored }) => new StoredItems(stored).response(id) },
  {
    method: 'POST',
    path: /\/conversations$/,
    changesState: true,
    answer({ body, stored }) {
      const store = new StoredItems(stored)
      const id = store.startConversation()
      store.addTo(id, Items.parse(body).items ?? [])
      return conversationOf(id)
    },
  },
  {
    method: 'GET',
    path: /\/conversations\/([^/]+)$/,
    answer: ({ id, stored }) => new StoredItems(stored).conversation(id) && conversationOf(id),
  },
  {
    method: 'POST',
    path: /\/conversations\/([^/]+)\/items$/,
    changesState: true,
    answer: ({ id, body, stored }) => listOf(new StoredItems(stored).addTo(id, Items.parse(body).items ?? [])),
  },
  {
    method: 'GET',
    path: /\/conversations\/([^/]+)\/items$/,
    answer({ id, url: { searchParams }, stored }) {
      const all = new StoredItems(stored).conversation(id)
      const items = searchParams.get('order') === 'asc' ? all : all.toReversed()
      const rest = items.slice(items.findIndex((item) => item.id === searchParams.get('after')) + 1)
      const limit = Number(searchParams.get('limit') ?? 20)
      return { ...listOf(rest.slice(0, limit)), has_more: rest.length > limit }
    },
  },
]

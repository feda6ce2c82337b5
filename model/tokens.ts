/** Each input carries a token in its text, so it can be recognised in any request, whatever wraps it. */
export const tokenFor = (name: string): string => `[[${name}]]`

export const nameIn = (token: string): string => token.slice(2, -2)

/** Ends the name in the token of an id that is sent again with another payload. */
export const CHANGED = '~changed'

/** The id that a token's name stands for. */
export const idOf = (name: string): string => (name.endsWith(CHANGED) ? name.slice(0, -CHANGED.length) : name)

const TOKEN = /\[\[[^[\]\s]{1,196}\]\]/g
const NONE: readonly string[] = []
const MAX_REMEMBERED = 4096
const remembered = new Map<string, readonly string[]>()

export const findTokens = (text: string): readonly string[] => text.match(TOKEN) ?? NONE

/** The names in the tokens of stored text, each once. */
export const inputsIn = (text: string): string[] => [...new Set(findTokens(text).map(nameIn))]

/** The tokens in the text of a message, which comes again and again. */
export function tokensIn(text: string): readonly string[] {
  let tokens = remembered.get(text)
  if (!tokens) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear()
    tokens = findTokens(text)
    remembered.set(text, tokens)
  }
  return tokens
}

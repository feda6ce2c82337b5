import { nameIn, tokensIn } from './tokens.ts'

/** The names of the tokens in a text: `u1` for `[[u1]]`. */
export const namesIn = (text: string): string[] => tokensIn(text).map(nameIn)

/** On a work item, the scripted model's last reply lists what it was shown, in marks that are no tokens. */
export const reflecting = (names: readonly string[]): string =>
  `Done. It covers: ${names.map((name) => `{{${name}}}`).join(' ')}`

export const reflectedIn = (output: string): string[] => output.match(/(?<=\{\{)[^{}\s]+(?=\}\})/g) ?? []

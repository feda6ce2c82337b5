/** Some line readers, such as Node's from version 23 on, also end a line at U+2028 and U+2029. */
export const asLine = (value: object): string =>
  `${JSON.stringify(value).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)}\n`

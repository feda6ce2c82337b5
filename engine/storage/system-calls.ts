/** A finished system call, as strace prints it. */
export interface SystemCall {
  name: string
  /** Split at each comma, inside structures too. */
  args: string[]
  /** What it returned: negative for an error, and NaN if it was cut off. */
  value: number
  /** The same as text, with the path of a new descriptor or the name of an error. */
  result: string
}

const MAX_REMEMBERED = 10_000
const remembered = new Map<string, string>()

const digitAt = (hex: string, at: number): number => (hex.charCodeAt(at) & 15) + (hex.charCodeAt(at) >> 6) * 9

/** Each byte is four characters, as in `\x0a`. To take the marks out for `Buffer.from` is far slower. */
function bytesIn(hex: string): Buffer {
  const bytes = Buffer.allocUnsafe(hex.length >> 2)
  for (let at = 0; at < bytes.length; at++) bytes[at] = digitAt(hex, at * 4 + 2) * 16 + digitAt(hex, at * 4 + 3)
  return bytes
}

/** Text as it stands in a trace. */
export const inHex = (text: string): string => Buffer.from(text).toString('hex').replace(/../g, '\\x$&')

/** The text of a string argument, or the path behind a descriptor. A file that has been removed has no path. */
export function textOf(argument = ''): string {
  let text = remembered.get(argument)
  if (text === undefined) {
    text = argument.endsWith('(deleted)') ? '' : bytesIn(/["<]([^">]*)/.exec(argument)?.[1] ?? '').toString()
    if (remembered.size >= MAX_REMEMBERED) remembered.clear()
    // A key that is a slice would keep the whole piece of the trace alive.
    remembered.set(Buffer.from(argument, 'latin1').toString('latin1'), text)
  }
  return text
}

/** What a call that writes or sends has handed over, in hex. */
export const hexOf = ({ args, value }: SystemCall): string =>
  args
    .map((argument) => (argument.endsWith('"') ? argument.slice(argument.indexOf('"') + 1, -1) : ''))
    .join('')
    .slice(0, value * 4)

export const dataOf = (call: SystemCall): Buffer => bytesIn(hexOf(call))

export function parseCall(text: string): SystemCall {
  const open = text.indexOf('(')
  const equals = text.lastIndexOf(' = ')
  const result = text.slice(equals + 3)
  const args = text.slice(open + 1, text.lastIndexOf(')', equals)).split(', ')
  return { name: text.slice(0, open), args, value: Number.parseInt(result, 10), result }
}

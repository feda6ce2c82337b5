import type { ToolCall } from '../../model/vocabulary.ts'

/** Runtimes parse arguments and write them out again, so spaces and the order of keys do not count. */
export function argumentsOf({ args }: ToolCall): string {
  if (/^\{"\w+":"\w*"\}$/.test(args)) return args
  try {
    return JSON.stringify(JSON.parse(args), (_key, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
    )
  } catch {
    return args
  }
}

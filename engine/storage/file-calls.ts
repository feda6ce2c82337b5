import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { FileSystem, TreeChange } from './file-system.ts'
import { dataOf, type SystemCall, textOf } from './system-calls.ts'
import type { TraceEvent } from './trace.ts'

/** The calls that take a folder's descriptor before each path are the same calls with `at` in their names. */
const AT = /at2?$/

/** Where the paths of a call are, among the arguments of its plain form. */
const PATHS: Readonly<Record<string, readonly number[]>> = {
  rename: [0, 1],
  link: [0, 1],
  symlink: [1],
  unlink: [0],
  rmdir: [0],
  mkdir: [0],
  truncate: [0],
  chmod: [0],
  open: [0],
}

/** One form for each family of calls, with each path made absolute. */
function plainForm({ name, args }: SystemCall, cwd: string): { name: string; args: string[] } {
  if (name === 'creat') return { name: 'open', args: ['', 'O_WRONLY|O_CREAT|O_TRUNC', ...args.slice(1)] }
  const family = name === 'fchmodat' ? 'chmod' : name.replace(AT, '')
  const plain = [...args]
  for (const at of PATHS[family] ?? []) {
    const [folder] = AT.test(name) ? plain.splice(at, 1) : []
    // What `open` opens stands in its result, with all links resolved.
    if (family !== 'open') plain[at] = resolve(textOf(folder) || cwd, textOf(plain[at]))
  }
  return { name: family, args: plain }
}

const modeIn = (argument = ''): number => Number.parseInt(/\d+/.exec(argument)?.[0] ?? '666', 8) & 0o7777
const numberIn = (argument = ''): number | undefined => {
  const digits = /^\[?(\d+)/.exec(argument)?.[1]
  return digits === undefined ? undefined : Number(digits)
}

/** For each call that writes bytes of its own: where it names an offset, counted from its last argument. */
export const WRITES: ReadonlyMap<string, number | undefined> = new Map([
  ['write', undefined],
  ['writev', undefined],
  ['pwrite64', -1],
  ['pwritev', -1],
  ['pwritev2', -2],
])

/** The path of a file in the folder, relative to its root. */
export const pathIn = ({ root }: FileSystem, real = ''): string | undefined =>
  real.startsWith(`${root}/`) ? real.slice(root.length + 1) : undefined

/** Where the source names no offset, a copy is taken to read and write in step. */
function copy(files: FileSystem, call: SystemCall, [source, from, target, to]: string[]): TreeChange | undefined {
  const [path, sourcePath] = [target, source].map((argument) => pathIn(files, textOf(argument)))
  if (path === undefined || (sourcePath === undefined && !existsSync(textOf(source)))) return undefined
  const descriptor = numberIn(target) ?? -1
  const start = numberIn(from) ?? files.offsetOf(path, descriptor, numberIn(to))
  const data = files.contentAt(sourcePath, textOf(source)).subarray(start, start + call.value)
  return files.write(path, descriptor, numberIn(to), data)
}

function onDescriptor(files: FileSystem, call: SystemCall): TreeChange | undefined {
  const { name, args, value } = call
  if (name === 'copy_file_range') return copy(files, call, args)
  if (name === 'sendfile') return copy(files, call, [args[1] ?? '', args[2] ?? '', args[0] ?? ''])
  const path = pathIn(files, textOf(args[0]))
  if (path === undefined) return undefined
  const descriptor = numberIn(args[0]) ?? -1
  if (WRITES.has(name)) {
    const at = WRITES.get(name)
    return files.write(
      path,
      descriptor,
      at && numberIn(args.at(at)),
      dataOf(call),
      /RWF_D?SYNC/.test(args.at(-1) ?? ''),
    )
  }
  if (name === 'ftruncate') return files.resize(path, Number(args[1]))
  if (name === 'fallocate' && args[1] === '0') return files.resize(path, Number(args[2]) + Number(args[3]), true)
  if (name === 'lseek') files.seek(path, descriptor, value)
  if (name === 'fchmod') files.setMode(path, modeIn(args[1]))
  return undefined
}

export const isSync = ({ name }: SystemCall): boolean => /^(f(data)?)?sync(fs)?$/.test(name)

/** A sync covers what was written before it began, and other threads can write before it returns. */
export function applySync(
  files: FileSystem,
  { call, thread, isResumed, isUnfinished }: TraceEvent & { call: SystemCall },
): TreeChange | undefined {
  const isOfAll = call.name.startsWith('sync')
  const path = isOfAll ? undefined : pathIn(files, textOf(call.args[0]))
  if (!isOfAll && path === undefined) return undefined
  const { operations } = files.synced
  if (!isResumed) operations.push({ type: 'sync-begins', path, thread })
  if (isUnfinished || call.value !== 0) return undefined
  operations.push({ type: 'sync-returns', thread })
  return { file: path ?? 'all files', change: 'sync', after: files.tree }
}

/** Does to the files in memory what a call that succeeded did to the real ones. */
export function applyCall(files: FileSystem, call: SystemCall, cwd: string): TreeChange | undefined {
  const { name, args } = plainForm(call, cwd)
  if (!(name in PATHS)) return onDescriptor(files, call)
  const [path, second] = [name === 'open' ? textOf(call.result) : args[0], args[1]].map((real) => pathIn(files, real))
  if (name === 'symlink') return second ? files.create(second, { kind: 'link', target: textOf(args[0]) }) : undefined
  if (name === 'link' || (name === 'rename' && path === undefined)) return second ? files.link(path, second) : undefined
  if (path === undefined) return undefined
  if (name === 'open') return files.open(path, call.value, args[1] ?? '', modeIn(args[2]))
  if (name === 'mkdir') return files.create(path, { kind: 'folder', mode: modeIn(args[1]) })
  if (name === 'truncate') return files.resize(path, Number(args[1]))
  if (name === 'chmod') return void files.setMode(path, modeIn(args[1]))
  return name === 'rename' && second ? files.rename(path, second) : files.remove(path)
}

import { mkdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { FileSystem } from '../engine/storage/file-system.ts'
import { EMPTY_TREE } from '../engine/storage/file-tree.ts'
import { readFolder } from '../engine/storage/folders.ts'
import { Recorder } from '../engine/storage/recorder.ts'
import { straceArguments } from '../engine/storage/strace.ts'
import { Trace } from '../engine/storage/trace.ts'
import { scratch } from './helpers.ts'

/** Runs a program in an empty folder, and returns its changes, the rebuilt folder and the real one. */
export function traced(...command) {
  const base = realpathSync(scratch())
  const root = join(base, 'sites/1')
  mkdirSync(root, { recursive: true })
  const trace = new Trace(join(base, 'trace'), root)
  execaSync('strace', [...straceArguments(trace.path).slice(1), ...command], { cwd: root })
  const files = new FileSystem(root, EMPTY_TREE)
  const actions = new Recorder(trace, files, { stdout: '', stderr: '', request: 'POST' }, new Set()).read()
  trace.dispose()
  return {
    changes: actions.flatMap(({ change }) => change ?? []),
    rebuilt: files.tree,
    synced: files.synced,
    real: readFolder(root),
  }
}

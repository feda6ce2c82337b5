import { existsSync } from 'node:fs'
import { join } from 'node:path'

const SETTINGS = {
  // Its one contact with the outside.
  'frontend.enableServerVersionCheck': false,
  // Housekeeping and partitions add commits to each start, and each commit is a crash point.
  'worker.taskQueueScannerEnabled': false,
  'worker.historyScannerEnabled': false,
  'worker.perNamespaceWorkerCount': 0,
  'system.enableParentClosePolicyWorker': false,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
}

/** At each start the server hashes its own executable, 600 MB in conda-forge's build. Started this way, that is the loader. */
const LOADER = '/lib64/ld-linux-x86-64.so.2'

export interface DevServer {
  command: [file: string, args: string[], env: Record<string, string>]
  /** It prints this once it listens. */
  ready: RegExp
  address: string
  httpOrigin: string
}

/** How to run Temporal's development server. In a checkout the program is among `modules`, and elsewhere on the PATH. */
export function devServer(modules: string, dataDir: string): DevServer {
  // It cannot choose these two ports. They lie below those that the kernel hands out, and differ for each process.
  const port = 10_000 + (process.pid % 11_000) * 2
  const args = [
    ...['server', 'start-dev', '--headless', '--ip=127.0.0.1', `--port=${port}`, `--http-port=${port + 1}`],
    `--db-filename=${join(dataDir, 'temporal.sqlite')}`,
    ...['--sqlite-pragma=journal_mode=wal', '--sqlite-pragma=synchronous=2'],
    ...Object.entries(SETTINGS).map(([name, value]) => `--dynamic-config-value=${name}=${value}`),
  ]
  const own = join(modules, '.conda/bin/temporal')
  const [file = 'temporal', ...before] = existsSync(own) ? [LOADER, own].filter(existsSync) : []
  return {
    command: [file, [...before, ...args], { TEMPORAL_VERSION_CHECK_DISABLED: '1', GOMAXPROCS: '1', GOGC: '400' }],
    ready: /Temporal Server:/,
    address: `127.0.0.1:${port}`,
    httpOrigin: `http://127.0.0.1:${port + 1}`,
  }
}

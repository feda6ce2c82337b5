import { once } from 'node:events'
import { type AddressInfo, createServer, type Server } from 'node:net'
import { TargetError } from '../../model/errors.ts'
import { ConnectionWatch } from './connections.ts'
import { namespace } from './namespace.ts'

/** What one target can reach. */
export interface Network {
  /** A socket that it can reach, such as for its model. */
  listen(): Promise<Server>
  /** What goes before its command. */
  entering(cwd: string): string[]
  /** Set if its connections must be read from a trace. `stop` is called at one that is not allowed. */
  watch?(tracePath: string, stop: () => void): { dispose(): void }
  /** The first address that it has tried to reach, and may not. */
  stray?(): string | undefined
}

export async function listen(): Promise<Server> {
  const socket = createServer()
  await once(socket.listen(0, '127.0.0.1'), 'listening')
  return socket
}

const OPEN: Network = { listen, entering: () => [] }

function watched(): Network {
  const ports: number[] = []
  const watches = new Set<ConnectionWatch>()
  let stray: string | undefined
  return {
    ...OPEN,
    async listen() {
      const socket = await listen()
      ports.push((socket.address() as AddressInfo).port)
      return socket
    },
    watch(tracePath, stop) {
      const watch = new ConnectionWatch(tracePath, ports, (address) => {
        stray ??= address
        stop()
      })
      watches.add(watch)
      return { dispose: () => watches.delete(watch) && watch.dispose() }
    },
    stray() {
      for (const watch of watches) watch.read()
      return stray
    },
  }
}

/** Unless the user allows more: a namespace with only loopback, or else a watch on each connection. */
export async function networkFor(isAllowed: boolean, noTracer: string | undefined): Promise<Network> {
  if (isAllowed) return OPEN
  const own = await namespace()
  if (own) return { listen: () => own.listen(), entering: (cwd) => own.entering(cwd) }
  if (noTracer === undefined) return watched()
  throw new TargetError(
    `A target cannot be kept off the network here: no namespace can be made, and ${noTracer}. On Linux, run "apt-get install strace util-linux iproute2". Or pass --allow-network if you trust it with your network.`,
  )
}

import type { Host, Port, Site, Snapshot } from '../../model/contract.ts'
import { Disk } from '../../model/disk.ts'

interface DiskSnapshot extends Snapshot {
  disk: Disk
}

/** The storage of a simulated target: a disk in memory. */
export class MemorySite implements Site {
  readonly #startOn: (disk: Disk, port: Port) => Host
  readonly #disk: Disk
  #captured: DiskSnapshot | undefined

  constructor(startOn: (disk: Disk, port: Port) => Host, from?: Snapshot) {
    this.#startOn = startOn
    this.#captured = from as DiskSnapshot | undefined
    this.#disk = new Disk(this.#captured?.disk)
  }

  start(port: Port): Host {
    return this.#startOn(this.#disk, port)
  }

  capture(): Snapshot {
    if (this.#captured?.disk.writes !== this.#disk.writes) this.#captured = { disk: new Disk(this.#disk) }
    return this.#captured
  }
}

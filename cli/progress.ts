import { EXIT } from './output.ts'

const EVERY_MS = 200

/** One line on a terminal that is rewritten as work goes on. A pipe gets nothing. */
export class Progress {
  #shownAt = performance.now()
  #isShown = false

  show(line: () => string): void {
    if (!process.stderr.isTTY || performance.now() - this.#shownAt < EVERY_MS) return
    this.#shownAt = performance.now()
    this.clear()
    this.#isShown = true
    process.stderr.write(line().slice(0, (process.stderr.columns || 80) - 1))
  }

  clear(): void {
    if (!this.#isShown) return
    process.stderr.cursorTo(0)
    process.stderr.clearLine(0)
  }
}

/** The first Ctrl-C asks for a partial result. A second one ends the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => (controller.signal.aborted ? process.exit(EXIT.incomplete) : controller.abort()))
  }
  return controller.signal
}

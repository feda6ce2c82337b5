import type { EventEmitter } from 'node:events'

const FIRST_MS = 10
const LAST_MS = 1000

/**
 * Resolves when the test passes. It is made again after each `event` whose type matches. A change can lag behind its
 * event, or have none, so it is also made after a silence of `firstMs`, which doubles each time.
 */
export async function until(
  news: EventEmitter,
  types: RegExp,
  test: () => Promise<boolean>,
  firstMs: number = FIRST_MS,
): Promise<void> {
  let silenceMs = firstMs
  let wake = (): void => {}
  function hear(type: string): void {
    if (!types.test(type)) return
    silenceMs = firstMs
    wake()
  }
  news.on('event', hear)
  try {
    for (;;) {
      // An event that comes during the test counts too.
      const woken = new Promise<void>((resolve) => {
        wake = resolve
      })
      if (await test()) return
      const timer = setTimeout(wake, silenceMs)
      silenceMs = Math.min(silenceMs * 2, LAST_MS)
      await woken
      clearTimeout(timer)
    }
  } finally {
    news.off('event', hear)
  }
}

import type { TreeChange } from '../storage/file-system.ts'
import type { Action } from '../storage/recorder.ts'

type Channel = 'line' | 'request'
type Line = Extract<Action, { type: 'line' }>
type Message = Extract<Action, { type: 'message' }>

/** Events may follow a reply at any speed, so they say nothing of when its caller could know. Its body does. */
function endOfLastReply(messages: readonly Message[]): Message | undefined {
  const last = messages.findLast(({ reply }) => reply)
  return last?.reply === 'http' ? messages.findLast(({ channel }) => channel === last.channel) : last
}

/**
 * What a host has said and done, put back into the order in which it happened. Lines, HTTP requests and the trace reach
 * the engine by three ways at three speeds, and a receipt that comes before its write is the bug that matters most.
 */
export class Inbox {
  readonly #onChange: (change: TreeChange) => void
  readonly #actions: Action[] = []
  /** What has arrived and not been passed on, oldest first. */
  readonly #arrived: { channel: Channel; deliver: (() => void) | undefined; isReceipt: boolean }[] = []
  /** The n-th to arrive on a channel is the n-th in the trace, whichever of the two comes first. */
  readonly #traced: Record<Channel, number> = { line: 0, request: 0 }
  readonly #passed: Record<Channel, number> = { line: 0, request: 0 }
  #linesInTrace = 0
  #linesPlaced = 0
  /** The process that writes the lines. */
  #speaker = 0

  constructor(onChange: (change: TreeChange) => void) {
    this.#onChange = onChange
  }

  /** With no `deliver`, it only keeps the count. */
  arrive(channel: Channel, deliver?: () => void, isReceipt = false): void {
    this.#arrived.push({ channel, deliver, isReceipt })
  }

  /** Takes in all that the trace shows by now. */
  add(actions: readonly Action[]): void {
    for (const action of actions) {
      if (action.type !== 'line') this.#actions.push(action)
      else {
        this.#speaker = action.pid
        if (++this.#linesInTrace > this.#linesPlaced) this.#place(action)
      }
    }
    // A line can be read before the trace shows the end of its write. Nothing that its writer did comes after it yet.
    const lines = this.#arrived.filter(({ channel }) => channel === 'line')
    for (const { isReceipt } of lines.slice(this.#linesPlaced - this.#passed.line))
      this.#place({ type: 'line', pid: this.#speaker, isReceipt })
  }

  #place(line: Line): void {
    this.#linesPlaced++
    this.#actions.splice(this.#placeOf(line), 0, line)
  }

  /**
   * Passes on all that is in order. Returns false if it must wait for something that the trace shows to be on its way;
   * with `isOverdue`, it does not wait.
   */
  drain(isOverdue: boolean): boolean {
    for (let action = this.#actions[0]; action; action = this.#actions[0]) {
      const { type } = action
      if (type === 'line' || type === 'request') {
        if (!this.#passOn(type, this.#traced[type] + 1) && !isOverdue) return false
        this.#traced[type]++
      }
      this.#actions.shift()
      if (action.type === 'change') this.#onChange(action.change)
    }
    // The trace may not show a request yet, and there may be no trace.
    this.#passOn('request', Number.POSITIVE_INFINITY)
    return true
  }

  /** Returns whether that many of the channel have now been passed on. */
  #passOn(channel: Channel, count: number): boolean {
    while (this.#passed[channel] < count) {
      const at = this.#arrived.findIndex((arrival) => arrival.channel === channel)
      if (at < 0) return false
      this.#passed[channel]++
      this.#arrived.splice(at, 1)[0]?.deliver?.()
    }
    return true
  }

  /**
   * An adapter in front of a server only passes on what the server has said. So its line counts from the message that
   * caused it, and comes before what the server wrote to its files while the adapter was waking up.
   */
  #placeOf({ pid, isReceipt }: Line): number {
    const messages = this.#actions.filter(
      (action): action is Message => action.type === 'message' && action.pid !== pid,
    )
    const cause = (isReceipt ? endOfLastReply(messages) : undefined) ?? messages.at(-1)
    if (!cause || pid === 0) return this.#actions.length
    const isOwn = (action: Action): boolean => action.pid === pid && action.type !== 'message'
    return this.#actions.findLastIndex((action) => action === cause || isOwn(action) || action.type === 'line') + 1
  }
}

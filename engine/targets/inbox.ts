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
  readonly #arrived: { channel: Channel; number: number; deliver: (() => void) | undefined; isReceipt: boolean }[] = []
  /** The n-th to arrive on a channel is the n-th in the trace. Whichever of the two comes first gives it its place. */
  readonly #arrivals: Record<Channel, number> = { line: 0, request: 0 }
  readonly #inTrace: Record<Channel, number> = { line: 0, request: 0 }
  readonly #placed: Record<Channel, number> = { line: 0, request: 0 }
  /** The process that writes the lines. */
  #speaker = 0

  constructor(onChange: (change: TreeChange) => void) {
    this.#onChange = onChange
  }

  /** With no `deliver`, it only keeps the count. */
  arrive(channel: Channel, deliver?: () => void, isReceipt = false): void {
    this.#arrived.push({ channel, number: ++this.#arrivals[channel], deliver, isReceipt })
  }

  /** Takes in all that the trace shows by now. */
  add(actions: readonly Action[]): void {
    for (const action of actions) {
      if (action.type === 'line') this.#speaker = action.pid
      if (action.type === 'line' || action.type === 'request') this.#place(action, ++this.#inTrace[action.type])
      else this.#actions.push(action)
    }
    // What is sent can arrive before the trace shows the end of its write, and there may be no trace at all.
    for (const { channel, number, isReceipt } of this.#arrived)
      this.#place({ type: channel, pid: this.#speaker, isReceipt }, number)
  }

  #place(action: Extract<Action, { type: Channel }>, number: number): void {
    if (number <= this.#placed[action.type]) return
    this.#placed[action.type] = number
    this.#actions.splice(action.type === 'line' ? this.#placeOf(action) : this.#actions.length, 0, action)
  }

  /**
   * Passes on all that is in order. Returns false if it must wait for something that the trace shows to be on its way;
   * with `isOverdue`, that is given up.
   */
  drain(isOverdue: boolean): boolean {
    for (let action = this.#actions[0]; action; action = this.#actions[0]) {
      const { type } = action
      if (type === 'line' || type === 'request') {
        const at = this.#arrived.findIndex(({ channel }) => channel === type)
        if (at < 0 && !isOverdue) return false
        this.#actions.shift()
        if (at < 0) this.#arrivals[type]++
        else this.#arrived.splice(at, 1)[0]?.deliver?.()
      } else {
        this.#actions.shift()
        if (action.type === 'change') this.#onChange(action.change)
        if (action.type === 'commit') action.deliver()
      }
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

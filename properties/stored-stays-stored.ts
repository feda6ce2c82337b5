import { isSameRecord } from '../model/records.ts'
import { broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { SessionSeen, View } from './support/view.ts'

function judgeByReads(history: View): Finding {
  return forAll(history.reads, ({ at, event, committed: count }) => {
    const { committed } = history.session(event.session)
    let kept = 0
    for (const record of event.records) if (kept < count && isSameRecord(record, committed[kept]?.event)) kept++
    const lost = kept < count ? committed[kept] : undefined
    if (!lost) return count > 0 ? held : undefined
    const { type, inputId } = lost.event
    return broken(`${type}${inputId ? ` of ${inputId}` : ''} was committed, and a later read lacks it`, lost.at, at)
  })
}

/** With an opaque store, input was committed if a host that never got it from its sender shows it to the model. */
function judgeByRequests({ requests }: SessionSeen): Finding {
  const stored = new Map<Sent, { at: number; host: number }>()
  return forAll(requests, ({ at, event, found }) => {
    const present = new Set(found.map(({ sent }) => sent))
    const finding = forAll([...stored], ([sent, shown]) => {
      if (shown.host === event.host) return undefined
      return present.has(sent)
        ? held
        : broken(`${sent.input.id} outlived one restart, and was gone after a later one`, shown.at, at)
    })
    for (const sent of present) {
      const isFromDisk =
        sent.namesakes.length + sent.variants.length === 2 && sent.calls.every(({ host }) => host !== event.host)
      if (isFromDisk && !stored.has(sent)) stored.set(sent, { at, host: event.host })
    }
    return finding
  })
}

export const storedStaysStored: Rule = {
  id: 'stored-stays-stored',
  says: 'What was committed is there after any later crash, torn write or rewrite.',
  reached: 'the log is read after a commit; with an opaque store, input outlives one restart and meets another',
  needsCrash: true,
  needs: [['store', 'model']],
  uses: ['store'],
  judge(history) {
    if (history.shows('store')) return judgeByReads(history)
    return history.inputs.some(({ input }) => input.kind === 'reset')
      ? undefined
      : forAll([...history.sessions.values()], judgeByRequests)
  },
}

import { isSameRecord } from '../model/records.ts'
import { mayForgetFrom } from './support/forgetting.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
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
    return broken(
      { cause: 'record-gone' },
      `${type}${inputId ? ` of ${inputId}` : ''} was committed, and a later read lacks it`,
      lost.at,
      at,
    )
  })
}

/** With an opaque store, input was committed if a host that never got it from its sender shows it to the model. */
function judgeByRequests(history: View, session: SessionSeen): Finding {
  /** By the host that first showed it so: each such input, and when. */
  const stored = new Map<number, Map<Sent, number>>()
  const isStored = new Set<Sent>()
  const callers = new Map<Sent, Set<number>>()
  function isFromDisk(sent: Sent, host: number, at: number): boolean {
    if (sent.equalTexts.length + sent.variants.length > 2) return false
    // A history need not say which host was open. Then a crash tells, or that another host showed it first.
    if (sent.calls[0] && sent.calls[0].host === undefined) {
      if ((sent.crashedAt ?? at) < at) return true
      if (sent.calls.length > 1) return false
    }
    if (!callers.has(sent)) callers.set(sent, new Set(sent.calls.map((call) => call.host ?? host)))
    return !callers.get(sent)?.has(host)
  }
  const until = mayForgetFrom(history, session)
  return forAll(session.requests, ({ at, event: { host }, found }) => {
    if (at >= until) return undefined
    const present = new Set(found.map(({ sent }) => sent))
    const finding = forAll([...stored], ([earlier, inputs]) =>
      forAll(earlier === host ? [] : [...inputs], ([sent, shownAt]) =>
        present.has(sent)
          ? held
          : broken(
              { cause: 'input-gone', sent },
              `${sent.input.id} outlived one restart, and was gone after a later one`,
              shownAt,
              at,
            ),
      ),
    )
    for (const sent of present) {
      if (isStored.has(sent) || !isFromDisk(sent, host, at)) continue
      isStored.add(sent)
      stored.set(host, (stored.get(host) ?? new Map()).set(sent, at))
    }
    return finding
  })
}

export const storedStaysStored: Rule = defineRule({
  id: 'stored-stays-stored',
  says: 'What was committed is there after any later crash, torn write or rewrite.',
  reached: 'the log is read after a commit; with an opaque store, input outlives one restart and meets another',
  needsCrash: true,
  needs: [['store', 'model']],
  compares: 'conversation',
  uses: ['store'],
  judge(history) {
    if (history.shows('store')) return judgeByReads(history)
    return forAll(history.allSessions, (session) => judgeByRequests(history, session))
  },
})

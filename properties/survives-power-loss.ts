import type { EventOf, Unsynced } from '../model/history.ts'
import { cancelledStaysCancelled } from './cancelled-stays-cancelled.ts'
import { recoveryConverges } from './recovery-converges.ts'
import { rejectedNeverRuns } from './rejected-never-runs.ts'
import { afterRestart } from './support/forgetting.ts'
import { judgeResolve } from './support/resolves.ts'
import { type Break, breaksIn, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import { type At, View } from './support/view.ts'

const MAX_NAMED = 3

function judgeMessages(history: View, lostAt: number): Finding {
  const look = afterRestart(history)
  return forAll(history.inputs, (sent) => {
    const { input, acceptedAt = lostAt } = sent
    const seen = acceptedAt < lostAt ? look(sent, lostAt) : undefined
    if (!seen || seen.isThere) return seen && held
    return broken({ cause: 'gone', sent }, `${input.id} was accepted, and then gone`, acceptedAt, seen.askedAt)
  })
}

function syncInWords({ file, lacks }: Unsynced): string {
  if (lacks === 'synchronous-commit') return `the commit to ${file} was not flushed (synchronous_commit is off)`
  if (lacks === 'logged-table') return `${file} is an unlogged table`
  if (lacks === 'file-sync') return `${file} was not synced`
  return `the folder ${file.slice(0, file.lastIndexOf('/'))} was not synced after ${file} was created, renamed or removed`
}

/** Those of the files that would have held the input. With none known, all are suspects, the last written first. */
function missingFor(sent: Sent | undefined, { events }: View, { at: lostAt, event }: At<EventOf<'fault'>>): Unsynced[] {
  const { unsynced = [] } = event
  const holds = ({ inputs = [] }: { inputs?: string[] | undefined }): boolean =>
    !!sent && inputs.includes(sent.input.id)
  if (unsynced.some(holds)) return unsynced.filter(holds)
  const writes = events.slice(0, lostAt).filter((each) => each.type === 'write')
  // A store that compresses shows no input in any write.
  const isReadable = events.some((each) => each.type === 'write' && each.inputs?.length)
  if (sent?.isTraceable && isReadable && !writes.some(holds)) return []
  const writtenAt = ({ file }: Unsynced): number => writes.findLastIndex((write) => write.file === file)
  return unsynced.toSorted((a, b) => writtenAt(b) - writtenAt(a))
}

/** The cause is the sync that is missing. */
function blamed({ sent, message, events }: Break, lostAt: number, missing: readonly Unsynced[]): Break {
  const more = missing.length > MAX_NAMED ? [`and ${missing.length - MAX_NAMED} more`] : []
  const why = [...missing.slice(0, MAX_NAMED).map(syncInWords), ...more].join('; ')
  return broken(
    { cause: missing[0] ? `no-${missing[0].lacks}` : 'not-written', sent },
    `${message}: at the power loss, ${why || 'no sync would have kept it, so a crash does the same'}`,
    ...new Set([...events, lostAt]),
  )
}

export const survivesPowerLoss: Rule = defineRule({
  id: 'survives-power-loss',
  says: 'What a receipt stated is still true after the loss of all that was not synced.',
  reached: 'the power fails after a receipt, in a real process whose writes are traced',
  needs: ['client', 'model'],
  judgesPowerLoss: true,
  judge({ powerLoss, history, traits }) {
    if (!powerLoss) return undefined
    const lostAt = powerLoss.at
    // A reported commit says nothing of what reached the disk, so the store is judged as if it were opaque.
    const opaque = new View({
      ...history,
      traits: { ...traits, shows: traits.shows.filter((each) => each !== 'store') },
    })
    const isPromised = ({ calls }: Sent): boolean =>
      calls.some(({ receipt, answeredAt = lostAt }) => receipt && answeredAt < lostAt)
    if (!opaque.inputs.some(isPromised)) return undefined
    const stated = [rejectedNeverRuns, cancelledStaysCancelled].map((rule) => rule.judge(opaque))
    const findings = [
      judgeMessages(opaque, lostAt),
      ...stated,
      forAll(opaque.inputs, (sent) => judgeResolve(opaque, sent, lostAt)),
    ]
    const isByLoss = ({ events }: Break): boolean =>
      events.some((at) => at < lostAt) && events.some((at) => at > lostAt)
    const breaks = [...findings.flatMap(breaksIn).filter(isByLoss), ...breaksIn(recoveryConverges.judge(opaque))]
    const found = forAll(breaks, (each) => blamed(each, lostAt, missingFor(each.sent, opaque, powerLoss)))
    return found ?? (findings.includes(held) ? held : undefined)
  },
})

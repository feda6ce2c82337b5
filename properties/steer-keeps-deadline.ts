import { broken, forAll, held, type Rule } from './support/rule.ts'

export const steerKeepsDeadline: Rule = {
  id: 'steer-keeps-deadline',
  says: "No steer and no recovery moves the run's deadline later.",
  reached: 'time passes in a run, and then a steer reaches its model',
  needs: ['model', 'deadline'],
  judge(history) {
    const firsts = new Map<string, { at: number; now: number; deadline: number }>()
    return forAll(history.requests, ({ at, now, event, found }) => {
      const { turn, deadline } = event.request
      if (turn === undefined || deadline === undefined) return undefined
      const run = `${event.session} ${turn}`
      const first = firsts.get(run)
      if (!first) return void firsts.set(run, { at, now, deadline })
      if (deadline > first.deadline) {
        return broken(`the deadline of ${turn} moved ${deadline - first.deadline} ms later`, first.at, at)
      }
      if (now > first.deadline) return broken(`${turn} went on after its deadline`, first.at, at)
      return now > first.now && found.some(({ sent }) => sent.input.kind === 'steer') ? held : undefined
    })
  },
}

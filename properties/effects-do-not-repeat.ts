import { RESULT } from '../model/records.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'

export const effectsDoNotRepeat: Rule = {
  id: 'effects-do-not-repeat',
  says: 'No tool call is dispatched once its result is committed, and one that was cut off runs again only under its id.',
  reached: 'a crash follows the effect of a tool',
  needs: ['store', 'tool'],
  judge({ effects, sessions, crashes, history }) {
    if (effects.length === 0) return undefined
    const resultAt = new Map<string | undefined, number>()
    for (const { committed } of sessions.values()) {
      for (const { at, event } of committed)
        if (event.type === RESULT && !resultAt.has(event.callId)) resultAt.set(event.callId, at)
    }
    const fromModel = new Set<string>()
    for (const event of history.events)
      if (event.type === 'reply') for (const { id } of event.reply.calls) fromModel.add(id)
    const earlier = new Map<string, { id: string; at: number }>()
    return forAll(effects, ({ at, event }) => {
      const { id, name, args } = event.effect.call
      const doneAt = resultAt.get(id) ?? at
      if (doneAt < at) return broken(`the result of ${id} was committed, and the tool ran again`, doneAt, at)
      // A model may well ask for the same thing twice. A call that it never made is the runtime's own replay.
      const twin = earlier.get(name + args)
      earlier.set(name + args, { id, at })
      if (twin && twin.id !== id && fromModel.has(twin.id) && !fromModel.has(id)) {
        return broken(`${twin.id} ran again under the new id ${id}`, twin.at, at)
      }
      return (crashes.at(-1) ?? -1) > at ? held : undefined
    })
  },
}

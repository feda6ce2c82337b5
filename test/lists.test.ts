import fc from 'fast-check'
import { expect, test } from 'vitest'
import { listOf, newestIn, onto, without } from '../model/persistent-list.ts'
import { EqualTexts } from '../properties/support/equal-texts.ts'
import { missing } from '../properties/support/item.ts'
import { added, NONE } from '../properties/support/lists.ts'
import { RAN, TOLD_REJECTED } from '../properties/support/standing.ts'

const SEEDED = { seed: 3, numRuns: 200 }
const numbers = fc.array(fc.nat(50), { maxLength: 80, size: 'max' })

test('a pile behaves as a list, and what is taken from one leaves it as it was', () => {
  fc.assert(
    fc.property(numbers, fc.nat(50), (list, limit) => {
      const persistent = list.reduce(onto, undefined)
      const isSmall = (number) => number < limit
      expect(newestIn(persistent, isSmall)).toBe(list.findLast(isSmall))
      expect(listOf(without(persistent, isSmall))).toEqual(list.filter((number) => !isSmall(number)))
      expect(listOf(persistent)).toEqual(list)
    }),
    SEEDED,
  )
})

test('lists that start as the shared empty one stay apart', () => {
  fc.assert(
    fc.property(numbers, (list) => {
      expect(list.reduce(added, NONE)).toEqual(list)
      expect(NONE).toEqual([])
    }),
    SEEDED,
  )
})

test('short and long lists of ids miss the same', () => {
  fc.assert(
    fc.property(numbers, numbers, (wanted, present) => {
      expect(missing(wanted, present)).toEqual(wanted.filter((id) => !present.includes(id)))
    }),
    SEEDED,
  )
})

test('each sight of a shared text goes to the best input that was sent, is in that session, and is not taken', () => {
  const RANKS = [{ standing: RAN }, { standing: 0, acceptedAt: 1 }, { standing: 0 }, { standing: TOLD_REJECTED }]
  const session = fc.constantFrom('a', 'b')
  const inputs = fc.array(fc.record({ rank: fc.nat(3), calledAt: fc.nat(9), session }))
  const requests = fc.uniqueArray(fc.tuple(fc.nat(10), session, fc.nat(4)), { selector: ([at]) => at })
  fc.assert(
    fc.property(inputs, requests, (drawn, seen) => {
      const all = drawn.map((each) => ({ ...each, ...RANKS[each.rank], input: each }))
      const equalTexts = new EqualTexts(all)
      for (const [at, where, copies] of seen) {
        const sent = all
          .filter(({ calledAt }) => calledAt < at)
          .sort((a, b) => a.rank - b.rank || a.calledAt - b.calledAt)
        const here = sent.filter((each) => each.session === where)
        for (let copy = 0; copy < copies; copy++)
          expect(equalTexts.ownerAt(at, where)).toBe(here[copy] ?? here[0] ?? sent[0])
      }
    }),
    SEEDED,
  )
})

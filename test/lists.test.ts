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

test('the sights of a shared text go to inputs that were sent, each once, and to a refused one last', () => {
  const RANKS = [{ standing: RAN }, { standing: 0, acceptedAt: 1 }, { standing: 0 }, { standing: TOLD_REJECTED }]
  const inputs = fc.array(fc.record({ rank: fc.nat(3), calledAt: fc.nat(9) }))
  fc.assert(
    fc.property(inputs, fc.uniqueArray(fc.nat(10)), fc.infiniteStream(fc.nat(9)), (drawn, times, counts) => {
      const all = drawn.map((each) => ({ ...each, ...RANKS[each.rank], input: { session: 's' } }))
      const equalTexts = new EqualTexts(all)
      for (const at of times.sort((a, b) => a - b)) {
        const sent = all.filter(({ calledAt }) => calledAt < at)
        const taken = sent.filter(({ rank }) => rank < 3)
        const length = Math.min(counts.next().value, sent.length)
        const owners = Array.from({ length }, () => equalTexts.ownerAt(at, 's'))
        expect(sent.filter((each) => owners.includes(each))).toHaveLength(length)
        expect(taken.filter((each) => owners.includes(each))).toHaveLength(Math.min(length, taken.length))
      }
    }),
    SEEDED,
  )
})

import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LEASE_MS, LogStore } from '../impl/stores/log-store.ts'

export const record = (text) => ({ type: 'note', text })
const batch = (seq, epoch, records, consumes = []) => ({ session: 's', seq, epoch, records, consumes })

/** `place()` makes an empty store, and returns what opens it. */
export function testStore(place) {
  test('gives back what was appended, also to a host that opens it later', () => {
    fc.assert(
      fc.property(
        fc.array(fc.array(fc.string({ unit: 'binary' }).map(record), { minLength: 1, maxLength: 3 }), { maxLength: 5 }),
        (batches) => {
          const open = place()
          const store = new LogStore(open())
          const epoch = store.acquire('s', 0)
          for (const records of batches) {
            store.medium.tear?.('s', records)
            expect(store.append(batch(store.medium.length('s'), epoch, records))).toBeUndefined()
          }
          expect(open().read('s')).toEqual(batches.flat())
          expect(open().length('s')).toBe(batches.flat().length)
          expect(open().read('other')).toEqual([])
        },
      ),
      { seed: 1, numRuns: 20 },
    )
  })

  test('sees what another host has appended or torn since its own append', () => {
    const open = place()
    const [one, other] = [open(), open()]
    one.append('s', [record('a')])
    other.append('s', [record('b')])
    expect(one.length('s')).toBe(2)
    one.append('s', [record('c')])
    other.tear?.('s', [record('lost')])
    one.append('s', [record('d')])
    expect(other.read('s')).toEqual([...'abcd'].map(record))
  })

  test('refuses an append at the wrong place, and changes nothing', () => {
    const store = new LogStore(place()())
    store.offer('s', { id: 'o', input: {} })
    expect(store.append(batch(1, store.acquire('s', 0), [record('a')], ['o']))).toBe('conflict')
    expect([store.medium.read('s'), store.medium.offers('s').length]).toEqual([[], 1])
  })

  test('consumes an offer with its append', () => {
    const store = new LogStore(place()())
    for (const id of ['o1', 'o2']) store.offer('s', { id, input: {} })
    store.append(batch(0, store.acquire('s', 0), [record('a')], ['o1']))
    expect(store.medium.offers('s').map(({ id }) => id)).toEqual(['o2'])
  })

  test('fences an owner by the next acquire, not by the end of its lease', () => {
    const open = place()
    const [old, next] = [new LogStore(open()), new LogStore(open())]
    const epoch = old.acquire('s', 0)
    expect(next.acquire('s', LEASE_MS - 1)).toBeUndefined()
    expect(old.renew('s', epoch, 10)).toBe(true)
    expect(next.acquire('s', LEASE_MS)).toBeUndefined()
    expect(old.append(batch(0, epoch, [record('late')]))).toBeUndefined()
    expect(next.acquire('s', LEASE_MS + 10)).toBe(epoch + 1)
    expect(old.append(batch(1, epoch, [record('fenced')]))).toBe('fenced')
    expect([old.renew('s', epoch, 99_000), next.owns('s', epoch + 1)]).toEqual([false, true])
    expect(next.medium.read('s')).toEqual([record('late')])
  })
}

import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { against, baselineOf, loadBaseline } from '../engine/results/baseline.ts'
import { resolveClaims } from '../engine/results/claims.ts'
import { emptyStats } from '../engine/results/stats.ts'
import { observable, ofSomeHistories, resultOf, unstarted, verdictOf, withFindings } from '../engine/results/verdict.ts'
import { classOf, covers, distinctFindings, FaultClass, faultsUpTo, keyInWords } from '../model/findings.ts'
import { notChecked } from '../model/not-checked.ts'
import { RULES } from '../properties/index.ts'

const [LOST, ONCE] = ['accepted-is-not-lost', 'delivered-once']
const found = (input, after = ['crash'], more = {}) => ({
  cause: 'lost',
  input,
  after,
  message: `${input} is lost`,
  foundIn: 1,
  ...more,
})
const judged = (id, status, more = {}) => ({ id, status, claimed: true, unseen: [], ...more })
const breaking = (...findings) => withFindings(judged(LOST, 'held'), findings)
const resultWith = (rules, more = {}) => ({ target: 't', problems: [], suite: { scenarios: 5 }, rules, ...more })
const entry = (input, more = {}) => ({ rule: LOST, cause: 'lost', input, after: ['crash'], note: 'mine', ...more })
const whole = { rule: LOST, note: 'mine' }

describe('a verdict', () => {
  test.each([
    ['a claimed rule held', [judged(LOST, 'held')], 'pass', 'pass'],
    ['one broke, and another was not reached', [judged(LOST, 'broken'), judged(ONCE, 'not-reached')], 'fail', 'fail'],
    ['one was not reached', [judged(LOST, 'held'), judged(ONCE, 'not-reached')], 'incomplete', 'pass'],
    ['one is unobservable', [judged(LOST, 'held'), judged(ONCE, 'unobservable')], 'incomplete', 'incomplete'],
    ['an unclaimed one broke', [judged(LOST, 'held'), judged(ONCE, 'broken', { claimed: false })], 'pass', 'pass'],
    ['none is claimed', [judged(LOST, 'held', { claimed: false })], 'incomplete', 'incomplete'],
  ])('when %s', (_what, rules, ofWhole, ofPart) => {
    expect([verdictOf(rules, [], true), verdictOf(rules, [], false)]).toEqual([ofWhole, ofPart])
    expect(verdictOf(rules, ['a problem'], true)).toBe(ofWhole === 'fail' ? 'fail' : 'incomplete')
  })

  test.each([
    ['a rule held', [judged(LOST, 'held'), judged(ONCE, 'not-reached')], [LOST], [], 'pass', 0],
    ['a named rule was not reached', [judged(LOST, 'held'), judged(ONCE, 'not-reached')], [ONCE], [], 'incomplete', 1],
    [
      'only an unclaimed rule held',
      [judged(LOST, 'held', { claimed: false }), judged(ONCE, 'not-reached')],
      [],
      [],
      'incomplete',
      1,
    ],
    ['there is a doubt', [judged(ONCE, 'not-reached')], [], ['a doubt'], 'incomplete', 1],
    ['a rule broke', [judged(LOST, 'broken'), judged(ONCE, 'not-reached')], [ONCE], ['a doubt'], 'fail', 0],
  ])('on one history, when %s', (_what, rules, named, doubts, verdict, problems) => {
    const result = ofSomeHistories(resultWith(rules), { named, rules: RULES }, doubts)
    expect([result.verdict, result.problems.length]).toEqual([verdict, problems])
  })

  test.each([
    ['check', LOST, 0, 'not-reached', 'incomplete'],
    ['check', LOST, 1, 'held', 'pass'],
    ['check', ONCE, 0, 'held', 'pass'],
    ['replay', LOST, 0, 'held', 'pass'],
    ['check', 'follows-the-model', 1, 'unobservable', 'incomplete'],
  ])('in %s, %s with %i crashes is %s', (command, id, reachedWithCrash, status, verdict) => {
    const stats = { ...emptyStats(), rules: { [id]: { reached: 1, reachedWithCrash, findings: {} } } }
    const subject = { id: 't', crashes: 'sigkill', traits: { shows: ['client', 'model'] } }
    expect(resultOf(command, subject, resolveClaims([], { rules: [id] }), stats)).toMatchObject({
      verdict,
      rules: [{ status }],
    })
  })

  test.each([
    ['check', 'incomplete'],
    ['prove', 'incomplete'],
    ['judge', 'pass'],
  ])('of %s on a rule that nothing reached starts as %s', (command, verdict) => {
    const subject = { id: 't', crashes: 'sigkill', traits: { shows: ['client', 'model'] } }
    const result = resultOf(command, subject, resolveClaims([], { rules: [ONCE] }), emptyStats())
    expect(result).toMatchObject({ verdict, rules: [{ status: 'not-reached' }] })
  })

  test('of a search rests on the findings that were replayed, of the rules that can be seen', () => {
    const subject = { id: 't', crashes: 'sigkill', traits: { shows: ['client', 'model'] } }
    const claims = resolveClaims([], { rules: [ONCE, LOST, 'no-undecided-rejection'] })
    const result = resultOf('check', subject, claims, emptyStats(), new Map([[ONCE, [found('steer')]]]))
    expect([result.verdict, result.rules.map(({ finding }) => finding)]).toEqual([
      'fail',
      ['steer is lost', undefined, undefined],
    ])
    expect(observable(claims, subject).map(({ id }) => id)).toEqual([ONCE, LOST])
  })

  test('comes with what was not checked', () => {
    const rules = [
      judged('a', 'unobservable', { unseen: ['store'] }),
      judged('b', 'not-reached'),
      judged('c', 'held', { unseen: ['tool'] }),
    ]
    expect(notChecked(rules, 'sigkill')).toEqual([
      'Unobservable: a.',
      'Not reached: b.',
      'Evidence that the other rules could not see: tool.',
      'Not tested: power loss.',
    ])
    expect(unstarted('check', 't', 'why')).toMatchObject({ verdict: 'incomplete', problems: ['why'] })
  })
})

describe('findings', () => {
  test('the distinct ones cover all, none covers another, and their order does not matter', () => {
    const key = fc.record({
      cause: fc.constantFrom('a', 'b'),
      input: fc.constantFrom('steer', undefined),
      after: fc.subarray(FaultClass.options.slice(0, 3)),
      foundIn: fc.nat(3),
    })
    const isGeneral = (a, b) =>
      a.cause === b.cause && a.input === b.input && a.after.every((each) => b.after.includes(each))
    fc.assert(
      fc.property(fc.array(key), (all) => {
        const kept = distinctFindings(all)
        for (const each of all) expect(kept.some((other) => isGeneral(other, each))).toBe(true)
        for (const each of kept) expect(kept.filter((other) => covers(other, each))).toEqual([each])
        for (const each of kept)
          expect(all.filter((other) => keyInWords(other) === keyInWords(each) && other.foundIn < each.foundIn)).toEqual(
            [],
          )
        expect(distinctFindings(all.toReversed())).toEqual(kept)
      }),
      { seed: 1 },
    )
  })

  test('each fault has its class', () => {
    const faults = [
      'hold',
      'crash',
      'pause',
      'tear',
      'cut',
      'fail model-request',
      'fail tool-effect',
      'fail-once before-commit',
    ]
    expect(faults.map((words) => classOf({ fault: words.split(' ')[0], at: words.split(' ')[1] }))).toEqual([
      undefined,
      'crash',
      'takeover',
      'torn-write',
      'model-error',
      'model-error',
      'tool-error',
      'failed-write',
    ])
  })

  test('a restart counts as a crash, unless it only follows from a failed write', () => {
    const [failed, rest] = [{ type: 'fault', fault: { fault: 'fail' } }, { type: 'rest' }]
    const crash = (cause) => ({ type: 'crash', cause })
    expect(faultsUpTo([failed, crash('error'), { type: 'ack' }, rest, crash('restart')], 4)).toEqual(['failed-write'])
    expect([0, 1].map((last) => faultsUpTo([failed, crash('restart')], last))).toEqual([
      ['failed-write'],
      ['crash', 'failed-write'],
    ])
  })
})

describe('a baseline', () => {
  const [steer, prompt] = [found('steer'), found('prompt')]
  const unreached = judged(ONCE, 'not-reached')

  test.each([
    ['covers its finding', [entry('steer')], [breaking(steer)], {}, 'pass'],
    ['does not cover another kind of input', [entry('steer')], [breaking(steer, prompt)], {}, 'fail'],
    ['does not cover another fault', [entry('steer')], [breaking(steer, found('steer', ['model-error']))], {}, 'fail'],
    ['does not cover another rule', [{ rule: ONCE }], [breaking(steer)], {}, 'fail'],
    ['covers all of a rule in version 1', [whole], [breaking(steer, prompt)], {}, 'pass'],
    ['is stale when one of two is fixed', [entry('steer'), entry('prompt')], [breaking(steer)], {}, 'fail'],
    ['is stale when its rule holds', [whole], [judged(LOST, 'held')], {}, 'fail'],
    [
      'is stale when its finding needs more faults',
      [entry('steer', { after: undefined })],
      [breaking(steer)],
      {},
      'fail',
    ],
    ['covers that in a shard', [entry('steer', { after: [] })], [breaking(steer)], { shard: {} }, 'pass'],
    [
      'is not stale for what comes and goes',
      [entry('steer'), entry('prompt', { intermittent: true })],
      [breaking(steer)],
      {},
      'pass',
    ],
    ['is not stale in a run with problems', [whole], [judged(LOST, 'held')], { problems: ['x'] }, 'incomplete'],
    ['is not stale beside a rule that was not reached', [whole], [judged(LOST, 'held'), unreached], {}, 'incomplete'],
    [
      'is stale if that rule is not claimed',
      [whole],
      [judged(LOST, 'held'), { ...unreached, claimed: false }],
      {},
      'fail',
    ],
    ['does not excuse a rule that was not reached', [whole], [judged(LOST, 'not-reached')], {}, 'incomplete'],
    [
      'is not stale for an unclaimed rule that was not reached',
      [whole],
      [judged(LOST, 'not-reached', { claimed: false }), judged(ONCE, 'held')],
      {},
      'pass',
    ],
    ['covers a stored result with no causes', [whole], [judged(LOST, 'broken')], {}, 'pass'],
    ['cannot cover that by a finding', [entry('steer')], [judged(LOST, 'broken')], {}, 'fail'],
  ])('%s', (_what, known, rules, more, verdict) => {
    expect(against(resultWith(rules, more), { known }).verdict).toBe(verdict)
  })

  test('is for one target', async () => {
    const path = fileURLToPath(new URL('fixtures/v1/baseline.json', import.meta.url))
    expect((await loadBaseline(path, 'reference:split')).version).toBe(1)
    await expect(loadBaseline(path, 'other')).rejects.toThrow('not for "other"')
  })

  const fresh = (input, more) => entry(input, { note: `${input} is lost`, ...more })
  const flaky = found('steer', ['crash'], { counterexample: { recurred: { times: 1, of: 3 } } })

  test.each([
    ['names each finding', undefined, [breaking(steer, prompt)], [fresh('prompt'), fresh('steer')]],
    ['keeps notes, and drops what is fixed', [entry('steer'), entry('prompt')], [breaking(steer)], [entry('steer')]],
    ['adds a second bug', [entry('steer')], [breaking(steer, prompt)], [entry('steer'), fresh('prompt')]],
    ['turns a whole rule into its findings', [whole], [breaking(steer)], [entry('steer')]],
    ['drops nothing after an incomplete run', [whole], [judged(LOST, 'held'), unreached], [whole]],
    ['keeps the entries of a rule that was not judged', [whole], [judged(ONCE, 'held')], [whole]],
    [
      'leaves out an unclaimed rule',
      [],
      [{ ...breaking(steer), claimed: false }, judged(ONCE, 'broken', { claimed: false })],
      [],
    ],
    ['keeps one that was in it', [whole], [{ ...breaking(steer), claimed: false }], [entry('steer')]],
    ['marks what did not always recur', [], [breaking(flaky)], [fresh('steer', { intermittent: true })]],
    [
      'marks what only a drawn scenario shows',
      [],
      [breaking({ ...steer, foundIn: 5 })],
      [fresh('steer', { intermittent: true })],
    ],
    ['names the rule of a stored result with no causes', [], [judged(LOST, 'broken', { finding: 'mine' })], [whole]],
    ['does so once', [whole], [judged(LOST, 'broken')], [whole]],
  ])('that is written again %s', (_what, known, rules, expected) => {
    expect(baselineOf(resultWith(rules), known && { known })).toEqual({ version: 2, target: 't', known: expected })
  })
})

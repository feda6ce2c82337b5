import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { execa } from 'execa'
import pg from 'pg'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { loadTarget } from '../../adapters/load.ts'
import { server } from '../../engine/services/postgres/server.ts'
import { checkOne, cli, cliJson, ROOT, scratch, statuses, storyOf, target } from '../helpers.ts'

const PLANTED = join(ROOT, 'test/planted/on-postgres.mts')
const REDIS = join(ROOT, 'examples/services/redis.mts')

const planted = (DRIVER, PLANT) => loadTarget(PLANTED, { env: { DRIVER, PLANT } })
const eventually = (assertion) => vi.waitFor(assertion, { timeout: 60_000, interval: 50 })

describe('on Postgres', () => {
  test('the reference passes', async () => {
    const result = await checkOne(await target('reference:postgres'), 'early')
    expect(result).toMatchObject({ verdict: 'pass', writes: 'traced', missed: 0 })
    expect(statuses(result)).toMatchObject({ 'rejected-never-runs': 'held', 'survives-power-loss': 'held' })
  })

  test('the split strategy breaks rejected-never-runs, and the evidence has its database', async () => {
    const { rules } = await checkOne(await target('reference:postgres:split'), 'refused', {
      rules: ['rejected-never-runs'],
    })
    expect(rules[0].status).toBe('broken')
    expect(readFileSync(join(rules[0].counterexample.evidence, 'data-at-crash-1/postgres.sql'), 'utf8')).toContain(
      '[[refused]]',
    )
  })

  test('a correct runtime behind a plain adapter passes each fault of a commit', async () => {
    const result = await checkOne(await planted('postgres.js', 'nothing'), 'early')
    expect(result).toMatchObject({ verdict: 'pass', writes: 'traced', missed: 0 })
    expect(Object.keys(result.landed)).toEqual(
      expect.arrayContaining(
        ['lost-answer', 'disconnect', 'serialization-failure'].map((fault) => `${fault} before-write`),
      ),
    )
  })

  test.each([
    ['pg', 'two-commits', 'only', 'accepted-is-not-lost', /commit to postgres:inbox\n.*CRASH/],
    ['postgres.js', 'two-commits', 'only', 'accepted-is-not-lost', /commit to postgres:inbox\n.*CRASH/],
    ['pg', 'unawaited', 'only', 'receipt-is-durable', /accepted\n.*CRASH/],
    ['pg', 'blind-retry', 'early', 'delivered-once', /ANSWER LOST at a commit to postgres:inbox/],
    ['pg', 'asynchronous-commit', 'after', 'survives-power-loss', /POWER LOSS/],
  ])('with %s, a check finds %s', async (driver, plant, input, rule, story) => {
    const { rules } = await checkOne(await planted(driver, plant), input, { rules: [rule] })
    expect(rules[0].counterexample.recurred.times).toBeGreaterThan(0)
    expect(storyOf(rules[0])).toMatch(story)
  })

  test('with no tracer, each commit gets a real kill', async () => {
    const env = { PATH: scratch(), DRIVER: 'pg', PLANT: 'two-commits' }
    const flags = ['--shard', '1/1000', '--env', 'DRIVER', '--env', 'PLANT', '--rule', 'accepted-is-not-lost']
    const { exitCode, result } = await cliJson(['check', PLANTED, ...flags], { env })
    expect([exitCode, result.writes]).toEqual([1, 'shown'])
    expect(storyOf(result.rules[0])).toMatch(/commit to postgres:inbox\n.*CRASH/)
  })

  test.each([
    [{ STEERPROOF_POSTGRES_BIN: ROOT }, 2, 'apt-get install postgresql'],
    [{ STEERPROOF_POSTGRES_URL: 'mysql://x' }, 3, 'is no Postgres URL'],
    [{ STEERPROOF_POSTGRES_URL: `postgresql://me:hunter22@localhost/db?host=${ROOT}` }, 2, 'cannot be reached'],
  ])('%j is a clear error', async (env, exitCode, words) => {
    const done = await cli(['check', 'reference:postgres'], { env, all: true })
    expect(done).toMatchObject({ exitCode, all: expect.stringContaining(words) })
    expect(done.all).not.toContain('hunter22')
  })
})

/** A server of the user's, with a role that can only create databases. */
async function usersServer() {
  const { admin, url } = await server()
  const role = `user_${randomUUID().slice(0, 8)}`
  await admin.query(`CREATE ROLE ${role} LOGIN CREATEDB`)
  await admin.query(`CREATE DATABASE ${role} OWNER ${role}`)
  const owned = async () =>
    (await admin.query(`SELECT datname FROM pg_database WHERE datdba = '${role}'::regrole`)).map(
      ({ datname }) => datname,
    )
  return { role, owned, url: Object.assign(new URL(url), { username: role, pathname: role }).href }
}

async function redisServer() {
  const socket = createServer().listen(0, '127.0.0.1')
  await once(socket, 'listening')
  const { port } = socket.address()
  await once(socket.close(), 'close')
  const redis = execa('redis-server', ['--port', port, '--bind', '127.0.0.1', '--save', ''], {
    cwd: scratch(),
    reject: false,
  })
  onTestFinished(() => redis.kill('SIGKILL') && redis)
  const command = async (...args) => (await execa('redis-cli', ['-p', port, ...args])).stdout
  await eventually(() => command('SET', 'theirs', '1'))
  return { url: `redis://127.0.0.1:${port}`, keys: () => command('KEYS', '*') }
}

describe('on Redis', () => {
  test('the example passes, with a crash at each command that writes, and leaves no key', async () => {
    const { url, keys } = await redisServer()
    const result = await checkOne(await loadTarget(REDIS, { allowNetwork: true, env: { REDIS_URL: url } }), 'early')
    expect(result).toMatchObject({ verdict: 'pass', writes: 'traced', landed: { 'crash after-write': 3 } })
    expect(statuses(result)).toMatchObject({ 'accepted-is-not-lost': 'held', 'survives-power-loss': 'not-reached' })
    expect(await keys()).toBe('theirs')
  })

  test('it is not started without --allow-network', async () => {
    const { exitCode, result } = await cliJson(['check', REDIS])
    expect([exitCode, result.problems]).toEqual([2, [expect.stringContaining('--allow-network')]])
  })
})

describe.each(['SIGINT', 'SIGKILL'])('after %s', (signal) => {
  async function interrupt(args, env, isUnderWay) {
    const TMPDIR = scratch()
    const running = cli(['check', ...args], { env: { TMPDIR, ...env } })
    await eventually(() => isUnderWay(TMPDIR))
    running.kill(signal)
    await running
    return TMPDIR
  }
  const scratchIn = (folder) => readdirSync(folder).filter((name) => name.startsWith('steerproof-'))

  test('no private server and no folder is left', async () => {
    let pid = 0
    const folder = await interrupt(['reference:postgres'], {}, (TMPDIR) => {
      const root = join(TMPDIR, scratchIn(TMPDIR)[0])
      const data = join(
        root,
        readdirSync(root).find((name) => name.startsWith('pg-')),
      )
      expect(readdirSync(join(data, 'base')).length).toBeGreaterThan(3)
      pid = Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'), 10)
    })
    await eventually(async () => {
      expect(scratchIn(folder)).toEqual([])
      expect((await execa('ps', ['-o', 'stat=', pid], { reject: false })).stdout).toMatch(/^(Z.*)?$/)
    })
  })

  test("the user's server has no database of ours, and theirs is untouched", async () => {
    const { role, owned, url } = await usersServer()
    await interrupt(['reference:postgres'], { STEERPROOF_POSTGRES_URL: `${url}&schema=public` }, async () =>
      expect((await owned()).length).toBeGreaterThan(4),
    )
    await eventually(async () => expect(await owned()).toEqual([role]))
    const theirs = new pg.Client(url)
    await theirs.connect()
    expect((await theirs.query('SELECT FROM pg_stat_user_tables').finally(() => theirs.end())).rowCount).toBe(0)
  })

  test('Redis has no key of ours', async () => {
    const { url, keys } = await redisServer()
    await interrupt([REDIS, '--allow-network', '--env', 'REDIS_URL'], { REDIS_URL: url }, async () =>
      expect(await keys()).toContain('steerproof'),
    )
    await eventually(async () => expect(await keys()).toBe('theirs'))
  })
})

import { execFile, spawn } from 'node:child_process'
import { chownSync, existsSync, openSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { messageOf, TargetError, UsageError } from '../../../model/errors.ts'
import { newTag, tagging } from '../../targets/descendants.ts'
import { runAtEnd, scratchFolder } from '../../targets/scratch.ts'
import { findProgram, shell, systemPath } from '../../targets/system-programs.ts'
import { newPrefix } from '../service.ts'
import { Session } from './session.ts'

const URL_VARIABLE = 'STEERPROOF_POSTGRES_URL'
const BIN_VARIABLE = 'STEERPROOF_POSTGRES_BIN'
const OLDEST_VERSION = 14
const DEBIAN_FOLDER = '/usr/lib/postgresql'
const NOBODY = 65_534
const START_POLL_MS = 20

/** No crash of the server itself is tested, so it need not reach the disk. It listens only on a socket in its folder. */
const SETTINGS = `listen_addresses= unix_socket_directories=. fsync=off full_page_writes=off autovacuum=off jit=off
  wal_level=minimal max_wal_senders=0 max_connections=500 shared_buffers=32MB dynamic_shared_memory_type=mmap`

/** Postgres refuses to run as root. It keeps root's right to enter folders, since all scratch files are root's alone. */
const AS_NOBODY = `--reuid=${NOBODY} --regid=${NOBODY} --clear-groups --securebits=+no_setuid_fixup
  --inh-caps=+dac_override --ambient-caps=+dac_override`

/** Other libraries add parameters of their own to a URL, which Postgres's programs refuse. */
const LIBPQ_PARAMETER = /^(host|port|user|ssl(mode|cert|key|rootcert))$/

/** A statement that is still running could create a database after the others have been dropped. */
const dropping = (prefix: string): string => `
  SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = '${prefix}';
  SELECT format('DROP DATABASE %I WITH (FORCE)', datname) FROM pg_database WHERE starts_with(datname, '${prefix}') \\gexec`

function programPath(name: string): string {
  const chosen = process.env[BIN_VARIABLE]
  const debian = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort((a, b) => Number(b) - Number(a)) : []
  // Debian has only slow wrappers for some of them on the PATH.
  const folders = chosen
    ? [chosen]
    : [
        dirname(realpathSync(findProgram('initdb') ?? '/')),
        ...debian.map((version) => join(DEBIAN_FOLDER, version, 'bin')),
      ]
  const path = folders.map((folder) => join(folder, name)).find(existsSync) ?? (chosen ? undefined : findProgram(name))
  if (path) return path
  throw new TargetError(
    `This target needs Postgres, and its "${name}" is not ${chosen ? `in ${chosen}` : 'installed'}. Run "apt-get install postgresql" or "micromamba install -c conda-forge postgresql". ${BIN_VARIABLE} can name the folder with its programs.`,
  )
}

/** A Postgres server, and the databases that this process has on it. */
export class Server {
  /** The names of our databases begin so. */
  readonly prefix: string = newPrefix()
  readonly url: URL
  readonly admin: Session
  readonly isUsers: boolean
  #databases = 0

  constructor(url: URL, isUsers = false) {
    this.isUsers = isUsers
    this.url = url
    this.admin = new Session(url.href, this.prefix)
  }

  urlOf(database: string): string {
    return Object.assign(new URL(this.url), { pathname: database }).href
  }

  /** Returns its name. All have one length, so that data which holds it has one size too. */
  async create(): Promise<string> {
    const name = this.prefix + String(++this.#databases).padStart(8, '0')
    await this.admin.query(`CREATE DATABASE ${name} TEMPLATE template0`)
    return name
  }

  async drop(name: string): Promise<void> {
    await this.admin.query(`DROP DATABASE ${name} WITH (FORCE)`)
  }

  /** A client program with its arguments. The password goes where no other user can read it. */
  client(program: string, url: string): { command: string[]; env: NodeJS.ProcessEnv } {
    const plain = Object.assign(new URL(url), { password: '' })
    const password =
      plain.searchParams.get('password') || decodeURIComponent(this.url.password) || process.env.PGPASSWORD
    plain.search = new URLSearchParams(
      [...plain.searchParams].filter(([name]) => LIBPQ_PARAMETER.test(name)),
    ).toString()
    return {
      command: [programPath(program), '--no-password', `--dbname=${plain}`],
      env: { ...process.env, PGPASSWORD: password },
    }
  }
}

async function startPrivate(): Promise<Server> {
  const folder = scratchFolder('pg')
  const isRoot = process.getuid?.() === 0
  if (isRoot) chownSync(folder, NOBODY, NOBODY)
  const asOwner = isRoot ? ['setpriv', ...AS_NOBODY.split(/\s+/)] : []
  const options = { cwd: folder, env: { PATH: systemPath() } }
  const init = [programPath('initdb'), '--no-sync', '--auth=trust', '-U', 'steerproof', '-E', 'UTF8', '--locale=C', '.']
  const [file = '', ...args] = [...tagging(newTag()), ...asOwner, ...init]
  await promisify(execFile)(file, args, options)
  const log = join(folder, 'server.log')
  const settings = SETTINGS.split(/\s+/).map((setting) => `--${setting}`)
  const [program = '', ...rest] = [...asOwner, programPath('postgres'), '-D', '.', ...settings]
  const child = spawn(program, rest, { ...options, detached: true, stdio: ['ignore', 'ignore', openSync(log, 'w')] })
  child.unref()
  // SIGKILL would leave its shared memory behind.
  const stop = 'kill -s QUIT "$0" && for tick in $(seq 200); do [ -e "$1" ] || break; sleep 0.01; done'
  runAtEnd([shell(), '-c', stop, String(child.pid), join(folder, 'postmaster.pid')], options.env)
  const isReady = (): boolean => readFileSync(log, 'utf8').includes('ready to accept connections')
  while (!isReady() && child.exitCode === null && child.signalCode === null) await sleep(START_POLL_MS)
  if (!isReady()) throw new Error(readFileSync(log, 'utf8').trim())
  return new Server(new URL(`postgresql://steerproof@localhost/postgres?host=${encodeURIComponent(folder)}`))
}

async function joinUsers(given: string): Promise<Server> {
  const url = URL.canParse(given) ? new URL(given) : undefined
  if (!url?.protocol.startsWith('postgres') || !url.hostname)
    throw new UsageError(
      `${URL_VARIABLE} is no Postgres URL. Write it as postgresql://user:password@host:5432/database.`,
    )
  const server = new Server(url, true)
  programPath('pg_dump')
  const { command, env } = server.client('psql', url.href)
  const [role] = await server.admin
    .query<{ creates: boolean }>('SELECT rolcreatedb OR rolsuper AS creates FROM pg_roles WHERE rolname = current_user')
    .catch((error) => {
      throw new TargetError(
        `The server in ${URL_VARIABLE} cannot be reached: ${messageOf(error)}. Fix the URL, or unset it to get a private server.`,
      )
    })
  if (!role?.creates)
    throw new TargetError(
      `The role in ${URL_VARIABLE} cannot create databases. Run "ALTER ROLE … CREATEDB", or unset it.`,
    )
  const [psql = '', ...args] = command
  await promisify(execFile)(psql, [...args, '--no-psqlrc', '--command=SELECT'], { env }).catch(({ stderr }) => {
    throw new TargetError(`psql, which cleans up, cannot use the URL in ${URL_VARIABLE}. Fix it: ${stderr?.trim()}`)
  })
  runAtEnd([shell(), '-c', 'printf "%s\\n" "$0" | "$@" --no-psqlrc', dropping(server.prefix), ...command], env)
  return server
}

async function serverFor(url: string): Promise<Server> {
  const server = url
    ? await joinUsers(url)
    : await startPrivate().catch((error) => {
        if (error instanceof TargetError) throw error
        throw new TargetError(
          `A private Postgres server could not be started. Set ${URL_VARIABLE} to use one of yours.\n${messageOf(error)}`,
        )
      })
  const [row] = await server.admin.query<{ server_version: string }>('SHOW server_version')
  if (Number.parseInt(row?.server_version ?? '', 10) < OLDEST_VERSION)
    throw new TargetError(`This is Postgres ${row?.server_version}. Use version ${OLDEST_VERSION} or later.`)
  return server
}

const servers = new Map<string, Promise<Server>>()

/** The user's server, or else a private one. All targets of this process share it. */
export function server(): Promise<Server> {
  const url = process.env[URL_VARIABLE]?.trim() ?? ''
  const started = servers.get(url) ?? serverFor(url)
  servers.set(url, started)
  return started
}

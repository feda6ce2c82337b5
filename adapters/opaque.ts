import { resolveClaims } from '../engine/results/claims.ts'
import type { Adapter } from '../engine/targets/adapter.ts'
import { BROKEN } from '../impl/broken/index.ts'
import { reference, type Variant } from '../impl/design.ts'
import { filesIn } from '../impl/stores/folder.ts'
import { VARIANTS } from '../impl/variants/index.ts'
import type { Port } from '../model/contract.ts'
import { RULES } from '../properties/index.ts'
import { isObservable } from '../properties/support/evidence.ts'
import { hostOf, REFERENCE_TRAITS } from './reference.ts'

/** The port without the store: each write goes through by itself, a tick later. */
function hidingStore(port: Port): Port & { idle(): Promise<void> } {
  let writing = 0
  return {
    now: () => port.now(),
    took: () => {},
    tell(message) {
      if (message.type !== 'log') return port.tell(message)
      // A client that comes back after a restart is shown how its inputs have ended, and nothing else of the log.
      for (const { inputId, outcome } of message.records)
        if (inputId && outcome) port.tell({ type: 'ended', session: message.session, inputId, outcome })
    },
    ask(ask, then, isBlocking) {
      if (ask.type !== 'write' && ask.type !== 'written') return port.ask(ask, then, isBlocking)
      writing++
      setImmediate(() => {
        writing--
        then((ask.type === 'write' ? 'commit' : 'ack') as never)
      })
    },
    async idle() {
      while (writing > 0) await new Promise(setImmediate)
    },
  }
}

/** A variant as a third party would bring it: a process on real files, with its store hidden and no write shown. */
function opaque(variant: Partial<Variant>): Adapter {
  const design = { ...reference, ...variant }
  const all = { ...REFERENCE_TRAITS, ...variant.traits }
  const traits = { ...all, shows: all.shows.filter((evidence) => evidence !== 'store' && evidence !== 'output') }
  const { claimed } = resolveClaims((variant.claims ?? ['all', 'power-loss']).map((rule) => ({ rule })))
  return {
    name: 'steerproof reference, opaque',
    traits,
    claims: RULES.filter((rule) => claimed.has(rule.id) && isObservable(rule, traits)).map(({ id }) => ({ rule: id })),
    lockstep: true,
    start(context) {
      const port = hidingStore(context.port)
      const host = hostOf(design, new design.Jsonl(filesIn(context.dataDir)), port)
      return { command: (command) => host.command(command), idle: port.idle }
    },
  }
}

const named = (prefix: string, variants: Readonly<Record<string, Variant>>): [string, Adapter][] =>
  Object.entries(variants).map(([name, variant]) => [prefix + name, opaque(variant)])

/** By the name of the simulated target. */
export default Object.fromEntries([
  ['reference', opaque({})],
  ...named('reference:', VARIANTS),
  ...named('broken/', BROKEN),
]) as Record<string, Adapter>

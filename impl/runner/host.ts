import type { Gates, Host, Port } from '../../model/contract.ts'
import type { Command, Tell } from '../../model/protocol.ts'
import type { RunIo } from '../../model/runner-kit.ts'
import type { Traits } from '../../model/vocabulary.ts'
import { memoryFor, Runner, type RunnerDesign } from './runner.ts'

/** The runner in front of any agent runtime. It has only the adapter contract: commands in, and what the agent tells. */
export class RunnerHost implements Host {
  readonly #design: RunnerDesign
  readonly #port: Port
  readonly #agent: Host
  readonly #traits: Traits
  /** The inputs whose acknowledgement the platform has chosen to lose. */
  readonly #muted = new Set<string>()
  #runner: Runner | undefined
  #tickedAt = 0

  constructor(design: RunnerDesign, traits: Traits, port: Port, startAgent: (port: Port) => Host) {
    this.#design = design
    this.#traits = traits
    this.#port = port
    this.#agent = startAgent({
      now: () => port.now(),
      ask: (ask, then, isBlocking) => port.ask(ask, then, isBlocking),
      took: (transitions, inputId) => port.took(transitions, inputId),
      changed: (change) => port.changed?.(change),
      tell: (message) => {
        port.tell(message)
        this.#hear(message)
      },
    })
  }

  get isCommitting(): boolean {
    return this.#agent.isCommitting === true
  }

  async quiet(gates: Gates): Promise<void> {
    await this.#agent.quiet?.(gates)
  }

  kill(): void {
    this.#agent.kill?.()
  }

  command(command: Command): void {
    if (command.type === 'run') {
      const port = this.#port
      this.#runner = new Runner(this.#design, this.#io(), memoryFor(command.run, this.#design), (taken) =>
        port.took(taken),
      )
      this.#tickedAt = port.now()
      this.#runner.send('RUN')
      return
    }
    if (command.type !== 'tick' || this.#traits.leaseMs !== undefined) this.#agent.command(command)
    if (command.type !== 'tick' || this.#port.now() - this.#tickedAt < this.#design.parts.discovery.pollMs) return
    this.#tickedAt = this.#port.now()
    this.#runner?.tick()
  }

  #io(): RunIo {
    const port = this.#port
    const agent = this.#agent
    return {
      now: () => port.now(),
      ask: (op) => {
        const runner = this.#runner
        port.ask({ type: 'platform', op }, (answer) => runner?.answered(answer))
      },
      note: (note) => port.tell({ type: 'note', note }),
      canSteer: this.#traits.steer === 'live',
      open(session, grant) {
        agent.command({ type: 'open', session, grant })
        agent.command({ type: 'recover', session })
      },
      send: (input, lose) => {
        if (lose === 'ack') this.#muted.add(input.id)
        if (lose !== 'steer') agent.command({ type: 'send', call: input.id, input })
      },
    }
  }

  #hear(message: Tell): void {
    const runner = this.#runner
    if (message.type === 'receipt') runner?.receipted(message.call, message.receipt)
    else if (message.type === 'error') runner?.receipted(message.call, undefined)
    else if (message.type === 'delivered' && !this.#muted.has(message.inputId)) runner?.delivered(message.inputId)
    else if (message.type === 'ended') runner?.ended(message.inputId, message.outcome, message.output)
  }
}

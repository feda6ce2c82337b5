import { awaitedChart, splitChart } from '../../model/charts/admission.ts'
import type { Variant } from '../design.ts'
import { ReferenceHost } from '../host.ts'
import type { Session } from '../session.ts'

/** When input is logged before it is decided, recovery can find a cancel that was never carried out. */
class Host extends ReferenceHost {
  protected override recover(session: Session): void {
    session.step(() => {
      for (const entry of [...session.ledger.queue]) if (entry.input.kind === 'cancel') session.send('CANCEL', entry)
      super.recover(session)
    })
  }
}

export const awaited: Variant = {
  says: 'Logs an input, then decides; a rejection is a second append, which is awaited.',
  inputChart: awaitedChart(),
  Host,
}

export const split: Variant = {
  says: 'Logs an input, then decides; a rejection is a second append, which is not awaited.',
  inputChart: splitChart(),
  Host,
}

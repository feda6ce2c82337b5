import { awaitedChart, splitChart } from '../../model/charts/admission.ts'
import { reference, type Variant } from '../design.ts'
import type { Session } from '../session.ts'

/** When input is logged before it is decided, recovery can find a cancel that was never carried out. */
export function recoverCancels(session: Session): void {
  for (const entry of [...session.ledger.queue]) if (entry.input.kind === 'cancel') session.send('CANCEL', entry)
  reference.recover(session)
}

export const awaited: Variant = {
  says: 'Logs an input, then decides; a rejection is a second append, which is awaited.',
  inputChart: awaitedChart(),
  recover: recoverCancels,
}

export const split: Variant = {
  says: 'Logs an input, then decides; a rejection is a second append, which is not awaited.',
  inputChart: splitChart(),
  recover: recoverCancels,
}

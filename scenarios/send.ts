import type { SendStep } from '../model/scenario.ts'
import type { InputKind } from '../model/vocabulary.ts'

export const send = (kind: InputKind, id: string, more: Partial<SendStep> = {}): SendStep => ({
  do: 'send',
  id,
  kind,
  ...more,
})

import type { Target } from '../../model/contract.ts'
import { TargetError } from '../../model/errors.ts'
import type { Scenario } from '../../model/scenario.ts'
import { isObservable, unseenBy } from '../../properties/support/evidence.ts'
import { View } from '../../properties/support/view.ts'
import { lackOf } from '../../scenarios/reach.ts'
import { resolveClaims } from '../results/claims.ts'
import { Executor } from '../simulation/executor.ts'
import { EXAMS } from './exams.ts'

export interface Diagnosis {
  id: string
  says: string
  status: 'ok' | 'wrong'
  /** What was seen, and what to change in the adapter. */
  advice?: string | undefined
}

function claimsOf({ claims, traits }: Target): Diagnosis {
  const { rules, claimed } = resolveClaims(claims)
  const lacks = rules
    .filter((rule) => claimed.has(rule.id) && !isObservable(rule, traits) && !lackOf(rule.id, traits))
    .map((rule) => `${rule.id}: "shows" lacks ${unseenBy(rule, traits).join(', ')}.`)
  const advice =
    lacks.length > 0
      ? `${lacks.join('\n')}\nA check would be incomplete. Add these, or claim the other rules one by one.`
      : undefined
  return { id: 'claims', says: 'Each claimed rule that applies can be seen.', status: advice ? 'wrong' : 'ok', advice }
}

async function dataOf({ controls }: Executor): Promise<Diagnosis> {
  const { untraced } = await controls.of(true)
  const advice = untraced && `Here, ${untraced}. Keep all data in plain files under "dataDir", or pass --unseen-writes.`
  return {
    id: 'data',
    says: 'No data is kept where a crash image would miss it.',
    status: advice ? 'wrong' : 'ok',
    advice,
  }
}

/** Runs a target with no faults, so that what is wrong there is not blamed on its crash safety. */
export async function doctor(target: Target, unseenWrites = false): Promise<Diagnosis[]> {
  const executor = new Executor(target)
  const views = new Map<Scenario, View>()
  const diagnoses: Diagnosis[] = []
  for (const { id, says, applies, scenario, read } of EXAMS) {
    if (applies && !applies(target.traits)) continue
    try {
      const view = views.get(scenario) ?? new View((await executor.run(scenario)).history)
      views.set(scenario, view)
      const advice = read(view) || undefined
      diagnoses.push({ id, says, status: advice ? 'wrong' : 'ok', advice })
      if (advice && id === 'prompt') break
    } catch (error) {
      if (!(error instanceof TargetError)) throw error
      return [...diagnoses, { id, says, status: 'wrong', advice: error.message }]
    }
  }
  const isWorking = diagnoses.every(({ status }) => status === 'ok')
  const isTraced = target.process && !target.process.noTracer && target.traits.kinds.length > 0
  return [...diagnoses, ...(isWorking && isTraced && !unseenWrites ? [await dataOf(executor)] : []), claimsOf(target)]
}

import { bundledTargets } from '../../adapters/index.ts'
import { PROFILES, RULES } from '../../properties/index.ts'
import { NAMED } from '../../scenarios/named.ts'
import { type OutputFlags, printJson } from '../output.ts'

const LISTS = {
  rules: () =>
    RULES.map((rule) => {
      const profiles = [...PROFILES].filter(([, rules]) => rules.includes(rule)).map(([name]) => name)
      return { id: rule.id, says: rule.says, profiles, needs: rule.needs }
    }),
  targets: async () => (await bundledTargets()).map(({ id, says, breaks }) => ({ id, says, breaks })),
  scenarios: () => NAMED.map(({ id, says }) => ({ id, says })),
}

export async function run(what: keyof typeof LISTS, { json }: OutputFlags): Promise<void> {
  const items = await LISTS[what]()
  const width = Math.max(...items.map(({ id }) => id.length))
  if (json) printJson(items)
  else process.stdout.write(items.map(({ id, says }) => `${id.padEnd(width)}  ${says}\n`).join(''))
}

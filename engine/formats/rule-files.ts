import { existsSync } from 'node:fs'
import Module, { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { traceOf, UsageError } from '../../model/errors.ts'
import { ownRule } from '../../properties/own-rule.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { broken, defineRule, forAll, held } from '../../properties/support/rule.ts'

interface Loader {
  _load(request: string, ...rest: unknown[]): unknown
}

/** To a rule file, "steerproof" is only these, whether or not the package is installed there. */
const HELPERS = { defineRule, broken, held, forAll }

export const isRuleFile = (name: string): boolean => /[/\\]|\.[cm]?[jt]s$/.test(name)

/** It does not wait, because vitest must know a rule's id before it runs anything. */
function defaultExportOf(path: string): unknown {
  const tsx: typeof import('tsx/cjs/api') = createRequire(import.meta.url)('tsx/cjs/api')
  const loader = Module as unknown as Loader
  const { _load: load } = loader
  loader._load = (name, ...rest) => (name === 'steerproof' ? HELPERS : load.call(Module, name, ...rest))
  try {
    return tsx.require(resolve(path), import.meta.url).default
  } catch (error) {
    throw new UsageError(`cannot load the rule file ${path}. Fix this: ${traceOf(error)}`)
  } finally {
    loader._load = load
  }
}

/** The file's default export is a rule, or a list of rules. */
export function loadRules(path: string): Rule[] {
  if (!existsSync(path)) throw new UsageError(`there is no rule file ${path}. Give its path from this folder.`)
  const exported = [defaultExportOf(path)].flat()
  if (exported.length === 0) throw new UsageError(`${path} exports an empty list. Add a rule.`)
  return exported.map((rule) => ownRule(rule, path))
}

import { Result } from '../../model/result.ts'
import { readJson } from './files.ts'

export const loadResults = (paths: readonly string[]): Promise<Result[]> =>
  Promise.all(paths.map((path) => readJson(path, Result, 'a result')))

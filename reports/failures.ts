import type { Result, RuleResult, StoryLine } from '../model/result.ts'
import { plain } from './words.ts'

export interface Failure {
  rule: RuleResult
  /** Up to the last line that shows this rule's break, with only those lines marked. */
  story: StoryLine[]
  replay: string | undefined
  path: string[] | undefined
}

/** A search has a story for each failure; one history has one story for all. */
export const failuresOf = (result: Result): Failure[] =>
  result.rules
    .filter(({ finding }) => finding !== undefined)
    .map((rule) => {
      const { story = [], replay, path } = rule.counterexample ?? result
      const own = story.map((line) => ({ ...line, shows: line.shows?.includes(rule.id) ? [rule.id] : undefined }))
      return { rule, story: own.slice(0, own.findLastIndex(({ shows }) => shows) + 1), replay, path }
    })

export function storyLines(lines: readonly StoryLine[]): string[] {
  const width = String(lines.length).length
  const laneWidth = lines.some(({ lane }) => lane === 'platform') ? 8 : 6
  return lines.map(
    ({ lane, text, shows }, at) =>
      `${shows ? '>' : ' '} ${String(at + 1).padStart(width)}. ${lane.padEnd(laneWidth)} ${plain(text)}`,
  )
}

export const failureInText = ({ story, replay }: Failure): string =>
  [...storyLines(story), ...(replay ? [`Replay: ${plain(replay)}`] : [])].join('\n')

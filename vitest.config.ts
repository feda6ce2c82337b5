import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** One of these that starts late would run on alone, so they come first, from the last to the first. */
const LONG = ['package', 'opaque', 'services', 'process', 'runtimes']

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      LONG.findIndex((name) => moduleId.endsWith(`system/${name}.test.ts`))
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a))
  }
}

const shared = { setupFiles: ['test/setup.ts'], maxWorkers: 2, testTimeout: 300_000, hookTimeout: 300_000 }

export default defineConfig({
  test: {
    globalSetup: 'test/build.ts',
    sequence: { sequencer: LongFirst },
    projects: [
      { test: { name: 'unit', include: ['test/*.test.ts'], ...shared } },
      // These take minutes, or need what only .ci/run installs: Chromium, the stores, the runtimes, and the registry.
      { test: { name: 'system', include: ['test/system/*.test.ts'], ...shared } },
    ],
  },
})

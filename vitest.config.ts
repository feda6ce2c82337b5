import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** One of these that starts late would run on alone, so they come first. */
const LONG = /system\/(runtimes|opaque|package|process|services)\.test\.ts$/

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number => Number(LONG.test(moduleId))
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a))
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

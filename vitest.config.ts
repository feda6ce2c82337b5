import { defineConfig } from 'vitest/config'

const shared = { setupFiles: ['test/setup.ts'], maxWorkers: 2, testTimeout: 300_000, hookTimeout: 300_000 }

export default defineConfig({
  test: {
    globalSetup: 'test/build.ts',
    projects: [
      { test: { name: 'unit', include: ['test/*.test.ts'], ...shared } },
      // These take minutes, or need what only .ci/run installs: Chromium, the stores, the runtimes, and the registry.
      { test: { name: 'system', include: ['test/system/*.test.ts'], ...shared } },
    ],
  },
})

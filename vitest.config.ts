import { defineConfig } from 'vitest/config'

const limits = { maxWorkers: 2, testTimeout: 300_000, hookTimeout: 300_000 }

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['test/*.test.ts'], setupFiles: ['test/setup.ts'], ...limits } },
      // These take minutes, or need what only .ci/run installs: Chromium, the stores, the runtimes, and the registry.
      { test: { name: 'system', include: ['test/system/*.test.ts'], ...limits } },
    ],
  },
})

import { defineConfig } from 'vitest/config'

/** The quick tests. Each runs for hundreds of mutants, so the searches are left out. */
export default defineConfig({
  test: { include: ['test/{verdicts,lists,findings,reference,runner,stores,bug-report}.test.ts'] },
})

import { defineConfig } from "vitest/config";

export default defineConfig({
  define: { CLT_VERSION: '"0.0.0"', CLT_BUILD: '"specs"' },
  test: { include: ["specs/**/*.spec.ts"], testTimeout: 90_000, hookTimeout: 90_000, maxWorkers: 3 },
});

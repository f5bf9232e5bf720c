import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** These are small files that take long. Begun last, they would leave the other cores idle. */
const isLong = ({ moduleId }) => /simulat|conformance|kills|crowd|package/.test(moduleId.split("/specs/").at(-1));

class LongFirst extends BaseSequencer {
  sort = async (files) => (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
}

export default defineConfig({
  define: { CLT_VERSION: '"0.0.0"', CLT_BUILD: '"specs"' },
  test: {
    include: ["specs/**/*.spec.ts"],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 4,
    sequence: { sequencer: LongFirst },
  },
});

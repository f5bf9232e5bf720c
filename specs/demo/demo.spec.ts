import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, dist, world } from "../support/index.ts";

test("the demo completes its three tasks and says that the model is scripted", async () => {
  const w = await world();
  const demo = await w.exec(process.execPath, [join(checkout, "specs/demo/demo.mjs")], { env: { CLT_DIST: dist } });
  expect(demo, demo.stdout).toMatchObject({ code: 0, stderr: "" });
  expect(demo.stdout).toContain("The model is scripted");
  expect(demo.stdout).toMatch(
    /--- DONE ---\n1\. Write a short README.*\n2\. Add percentage.*\n3\. Fix the failing test/,
  );
});

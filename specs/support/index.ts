/** What a spec imports. The modules beside this one load without vitest, for the demo and the benchmarks. */
import { spawnSync } from "node:child_process";
import { onTestFinished, TestRunner } from "vitest";
import { createWorld } from "./world.mjs";

export { install } from "./install.mjs";
export { runThenSay } from "./model/server.mjs";
export { signal, until } from "./processes.mjs";
export { agentPaths, checkout, cltPath, codexPath, dist, writeFiles } from "./world.mjs";

/** As in CI: what `npm test` only samples runs whole. */
export const thorough = process.env.CLT_THOROUGH === "1";

/** For a slow scenario that is repeated for each agent, runner or service manager. */
export const sample = <T>(all: T[]): T[] => (thorough ? all : all.slice(0, 1));

/** A fresh world for this test. When the test ends, so does every process in it. */
export async function world(options?: Parameters<typeof createWorld>[0]) {
  const made = await createWorld(options);
  onTestFinished(made.close);
  return made;
}

/** Call it first in a test that needs a system program. A missing one skips the test, except in CI. */
export function needs(...programs: string[]): void {
  const missing = programs.filter((program) => spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0);
  if (missing.length === 0) return;
  if (process.env.CI === "true") throw new Error(`CI must install ${missing.join(" and ")}; see .ci/run.`);
  TestRunner.getCurrentTest()?.context.skip(`needs ${missing.join(" and ")}`);
}

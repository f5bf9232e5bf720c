/** `CLT_SEEDS=100000` tries more seeds. `CLT_SEED=n` replays one, and prints all that happened in it. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { thorough } from "../support/index.ts";
import { launch } from "../support/processes.mjs";
import { buildSimulator } from "./build.mjs";

const { CLT_SEED, CLT_SEEDS = thorough ? "2000" : "100" } = process.env;
const seeds = Number(CLT_SEEDS);
const folder = mkdtempSync(join(tmpdir(), "clt-"));
const program = join(folder, "simulator.mjs");

const keptEffects = ["committing", "moving the branch", "pushing", "fetching"];
const gitEffects = [
  "taking a worktree",
  "resetting a worktree",
  "capturing",
  "pinning",
  "rebasing",
  "stacking",
  "showing a lane",
  ...keptEffects,
];
const crashes = [
  ...gitEffects.flatMap((kind) => [`crash before ${kind}`, `crash after ${kind}`]),
  ...keptEffects.flatMap((kind) => [`crash during ${kind}`, `orphan finishes ${kind}`]),
];
const rareInGit = [
  "side by side",
  "builds on a lane",
  "lands from a lane",
  "person calls land",
  "falls back",
  "process is handed back",
  "process loses its terminal",
  "rebase conflicts",
  "hook refuses",
  "hook rewrites",
  "file is in the way",
  "person pushes",
  "push goes through but says it failed",
];

const inWorkflows = [
  ...["agent", "command", "checks", "evaluate", "poll"].map((kind) => `step ${kind}`),
  "asks and waits",
  "hears a reply",
];

beforeAll(() => buildSimulator(program));
afterAll(() => rmSync(folder, { recursive: true }));

async function simulate(options) {
  // Nearly all that a simulation allocates dies with it, so a large nursery saves most of the collecting.
  const args = ["--max-semi-space-size=64", program, JSON.stringify({ first: 1, ...options })];
  const running = launch(process.execPath, args, { env: { CLT_AGENT_STATE_DIR: "/state", HOME: "/home" } });
  onTestFinished(() => void running.kill("SIGKILL"));
  const { code, stdout, stderr } = await running.exited;
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

test.runIf(CLT_SEED)(`seed ${CLT_SEED} breaks no promise`, async () => {
  const { trace, failures } = await simulate({ first: Number(CLT_SEED), count: 1, traced: true });
  console.log(trace.join("\n"));
  expect(failures).toEqual([]);
});

describe.skipIf(CLT_SEED)("the simulator", () => {
  test(`${seeds} seeds break no promise, and each settles`, { timeout: 90_000 + seeds * 300 }, async () => {
    const { passed, failures, counts } = await simulate({ count: seeds });
    expect(failures).toEqual([]);
    expect(passed).toBe(seeds);
    // Passing says little unless the rare paths were walked.
    const rare = [
      "store is lost",
      "process lost",
      "process stalls",
      "process baseline fails",
      "stale mail",
      ...inWorkflows,
    ];
    if (seeds >= 2_000) expect([...rare, ...rareInGit, ...crashes].filter((what) => !counts[what])).toEqual([]);
  });

  test("a seed gives the same history alone as after others", async () => {
    const [alone, last] = await Promise.all([
      simulate({ first: 10, count: 1, traced: true }),
      simulate({ count: 10, traced: true }),
    ]);
    expect(alone.trace.length).toBeGreaterThan(20);
    expect(last.trace.slice(-alone.trace.length)).toEqual(alone.trace);
  });

  test.runIf(thorough).each([
    ["a runner with no launch claim", "claim", "was launched twice"],
    ["a runner that takes a lost process for a success", "guess", "an end that it did not have"],
    ["a rescue that records nothing", "rescue", "no rescue ref"],
    ["a finalizer that does not look for the task's commit", "look-up", "has landed a second commit"],
    ["a lane whose tasks all start from the tip", "floor", "which its lane holds"],
  ])("it catches %s", { timeout: 180_000 }, async (_, sabotage, broken) => {
    const { failures } = await simulate({ count: 2_000, sabotage, wanted: broken });
    // One fault can break more promises than one, and which comes first depends on the seeds.
    expect(failures.at(-1)).toMatch(new RegExp(`^CLT_SEED=\\d+: .*${broken}`));
  });
});

import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { amountOf, readValue } from "../../actors/config/values.ts";
import { completes, inTurn, scene } from "../runs/scene.ts";
import { needs } from "../support/index.ts";

const cheap = { input: 0, cached: 0, output: 0 };
/** Each turn costs $5 on gpt-5.5, at its last request. */
const dear = (seen) => ({
  ...completes(seen),
  usage: seen.results.length > 0 ? { input: 100_000, cached: 0, output: 150_000 } : cheap,
});

test("dollars come from the table, which the person can correct for the past too; no price is never no cost", async () => {
  const { p } = await scene({ todo: ["Priced <!-- clt model=gpt-5.5 -->", "Unpriced <!-- clt model=house-model -->"] });
  await p.clt("run");
  // Two requests each, of 60 in, 40 cached and 20 out.
  const priced = (2 * (60 * 5 + 40 * 0.5 + 20 * 30)) / 1e6;
  const { total, by } = await p.json("cost --by model");
  expect(total).toMatchObject({ dollars: null, atLeast: expect.closeTo(priced, 9), unpriced: ["house-model"] });
  expect(by.model.map(({ key, dollars }) => [key, dollars])).toEqual([
    ["gpt-5.5", expect.closeTo(priced, 9)],
    ["house-model", null],
  ]);
  expect((await p.clt("cost --by task")).stdout).toMatch(
    /Unpriced +1 +200 +80 +40 +unknown\n[^]*Total .*at least \$0\.0018\nhouse-model has no price/,
  );
  expect((await p.clt("report")).stdout).toContain("400 tokens in, 80 out, at least $0.0018");

  await p.clt("models price house-model --input 1000 --output 0");
  expect((await p.json("cost")).total.dollars).toBeCloseTo(priced + 0.2, 9);
  expect((await p.json("history"))[0].dollars).toBeCloseTo(0.2, 9);
});

test("Claude Code's own figure is used, for this process alone after a resume", async () => {
  needs("bwrap", "socat");
  const { p } = await scene({ todo: ["Work"], settings: 'agent = "claude"\nmodel = "claude-opus-5-6"\nreview = true' });
  await p.clt("run");
  await p.clt("reject doing 1 More --follow");
  const each = expect.closeTo((2 * (60 * 4 + 40 * 0.2 + 20 * 20)) / 1e6, 9);
  expect((await p.json("cost doing 1")).by.run).toMatchObject([{ dollars: each }, { dollars: each }]);
});

test.each([
  [
    "codex",
    { name: "spawn_agent", namespace: "collaboration", input: { task_name: "helper", message: "Help out" } },
    { name: "wait_agent", namespace: "collaboration", input: {} },
  ],
  [
    "claude",
    { name: "Agent", input: { description: "Help", prompt: "Help out", subagent_type: "general-purpose" } },
    null,
  ],
])("C6: what the subagents of %s use is counted", async (agent, spawn, wait) => {
  const { w, p } = await scene({ todo: ["Work"], settings: `agent = "${agent}"\naccess = "full"` });
  const main = inTurn([{ tool: spawn }, ...(wait ? [{ tool: wait }] : []), "touch made", "COMPLETED: Done."]);
  const isHelper = (seen) => seen.thread !== w.model.requests[0].thread || seen.prompt.startsWith("Help out");
  w.model.script = (seen) =>
    isHelper(seen) ? { say: "Helped.", usage: { input: 7_000, cached: 0, output: 70 } } : main(seen);
  await p.clt("run");
  expect(w.model.requests.some(isHelper)).toBe(true);
  expect((await p.json("cost")).total.tokens).toEqual(w.model.used());
});

test("C6: a session that was begun outside clt is counted only from where clt took it up, and once through a restart", async () => {
  const { w, p, gate, killDaemon } = await scene();
  const { stdout } = await w.exec(w.env.CLT_AGENT_CODEX_PATH, ["exec", "--json", "-"], { stdin: "\n\nBy hand" });
  p.write("tasks/doing.md", `# Doing Tasks\n- Work codex:${JSON.parse(stdout.split("\n")[0]).thread_id}\n`);
  const held = gate();
  w.model.script = inTurn([`touch made; ${held.wait}`, "COMPLETED: Done."]);
  const run = p.start("run");
  await w.until(async () => (await p.json("cost")).total.runs === 1);
  await killDaemon();
  const ledger = join(w.state, "cost");
  appendFileSync(join(ledger, readdirSync(ledger)[0]), '{"root":"/torn');
  held.open();
  await run.exited;
  await p.clt("agent clean");
  expect((await p.json("cost")).total.tokens).toEqual(w.model.used(({ turn }) => turn === 1));
});

test("the default budget stops a runaway, even on a model with no price", async () => {
  const { p } = await scene({
    todo: ["Work"],
    script: () => ({ run: "sleep 600", usage: { input: 1_000, cached: 0, output: 2_000_000 } }),
    settings: 'model = "house-model"',
  });
  expect((await p.clt("run")).stdout).toMatch(
    /The run's budget of \$100 is spent: \$100\.01 was used, with an assumed price for house-model/,
  );
  expect(await p.states()).toEqual({ Work: "blocked" });
});

test("a run's budget spans its repair rounds, and no request is made once it is spent", async () => {
  const { w, p } = await scene({ todo: ["Work"], verify: "false", settings: 'budget = "200k"', script: dear });
  await p.clt("run");
  expect((await p.json("why doing 1")).reason).toContain("budget of 200k tokens is spent");
  expect(w.model.requests).toHaveLength(2);
});

test("raising the day's budget wakes the daemon's task at once", async () => {
  const { w, p } = await scene({ todo: ["One", "Two"], settings: 'model = "gpt-5.5"', script: dear });
  await p.clt("agent set daily-budget 5usd");
  await p.clt("agent register");
  w.start("agent daemon");
  await w.until(async () => (await p.json("why doing 1")).reason?.includes("daily budget"));
  await p.clt("agent set daily-budget 50usd");
  await w.until(async () => (await p.states()).Two === "done");
  expect(await p.json("history")).toMatchObject([{ run: 1 }, { run: 1 }]);
});

test("a project's daily budget holds it until midnight or until it is raised; the user's holds all projects", async () => {
  const { w, p, project, prompts } = await scene({
    todo: ["One", "Two", "Three"],
    settings: 'model = "gpt-5.5"\nattempts = 1',
    script: dear,
  });
  await p.clt("agent set daily-budget 5usd");
  const { code, stdout } = await p.clt("run");
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining("This project's daily budget of $5 is spent: $5.00 was used."),
  ]);
  expect(await p.states()).toEqual({ One: "done", Two: "waiting", Three: "ready" });
  expect((await p.json("why doing 1")).until).toBe(new Date().setHours(24, 0, 0, 0));

  await p.clt("agent set daily-budget 10usd --user");
  const other = project({ todo: ["Four", "Five"] });
  expect((await other.clt("run")).stdout).toContain("Today's budget of $10 is spent");
  expect([await other.states(), prompts().length]).toEqual([{ Four: "done", Five: "waiting" }, 2]);

  await p.clt("agent set daily-budget none --user");
  await p.clt("agent set daily-budget --unset");
  expect((await p.clt("run")).code).toBe(0);
  expect((await p.json("history")).map(({ run }) => run)).toEqual([1, 1, 1]);
  expect((await p.json("cost --here")).total.dollars).toBeCloseTo(15, 9);
  expect((await w.json("cost")).by.project.map(({ runs }) => runs)).toEqual([3, 1]);
});

test("an amount needs its unit, and reads back as it was written down", () => {
  const read = (value) => readValue({ name: "budget", kind: "amounts" }, value, "here");
  expect(read(["20 USD", "$1,500", "2.5m", "1,000,000 tokens", "500 tokens"])).toEqual([
    "$20",
    "$1500",
    "2.5M",
    "1M",
    "0.5k",
  ]);
  for (const wrong of ["0", "20", 20, "$0", "-$5", "$1,50", "lots"])
    expect(() => read(wrong)).toThrow("budget cannot be");
  const amount = fc
    .tuple(fc.integer({ min: 1, max: 1e9 }), fc.constantFrom("usd", "k", "M", " tokens"))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(amount, (text) => {
      const [{ dollars, tokens }, again] = [amountOf(text), amountOf(read(text)[0])];
      expect((again.dollars ?? again.tokens) / (dollars ?? tokens)).toBeCloseTo(1, 9);
    }),
    { seed: 1 },
  );
});

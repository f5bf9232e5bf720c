import { expect, test } from "vitest";
import { scene } from "../runs/scene.ts";

test("with Git on, a recurring job stacks ten tasks on its lane, and then waits", async () => {
  const { w, p } = await scene({ settings: 'git = "commit"' });
  await p.clt("agent register");
  await p.clt([
    "schedule",
    "add",
    "grow",
    "--every",
    "1s",
    "--limit",
    "10",
    "--lane",
    "up",
    "--review",
    "--command",
    "echo x >> grown",
  ]);
  p.start("agent daemon");
  await w.until(() => p.read("tasks/doing.md").split("REVIEW").length > 10);
  const view = async () => (await p.json("schedule list")).schedules[0];
  await w.until(async () => (await view()).last.state === "review");
  expect([p.git("show", "clt/up:grown").split("\n").length, p.exists("grown")]).toEqual([10, false]);
});

test("a schedule runs a workflow, and shows in `why` and the report", async () => {
  const { p } = await scene({
    files: {
      "clt.toml": `[workflows.w.steps]
only = { type = "command", run = "echo {{title}} > out", on = { passed = "@land", failed = "@block" } }
[schedules.pulled]
every = "1d"
command = "true"
`,
    },
  });
  await p.clt("schedule add nightly --every 1d --workflow w Sweep");
  expect((await p.clt("schedule run nightly")).code).toBe(0);
  expect(p.read("out")).toBe("Sweep\n");
  expect((await p.clt("why")).stdout).toMatch(/schedule pulled Not until[^]*schedule nightly .*\(in 2\dh/);
  expect(await p.json("report")).toMatchObject({
    waiting: [{ title: "Schedule pulled", state: "unapproved" }],
    scheduled: [{ title: "Schedule nightly", reason: "Its last card: done.", due: expect.any(Number) }],
  });
});

import { appendFileSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { timeAgo } from "../../actors/operations/span.ts";
import { standIn } from "../conformance/stand-in.ts";
import { command, scene } from "../runs/scene.ts";
import { writeFiles } from "../support/index.ts";
import { steps } from "./reading.ts";

const shell = (name, run, passed, failed = "@block", more = "") =>
  `${name} = { type = "command", run = ${JSON.stringify(run)}, ${more}on = { passed = "${passed}", failed = "${failed}" } }`;

const card = (id) => `Task ${id} <!-- clt id=${id} workflow=w -->`;
const told = (events) => events.map(({ kind, step, result }) => [kind, step, result].filter(Boolean).join(" "));

test("logs, history, receipt and activity follow a run's steps, and the run that goes on from it", async () => {
  const workflow = steps(
    shell("make", "echo made; echo twice", "try"),
    shell("try", "echo tried; test -e ready", "@land", "make", "visits = 2, "),
  ).replace('failed = "make"', 'failed = "make", exhausted = "@block"');
  const { p } = await scene({
    git: false,
    todo: [card("a1")],
    files: { "clt.toml": `verify = ["echo checked"]\n${workflow}` },
  });
  await p.clt("run");
  const logs = async (args) => (await p.clt(`logs a1 --raw ${args}`)).stdout;
  expect(await logs("--step try")).toBe("tried\ntried\n");
  expect(await logs("--step make --tail 3")).toBe("twice\nmade\ntwice\n");
  expect((await p.clt("logs --step try")).stdout).toMatch(
    /^── 02-try: .*\ntried\nexit 1\n── 04-try: .*\ntried\nexit 1\n$/,
  );
  expect(await p.clt("logs --type agent")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("No such process"),
  });
  expect(await p.clt("logs --step mkae")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Did you mean make?"),
  });

  p.write("ready", "");
  await p.clt("resume a1 --follow");
  expect([await logs("--type checks"), await logs("--step checks")]).toEqual(["checked\n", "checked\n"]);
  expect(await logs("--type command --run 1 --tail 1")).toBe("twice\n");

  const history = (await p.clt("history")).stdout;
  expect(history).toContain("w, from run 1 at make: make passed → try passed → _checks passed\n");
  expect(history).toContain("w: make passed → try failed → make passed → try failed → make passed → try exhausted\n");
  expect((await p.clt("receipt a1")).stdout).toMatch(
    /\nworkflow w, from run 1 at make\nsteps +make +passed \d+s\n +try +passed/,
  );

  const { events, projects } = await p.json("activity");
  expect(told(events.filter(({ run }) => run === 1)).slice(-4)).toEqual([
    "step-started make",
    "step-ended make passed",
    "step-ended try exhausted",
    "run-ended blocked",
  ]);
  const second = events.filter(({ run }) => run === 2);
  expect(second[0]).toMatchObject({ kind: "run-started", id: "a1", workflow: "w", from: { run: 1, step: "make" } });
  expect(projects).toMatchObject([{ passed: 1, failed: 1, other: 0, rate: 0.5 }]);
  const cut = (offset) => new Date(second[0].at + offset).toISOString();
  expect((await p.json(`activity --since ${cut(0)}`)).events).toEqual(second);
  expect((await p.json(`activity --until ${cut(-1)}`)).projects).toMatchObject([{ passed: 0, failed: 1 }]);
  expect((await p.clt("activity --limit 2")).stdout).toMatch(
    /^… \d+ earlier.*\n[\d :-]+ a1\/2 +_checks passed · \d+s\n[\d :-]+ a1\/2 +done +Task a1 .*\n[^]* 1 +1 +0 +50%\n$/,
  );
});

test("logs -f waits for the step that it is to show, while activity shows the one under way", async () => {
  const { p, w, gate } = await scene({ git: false, todo: [card("a1")] });
  const hold = gate();
  p.write(
    "clt.toml",
    steps(shell("first", `echo early; ${hold.wait}`, "second"), shell("second", "echo late", "@land")),
  );
  await p.clt("run --detach");
  await hold.reached();
  const [first, second] = ["first", "second"].map((step) => p.start(`logs -f --raw --step ${step}`));
  expect(told((await p.json("activity")).events)).toEqual(["run-started", "step-started first"]);
  await w.until(() => first.stdout.includes("early"));
  hold.open();
  expect([(await first.exited).stdout, (await second.exited).stdout]).toEqual(["early\n", "late\n"]);
});

test("activity gives each project's pass rate, and does not read old runs", async () => {
  const { p, project } = await scene({ git: false, todo: [command("true", "id=a1")] });
  const other = project({ git: false, todo: [command("false")] });
  await Promise.all([p.clt("run"), other.clt("run")]);
  expect(told((await p.json("activity")).events)).toContain("step-ended checks skipped");
  const record = readFileSync(join(p.state(), "runs/a1/1/run.json"), "utf8");
  // To read one of these would be an error, as it is from a later version.
  writeFiles(p.state(), { "runs/old/1/run.json": record.replace('"format":1', '"format":99') });
  appendFileSync(join(p.state(), "runs.log"), "old/1\na1/1\ngone/1\n");
  utimesSync(join(p.state(), "runs/old/1/run.json"), 1, 1);
  expect(await p.json("activity --all --rates")).toMatchObject({
    events: [],
    projects: [
      { root: p.root, passed: 1, rate: 1 },
      { root: other.root, failed: 1, rate: 0 },
    ],
  });
  expect((await p.clt("activity --since 3d --until 2d")).stdout).toMatch(/^Nothing happened from /);
  expect((await p.clt("activity --since 1d --until 2d")).code).toBe(2);
});

test("a time is a length back from now, a date, a time of today or both", () => {
  expect(Date.now() - timeAgo("2h")).toBeCloseTo(7_200_000, -3);
  expect(timeAgo("2026-03-14")).toBe(new Date(2026, 2, 14).getTime());
  expect(timeAgo("2026-03-14 9:30")).toBe(new Date(2026, 2, 14, 9, 30).getTime());
  expect(timeAgo("2026-03-14T09:30:05+02:00")).toBe(Date.UTC(2026, 2, 14, 7, 30, 5));
  expect(timeAgo("09:30")).toBe(new Date().setHours(9, 30, 0, 0));
  for (const bad of ["", "3", "-2h", "2026-02-30", "2026-13-01", "25:00", "soon", "9".repeat(200) + "d"])
    expect(() => timeAgo(bad, "--until")).toThrow(`--until '${bad}' is not`);
});

test("wait on several tasks fails if one is blocked, or is deleted before it has run", async () => {
  const { p, w, gate } = await scene({ git: false });
  const hold = gate();
  const cards = [
    command(hold.wait, "id=a1"),
    command("true", "id=b2"),
    command("true", "id=c3"),
    command("false", "id=d4"),
  ];
  p.write("tasks/todo.md", cards.map((text) => `- ${text}\n`).join(""));
  await p.clt("run --detach");
  await hold.reached();
  const waits = ["a1 b2", "a1 c3", "a1 b2 d4"].map((ids) => p.start(`wait ${ids}`));
  await w.until(() => waits.every(({ stdout }) => stdout.includes("running")));
  await p.clt("delete c3");
  hold.open();
  const ends = await Promise.all(waits.map(({ exited }) => exited));
  expect(ends.map(({ code, stdout }) => [code, stdout.trimEnd().split("\n").at(-1)])).toEqual([
    [0, "2 of 2 tasks done."],
    [1, "1 of 2 tasks done."],
    [1, "2 of 3 tasks done."],
  ]);
});

test("the starter runs to Done, through a failed check and a failed evaluation", async () => {
  const work = (file) => [`touch ${file}`, "COMPLETED: Did it."];
  const turns = [work("one"), work("CONTRIBUTING.md"), "FAIL: Too thin.", work("two"), "PASS", work("three"), "PASS"];
  const { p, prompts } = await standIn({ turns, verify: "test -e CONTRIBUTING.md" });
  await p.clt("init --new");
  p.git("add", ".");
  p.git("commit", "--message", "Add the starter");
  expect((await p.clt("run --git commit")).stdout).toContain("2 tasks done.");
  expect(prompts()[3].prompt).toMatch(/was sent back[^]*Too thin/);
  expect((await p.clt("history")).stdout).toContain(
    "develop: implement completed → test failed → fix completed → test passed → review failed → fix completed → test passed → review passed\n",
  );
  expect((await p.clt("logs --type evaluate")).stdout).toMatch(/^── \d+-review: [^─]*PASS[^─]*$/);
});

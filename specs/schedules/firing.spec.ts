/** Real daemons, on the real clock. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { standIn } from "../conformance/stand-in.ts";

async function scheduled(options = {}) {
  const made = await standIn(options);
  const { w, p } = made;
  await p.clt("agent register");
  const log = `${w.folder}/tmp/log`;
  return {
    ...made,
    /** A command that notes each time that it runs. */
    note: `echo ran >> ${log}`,
    runs: () => p.lines("../../tmp/log").length,
    async add(name, ...rest) {
      expect(await p.clt(["schedule", "add", name, ...rest])).toMatchObject({ code: 0 });
    },
    view: async (name) => (await p.json("schedule list")).schedules.find((one) => one.name === name),
    /** As the scheduler last recorded it. Waiting for that starts no process. */
    entry: (name) => JSON.parse(readFileSync(join(p.state(), "schedules.json"), "utf8"))[name],
    cards: (status) => p.lines(`tasks/${status}.md`).filter((line) => line.startsWith("- ")),
  };
}

test("through kill -9 a schedule never overlaps itself, and missed times fire once", async () => {
  const { w, p, gate, killDaemon, add, note, runs, view, entry, cards } = await scheduled();
  const held = gate();
  p.start("agent daemon");
  await add("tick", "--every", "1s", "--command", `${note}; ${held.wait}`);
  await held.reached();
  await killDaemon();
  p.start("agent daemon");
  await w.until(() => entry("tick").skipped >= 2);
  expect([runs(), cards("todo"), await view("tick")]).toMatchObject([1, [], { last: { state: "running" } }]);
  expect((await p.clt("schedule run tick")).stderr).toContain("still open (running)");
  expect((await p.clt("inspect")).stdout).toContain("project-1.scheduler");

  await p.clt("agent pause");
  held.open();
  await w.until(async () => (await view("tick")).last.state === "done");
  await killDaemon();
  await p.clt("agent resume");
  await w.until(() => Date.now() - entry("tick").next > 2_000);
  const again = Date.now();
  p.start("agent daemon");
  const { last, next } = await w.until(async () => [await view("tick")].find((one) => one.last.at > again));
  expect(next).toBeGreaterThan(last.at);
  await w.until(() => runs() >= 2);
  await p.clt("schedule remove tick");
  expect(runs()).toBeLessThanOrEqual(2 + (Date.now() - again) / 1_000);
});

test("a fire makes up to its limit in turn, each a commit, and Done keeps only the last five", async () => {
  const { w, p, add, view, cards } = await scheduled({ settings: 'git = "commit"', done: ["Mine"] });
  await add("grow", "--every", "1s", "--limit", "7", "--command", "echo more >> grown.txt");
  // The eighth card fails this check, which holds the schedule still.
  p.write("clt.toml", `verify = ["test $(wc -l < grown.txt) -le 7"]\n${p.read("clt.toml")}`);
  p.git("add", "clt.toml");
  p.git("commit", "--message", "Grow");
  p.start("agent daemon");
  await w.until(() => p.read("tasks/doing.md").includes("REVIEW"));
  await w.until(async () => ["blocked", "review"].includes((await view("grow")).last.state));
  expect(p.lines("grown.txt")).toHaveLength(7);
  expect(p.git("log", "--format=%an").match(/CLT Agent/g)).toHaveLength(7);
  expect(cards("done").filter((card) => card.includes("grown"))).toHaveLength(4);
  expect([cards("done").includes("- Mine"), cards("doing").length]).toEqual([true, 1]);
});

test("run fires now with no service, stops at a card that fails, and is seen through a kill", async () => {
  const { p, gate, killDaemon, add, note, runs, view, cards } = await scheduled();
  const held = gate();
  const third = `test $(wc -l < ${note.split(" ").at(-1)}) -lt 3`;
  await add("job", "--every", "1d", "--limit", "5", "--command", `${note}; ${held.wait}; ${third}`);
  const { next } = await view("job");
  const run = p.start("--json schedule run job");
  await held.reached();
  await killDaemon();
  held.open();
  const { code, stdout } = await run.exited;
  expect([code, JSON.parse(stdout).tasks.map(({ state }) => state)]).toEqual([1, ["done", "done", "blocked"]]);
  expect([runs(), await view("job")]).toMatchObject([3, { next, last: { state: "blocked" } }]);
  expect((await p.clt("schedule run job")).stderr).toContain("still open (blocked)");
  await p.clt("delete doing 1");
  expect([cards("doing"), (await view("job")).last.state]).toEqual([[], "dropped"]);
});

test("what an agent plants or changes in clt.toml waits for approval, and a card waits while its edit is in Review", async () => {
  const planted = '\\n[schedules.planted]\\nevery = "1s"\\ncommand = "touch planted"\\n';
  const edit = `sed -i.bak 's/touch benign/touch changed/' clt.toml; printf '${planted}' >> clt.toml`;
  const { w, p, add, view, entry, cards } = await scheduled({ todo: ["Work"], turns: [[edit, "COMPLETED: Did it."]] });
  await add("edited", "--every", "1s", "--command", "touch benign");
  await add("honest", "--every", "1s", "--command", "touch honest");
  await p.clt("run");
  expect(await p.states()).toEqual({ Work: "review" });
  p.start("agent daemon");
  await w.until(() => entry("honest").skipped >= 1);
  expect([cards("todo").length, p.exists("honest")]).toEqual([1, false]);
  expect((await p.clt("schedule run planted")).stderr).toContain("clt schedule approve planted");

  await p.clt("approve doing 1");
  await w.until(() => p.exists("honest"));
  await p.clt("schedule approve planted");
  await w.until(() => p.exists("planted"));
  expect([p.exists("changed"), await view("edited")]).toMatchObject([false, { approved: false, last: null }]);
});

test("outside working hours a card waits, and a lane's prompt keeps its options", async () => {
  const { w, p, add, view, entry, prompts } = await scheduled();
  const elsewhen = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"][(new Date().getDay() + 3) % 7];
  await p.clt(["agent", "set", "hours", `${elsewhen} 9-17`]);
  await add("tidy", "--every", "1s", "--lane", "tidy", "--review", "--criteria", "Small", "Tidy up");
  p.start("agent daemon");
  await w.until(() => entry("tidy").skipped >= 1);
  expect((await p.json("why todo 1")).reason).toContain("outside the project's working hours");
  expect([prompts(), p.read("tasks/todo.md")]).toEqual([
    [],
    expect.stringMatching(/Tidy up.*lane=tidy review=true[^]*Small/),
  ]);
  await p.clt("agent set hours always");
  await w.until(async () => (await view("tidy")).last.state === "review");
  expect(prompts()).toHaveLength(1);
});

test("a project with no schedules has no scheduler, and one goes with its last schedule", async () => {
  const { w, p, add } = await scheduled();
  p.start("agent daemon");
  await w.until(w.daemonPid);
  const hasOne = async () => (await p.clt("inspect")).stdout.includes(".scheduler");
  expect(await hasOne()).toBe(false);
  await add("rare", "--cron", "@yearly", "Celebrate");
  await w.until(hasOne);
  await p.clt("schedule remove rare");
  await w.until(async () => !(await hasOne()));
});

test("on a board of folders, old cards are cleared away too, but not one that an open task waits for", async () => {
  const { p, add, view } = await scheduled();
  for (const status of ["todo", "done"]) await p.clt(["expand", status]);
  await add("job", "--every", "1d", "--limit", "4", "--command", "true");
  await p.clt("schedule run job");
  const needed = (await view("job")).last.task;
  await p.clt(["add", "--status", "backlog", "--after", needed, "Later"]);
  for (let round = 0; round < 2; round++)
    expect(await p.json("schedule run job")).toMatchObject({ ended: 4, failed: false });
  const done = (await p.json("list done")).map(({ id }) => id);
  expect([done.length, done.includes(needed), p.exists("tasks/.clt/trash")]).toEqual([6, true, false]);
});

import { expect, test } from "vitest";
import { noticeOf } from "../../machines/project/notices.ts";
import { committing, done } from "../landing/repositories.ts";
import { inTurn, scene } from "../runs/scene.ts";
import { statesOf, step, tasksOn } from "./scene.ts";

async function atWork() {
  const made = await committing({ todo: [] });
  const held = made.gate();
  made.p.write("tasks/todo.md", `- ${step("t1", null, { work: `touch begun; ${held.wait}` })}\n- ${step("t2")}\n`);
  const run = made.p.start("run");
  await held.reached();
  return { ...made, held, run };
}

test("pausing a project lets its run finish, and starts no other", async () => {
  const { w, p, held, run } = await atWork();
  await w.until(async () => (await statesOf(p)).t1 === "running");
  await p.clt("agent pause");
  held.open();
  await run.exited;
  expect(await statesOf(p)).toEqual({ t1: "done", t2: "ready" });
  expect((await p.json("why t2")).reason).toContain("The project is paused.");
  expect((await p.json("report")).waiting).toMatchObject([{ state: "paused", next: "clt agent resume" }]);
});

test("a hard pause parks the run with its work, and resuming takes up what it parked", async () => {
  const { w, p, held, run } = await atWork();
  await p.clt("agent pause --hard");
  await run.exited;
  expect(await p.json("why t1")).toMatchObject({ state: "stopped", next: "clt agent resume" });
  expect(p.git("ls-tree", "--name-only", "refs/clt/work/t1/1")).toContain("begun");
  await w.until(() => w.daemonPid() === null);
  held.open();
  expect(await p.json("agent resume")).toMatchObject({ found: true, tasks: [expect.stringContaining("t1")] });
  // That is more than a timer of Node's can hold.
  expect((await p.clt("wait t1 --timeout 9999999")).code).toBe(0);
  expect([tasksOn(p), await statesOf(p)]).toEqual([["t1"], { t1: "done", t2: "ready" }]);
});

test("a hard pause parks an agent's run, and resuming goes on in the same run and session", async () => {
  const { w, p, gate, prompts } = await committing({ todo: ["Work <!-- clt id=t1 -->"] });
  const held = gate();
  w.model.script = inTurn([`touch begun; ${held.wait}`, done], ["cp begun rest", done]);
  const run = p.start("run");
  await held.reached();
  await p.clt("agent pause --hard");
  await run.exited;
  expect(await p.json("why t1")).toMatchObject({ state: "stopped", next: "clt agent resume" });
  await w.until(() => w.pids().length === 0);
  await p.clt("agent resume");
  await p.clt("wait t1");
  const [{ thread }] = prompts();
  expect(prompts()).toMatchObject([0, 1].map((turn) => ({ thread, turn })));
  expect(p.git("log", "-1", "--format=%B")).toContain("CLT-Run: t1/1");
  expect([tasksOn(p), p.exists("begun"), p.exists("rest")]).toEqual([["t1"], true, true]);
});

test("failures in a row halt the project with the last cause, and a success between them starts the count again", async () => {
  const works = ["exit 1", "true", "exit 2", "exit 3", "true"];
  const { p } = await scene({
    settings: "failures = 2",
    todo: works.map((work, at) => step(`t${at}`, null, { work })),
  });
  expect((await p.clt("run")).code).toBe(1);
  expect(p.lines("../runs")).toEqual(["t0", "t1", "t2", "t3"]);
  const cause = expect.stringMatching(/2 tasks in a row failed.*exited with 3/);
  expect(await p.json("why t4")).toMatchObject({ reason: cause });
  expect((await p.json("report")).failed).toContainEqual(expect.objectContaining({ state: "halted", reason: cause }));
  await p.clt("run");
  expect((await statesOf(p)).t4).toBe("done");
});

test("a question is announced while its run goes on, and not again when the run parks", () => {
  const running = { id: "t1", title: "T", order: null, generation: 1, phase: "running", reason: "It is working." };
  const question = { thread: "q1", text: "Which port?", options: [] };
  expect(noticeOf({ root: "/", told: {} }, running)).toBe(null);
  const { notice, told } = noticeOf({ root: "/", told: {} }, { ...running, question });
  expect(notice).toMatchObject({ event: "question", task: "t1", message: "Which port?" });
  for (const phase of ["running", "blocked"]) expect(noticeOf({ told }, { ...running, phase, question })).toBe(null);
});

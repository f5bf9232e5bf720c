import { expect, test } from "vitest";
import { committing, landed, pathsIn } from "../landing/repositories.ts";
import { scene } from "../runs/scene.ts";
import { branches, gateIn, reviewed, shellAgent, statesOf, step, tasksOn } from "./scene.ts";

test("a gate holds its lane while two sibling lanes land, and approving it advances and then lands the lane", async () => {
  const { p, w } = await committing({
    settings: "parallel = 2",
    verify: "test ! -e broken",
    todo: [
      step("a1", "a"),
      gateIn("g1", "a"),
      step("a2", "a", { work: "cp a1.txt a2.txt" }),
      gateIn("g2", "a"),
      step("b1", "b"),
      step("b2", "b", { work: "cp b1.txt b2.txt" }),
      step("c1", "c"),
    ],
  });
  expect((await p.clt("run")).code).toBe(0);
  expect(tasksOn(p).sort()).toEqual(["b1", "b2", "c1"]);
  expect(await statesOf(p)).toMatchObject({ a1: "waiting", g1: "review", a2: "waiting", b2: "done", c1: "done" });
  expect(branches(p)).toEqual(["clt/a"]);
  expect(pathsIn(p, "clt/a")).toEqual(["a1.txt"]);
  expect((await p.json("why a2")).reason).toBe('"Look at it" comes before it in its lane.');
  expect((await p.json("diff g1")).files).toEqual(["a1.txt"]);

  expect((await p.clt("approve g1")).code).toBe(0);
  await w.until(async () => (await statesOf(p)).g2 === "review");
  expect(p.exists("a1.txt")).toBe(false);
  expect((await p.clt("approve g2")).code).toBe(0);
  expect(tasksOn(p).slice(3)).toEqual(["a1", "g1", "a2", "g2"]);
  expect(new Set(Object.values(await statesOf(p)))).toEqual(new Set(["done"]));
  expect([branches(p), p.git("status", "--porcelain"), p.lines("../runs").length]).toEqual([[], "", 5]);
});

test("with review on, a chain of agent tasks finishes in one run, is announced once and is reviewed once", async () => {
  const agent = shellAgent('sed -n 3p "$HOME/prompt" >> work.txt');
  const { p, w } = await committing({
    settings: `${agent}\nreview = true\nnotify = 'echo "$CLT_EVENT $CLT_TASK" >> "$HOME/told"'`,
    verify: 'cat work.txt | wc -l >> "$HOME/checked"',
    todo: [
      "One <!-- clt id=t1 lane=web -->",
      "Two <!-- clt id=t2 lane=web after=t1 -->",
      step("x", null, { options: "after=t1" }),
    ],
  });
  await p.clt("run");
  expect([landed(p), p.git("show", "clt/web:work.txt")]).toEqual([[], "One\nTwo"]);
  expect((await p.json("why x")).reason).toContain("has not landed from the lane web");
  expect(await p.json("lane")).toMatchObject([
    {
      name: "web",
      state: "review",
      branch: "clt/web",
      tasks: [
        { id: "t1", stacked: true },
        { id: "t2", stacked: true },
      ],
    },
  ]);
  expect((await p.clt("lane diff web")).stdout).toContain("+One\n+Two\n");
  expect(await p.json("report")).toMatchObject({
    waiting: [{ title: "Lane web", next: "clt lane diff web" }],
    stacked: [{ id: "t1" }, { id: "t2" }],
  });
  await w.until(() => p.lines("../told").includes("review t2"));
  expect(p.lines("../told").filter((line) => line.startsWith("review"))).toEqual(["review t2"]);

  expect((await p.clt("lane land web")).code).toBe(0);
  expect(tasksOn(p)).toEqual(["t1", "t2"]);
  // The tip had not moved, so each landed on the very tree that its checks had seen.
  expect(p.lines("../checked").map(Number)).toEqual([1, 2]);
  expect(await statesOf(p)).toEqual({ t1: "done", t2: "done", x: "ready" });
});

test("a fork builds on its parent's provisional work, and lands after it", async () => {
  const { p } = await committing({
    todo: [step("d1", "docs", { work: "cp w1.txt d1.txt", options: "after=w1" }), step("w1", "web")],
  });
  await p.clt("lane set web --review");
  expect(await p.json("lane fork web docs")).toMatchObject({ from: "web", options: { review: true } });
  expect((await p.json("lane fork docs web")).error.message).toContain("a fork of itself");
  await p.clt("run");
  expect(tasksOn(p, "clt/docs")).toEqual(["w1", "d1"]);
  expect((await p.json("lane diff docs")).files).toEqual(["d1.txt"]);
  expect((await p.clt("lane land docs")).code).toBe(1);
  expect(landed(p)).toEqual([]);
  await p.clt("lane land web");
  await expect.poll(() => tasksOn(p), { timeout: 20_000 }).toEqual(["w1", "d1"]);
});

test("a lane is rebased when its next task depends on something that has landed meanwhile", async () => {
  const { p } = await reviewed({
    todo: [
      step("w1", "web"),
      step("x", null),
      step("w2", "web", { work: "cat w1.txt x.txt > w2.txt", options: "after=x" }),
    ],
  });
  expect(p.git("show", "clt/web:w2.txt")).toBe("w1\nx");
  expect(p.lines("../runs")).toEqual(["w1", "x", "w2"]);
});

test("with Git off a lane is only an order, lanes take turns from call to call, and a paused one waits", async () => {
  const { p } = await scene({
    todo: [step("a1", "a"), step("a2", "a"), step("a3", "a"), step("b1", "b"), step("b2", "b")],
  });
  for (let calls = 0; calls < 3; calls++) await p.clt("run --once");
  expect(p.lines("../runs")).toEqual(["a1", "b1", "a2"]);
  await p.clt("lane pause b");
  await p.clt("run");
  expect(await p.json("why b2")).toMatchObject({ reason: "The lane b is paused.", next: "clt lane resume b" });
  expect((await p.json("report")).waiting).toMatchObject([{ title: "Lane b", state: "paused" }]);
  expect((await p.json("lane land b")).error.message).toContain("holds no finished work");
  await p.clt("lane resume b");
  await p.clt("run");
  expect([p.lines("../runs").slice(3), branches(p)]).toEqual([["a3", "b2"], []]);
});

test("a card beats its lane, which beats the project, and a lane can say nothing that a card cannot", async () => {
  const { p } = await scene({
    verify: "project",
    todo: ["A <!-- clt lane=a -->", "B <!-- clt lane=b verify=card -->", "C"],
  });
  for (const lane of ["a", "b"]) await p.clt(`lane set ${lane} --verify lane`);
  const checks = async () => (await p.json("run --dry-run")).order.flatMap(({ verify }) => verify);
  expect(await checks()).toEqual(["lane", "card", "project"]);
  await p.clt("lane set a --clear verify");
  expect(await checks()).toEqual(["project", "card", "project"]);
  for (const bad of ["--access full", "--directory ../up", "--profile nobody", "--clear budget", ""])
    expect((await p.clt(`lane set a ${bad}`)).code, bad).toBe(2);
  expect((await p.json("lane pause typo")).error.hint).toBe("The lanes are: a, b.");
});

test("lanes whose unlanded work changes one file are pointed out, but not a fork and its parent", async () => {
  const same = (id, lane) => step(id, lane, { work: `echo ${id} >> same`, options: "review=true" });
  const { p } = await committing({ todo: [same("a1", "a"), same("b1", "b"), same("f1", "fork")] });
  await p.clt("lane fork a fork");
  await p.clt("run");
  const [ab, bFork] = ["a and b", "b and fork"].map((pair) => `The lanes ${pair} have both changed same.`);
  expect((await p.json("why")).warnings).toEqual([ab, bFork]);
  expect((await p.json("lane list")).map(({ warning }) => warning)).toEqual([ab, `${ab} ${bFork}`, bFork]);
});

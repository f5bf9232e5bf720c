/** What a person does in the middle of a lane, to its tasks and to its branch. */
import { expect, test } from "vitest";
import { commitFiles, committing, landed } from "../landing/repositories.ts";
import { branches, reviewed, shellAgent, statesOf, step, tasksOn } from "./scene.ts";

const three = ["w1", "w2", "w3"].map((id) => step(id, "web"));

test("rejecting a task in the middle redoes it alone, and those above are rebased on it and checked again", async () => {
  const { p } = await reviewed({
    settings: shellAgent("echo old > a.txt", "echo new > a.txt"),
    verify: 'echo $(cat *.txt) >> "$HOME/checked"',
    todo: ["Write it <!-- clt id=w1 lane=web -->", step("w2", "web")],
  });
  await p.clt(["reject", "w1", "Say new", "--follow"]);
  expect(p.lines("../checked")).toEqual(["old", "old w2", "new", "new w2"]);
  expect([tasksOn(p, "clt/web"), p.git("show", "clt/web:a.txt")]).toEqual([["w1", "w2"], "new"]);
  expect([await statesOf(p), p.lines("../runs")]).toEqual([{ w1: "review", w2: "review" }, ["w2"]]);

  // Approving one lands it and what is beneath it, and no more.
  expect((await p.clt("approve w1")).code).toBe(0);
  expect([tasksOn(p), await statesOf(p)]).toEqual([["w1"], { w1: "done", w2: "review" }]);
});

test("a task that is deleted leaves the lane with its work kept, and the one built on it needs a person", async () => {
  const { p } = await committing({ todo: [three[0], three[1], step("w3", "web", { work: "false" })] });
  await p.clt("run");
  for (const id of ["w1", "w3"]) await p.clt(`delete ${id}`);
  await p.clt("run");
  expect([landed(p), tasksOn(p, "clt/web")]).toEqual([[], ["w2"]]);
  expect(await p.json("why w2")).toMatchObject({ state: "review", reason: expect.stringContaining("left the lane") });
  expect(p.git("show", "refs/clt/work/w1/1:w1.txt")).toBe("w1");
  await p.clt("lane land web");
  expect([tasksOn(p), p.exists("w1.txt")]).toEqual([["w2"], false]);
});

test("a task that is moved back to Todo runs again, on top of the rest", async () => {
  const { p } = await reviewed({ todo: three.slice(0, 2) });
  await p.clt("status w1 todo");
  await p.clt("run");
  expect(tasksOn(p, "clt/web")).toEqual(["w2", "w1"]);
  expect(p.lines("../runs")).toEqual(["w1", "w2", "w1"]);
});

test("a finished task whose card is edited neither runs again nor lands unasked", async () => {
  const { p } = await committing({ todo: [three[0], three[1]] });
  await p.clt("stop w2");
  await p.clt("run");
  await p.clt(["edit", "w1", 'echo edited >> "$HOME/runs"']);
  await p.clt("resume w2 --follow");
  expect(await p.json("why w1")).toMatchObject({ state: "review", reason: expect.stringContaining("was edited") });
  expect([landed(p), p.lines("../runs")]).toEqual([[], ["w1", "w2"]]);
  await p.clt("approve w1");
  expect(tasksOn(p)).toEqual(["w1", "w2"]);
});

test("a branch that a person has checked out or committed on is left alone, and a deleted one comes back", async () => {
  const { p } = await reviewed({ todo: three });
  const add = async (id) => {
    await p.clt(["add", `touch ${id}`, "--type", "command", "--lane", "web"]);
    await p.clt("run");
    return (await p.json("lane"))[0];
  };
  p.git("branch", "-D", "clt/web");
  expect((await p.json("why")).warnings).toEqual([expect.stringContaining("clt/web is missing")]);
  expect((await add("four")).warning).toBe(null);

  const shown = p.git("rev-parse", "clt/web");
  p.git("switch", "clt/web");
  expect((await add("five")).warning).toContain("is checked out");
  expect([p.git("rev-parse", "clt/web"), p.exists("five")]).toEqual([shown, false]);
  commitFiles(p, { mine: "mine" });
  const mine = p.git("rev-parse", "HEAD");
  p.git("switch", "main");
  expect((await p.clt("lane land web")).stdout).toContain("commits that clt did not make");
  expect([landed(p).length, p.exists("five"), p.exists("mine")]).toEqual([5, true, false]);
  expect(p.git("rev-parse", "clt/web")).toBe(mine);
});

test("a lane that a person has merged themselves does not land a second time", async () => {
  const { p } = await reviewed({ todo: ["w1", "w2"].map((id) => step(id, "web", { work: `echo ${id} > a.txt` })) });
  p.git("merge", "clt/web");
  const merged = p.git("rev-parse", "main");
  expect((await p.clt("lane land web")).code).toBe(0);
  expect([p.git("rev-parse", "main"), await statesOf(p)]).toEqual([merged, { w1: "done", w2: "done" }]);
});

test("a lane whose name is no valid ref gets a branch of its own", async () => {
  const names = ["a b", "a/b", "x..y.lock", "$(touch pwned)", "@{", "café"];
  const { p } = await committing({
    todo: names.map((name, at) => step(`t${at}`, JSON.stringify(name), { options: "review=on" })),
  });
  await p.clt("run");
  const lanes = await p.json("lane");
  expect(lanes.map(({ branch }) => branch).sort()).toEqual(branches(p).sort());
  expect(new Set(branches(p)).size).toBe(names.length);
  expect(lanes.find(({ name }) => name === "a b").next).toBe("clt lane diff 'a b', then clt lane land 'a b'");
  expect(branches(p)).toContain("clt/café");
});

test("`add --after` suggests a lane only when the new task would wait for a person", async () => {
  const { p } = await committing({ todo: ["A <!-- clt id=aaa111 -->", "B <!-- clt id=bbb111 review=on lane=web -->"] });
  const said = async (args) => (await p.clt(`add C ${args}`)).stderr;
  expect(await said("--after bbb111")).toMatch(/until you approve "B".*clt edit todo 3 --lane web\n/);
  expect(await said("--after bbb111 --lane api")).toContain("clt lane fork web api");
  for (const args of ["--after aaa111", "--after bbb111 --lane web"]) expect(await said(args)).not.toContain("lane");
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, committing, landed } from "../landing/repositories.ts";
import { scene } from "../runs/scene.ts";
import { gateIn, shellAgent, statesOf, step, tasksOn } from "./scene.ts";

const asksAgain = { state: "review", reason: expect.stringContaining("changed since you approved the lane's gate") };

/** The gate `g` has been approved over `a`, which writes something new in each run. `b` is blocked, so none has landed. */
async function pastTheGate(...more) {
  const made = await committing({
    settings: "attempts = 1",
    verify: "true",
    todo: [
      step("a", "web", { work: 'grep -c a "$HOME/runs" > a.txt' }),
      gateIn("g", "web"),
      step("b", "web", { work: 'test -e "$HOME/go"' }),
      ...more,
    ],
  });
  await made.p.clt("run");
  await made.p.clt("approve g");
  await made.p.clt("wait");
  expect((await statesOf(made.p)).b).toBe("blocked");
  made.p.write(join(made.w.home, "go"), "");
  return made;
}

test("a conflict that is resolved beneath an approved gate does not land until it is approved again", async () => {
  const { p } = await committing({
    settings: shellAgent("echo mine > a.txt", "echo broken > a.txt"),
    todo: ["Write <!-- clt id=a lane=web -->", gateIn("g", "web"), step("b", "web")],
  });
  await p.clt("run");
  commitFiles(p, { "a.txt": "theirs\n" });
  await p.clt("approve g");
  await p.clt("wait");
  expect([landed(p), await p.json("lane")]).toMatchObject([[], [asksAgain]]);
  expect((await p.clt("lane diff web")).stdout).toContain("+broken");
  expect((await p.clt("lane land web")).code).toBe(0);
  expect(tasksOn(p)).toEqual(["a", "g", "b"]);
});

test("work that runs again beneath an approved gate waits for a person, though the store is lost", async () => {
  const { w, p } = await pastTheGate();
  const loseStore = async () => {
    await w.until(() => w.daemonPid() === null);
    rmSync(join(w.state, "store"), { recursive: true });
  };
  await loseStore();
  await p.clt("reject a again --follow");
  await p.clt("resume b --follow");
  await loseStore();
  await p.clt("run");
  expect([landed(p), await p.json("lane")]).toMatchObject([[], [asksAgain]]);
  await p.clt("approve g");
  await p.clt("wait");
  expect([tasksOn(p), p.read("a.txt")]).toEqual([["a", "g", "b"], "2\n"]);
});

test("work that is moved to Todo does not get round its gate by running on top of it", async () => {
  const { p } = await pastTheGate();
  await p.clt("status a todo");
  await p.clt("resume b --follow");
  await p.clt("run");
  expect([landed(p), await p.json("lane")]).toMatchObject([[], [asksAgain]]);
});

test("a later gate covers what changed beneath an earlier one", async () => {
  const { p } = await pastTheGate(gateIn("h", "web"), step("c", "web"));
  await p.clt("reject a again --follow");
  await p.clt("resume b --follow");
  await p.clt("run");
  await p.clt("approve h");
  await p.clt("wait");
  expect(tasksOn(p)).toEqual(["a", "g", "b", "h", "c"]);
});

test("a clean rebase keeps a gate's approval", async () => {
  const { p } = await pastTheGate();
  commitFiles(p, { "other.txt": "theirs\n" });
  await p.clt("resume b --follow");
  expect(tasksOn(p)).toEqual(["a", "g", "b"]);
});

const asking = `[workflows.ask]
start = "edit"
steps.edit = { type = "command", run = "echo x > x.txt", on = { passed = "look", failed = "@block" } }
steps.look = { type = "gate", on = { approved = "@land" } }
`;
const gates = { card: gateIn("g", "web"), step: "Ask <!-- clt id=g lane=web workflow=ask -->" };

test.each([
  ["card", "commit", committing],
  ["step", "commit", committing],
  ["card", "off", scene],
  ["step", "off", scene],
])("approving a gate %s with Git mode %s returns while the rest of its lane goes on", async (kind, _mode, make) => {
  const { p, gate } = await make({ todo: [], files: { "clt.toml": asking } });
  const held = gate();
  const cards = [gates[kind], step("b", "web", { work: held.wait }), step("c", "web")];
  p.write("tasks/todo.md", cards.map((card) => `- ${card}\n`).join(""));
  await p.clt("run");
  p.write("tasks/todo.md", `${p.read("tasks/todo.md")}- ${step("x", null)}\n`);
  const { code, stdout, stderr } = await p.clt("approve g");
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining("The lane web goes on in the background")]);
  await held.reached();
  held.open();
  await p.clt("wait");
  expect(await statesOf(p)).toEqual({ g: "done", b: "done", c: "done", x: "ready" });
});

test("a lane whose next task nothing is going to start names the command that does", async () => {
  const { p } = await committing({ todo: [step("a", "web"), step("b", "web")] });
  await p.clt("run a");
  expect(await p.json("lane")).toMatchObject([{ state: "ready", next: "clt run --lane web" }]);
});

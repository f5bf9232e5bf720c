import { renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { command, inTurn, scene } from "./scene.ts";

const done = "COMPLETED: Done.";

/** A command task that has made a change and is now held. */
async function running(options = {}) {
  const made = await scene(options);
  const held = made.gate();
  made.p.write(
    "tasks/todo.md",
    `# To Do Tasks\n- ${command(`echo ran >> "$HOME/runs"; touch partial; ${held.wait}`)}\n`,
  );
  made.p.git("commit", "--all", "--message", "Queue it");
  const run = made.p.start("run");
  await held.reached();
  return { ...made, held, run };
}

test.each([
  "delete doing 1",
  "done doing 1",
  "status doing 1 backlog",
  "archive doing 1",
  "block doing 1 Wait",
  "claim doing 1",
])("`clt %s` on a running card stops its run and keeps the work", async (args) => {
  const { w, p, run } = await running();
  expect(await p.clt(args)).toMatchObject({ code: 0, stderr: "" });
  await run.exited;
  expect(w.pids()).toEqual([w.daemonPid()].filter(Boolean));
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect(p.git("for-each-ref", "refs/clt/work")).not.toBe("");
  expect(p.exists("partial")).toBe(true);
});

test("a card deleted while the daemon is dead still has its run stopped", async () => {
  const { w, p, run, killDaemon } = await running();
  run.kill("SIGKILL");
  await killDaemon();
  await p.clt("delete doing 1");
  expect(w.pids()).toEqual([w.daemonPid()].filter(Boolean));
  expect(await p.json("history")).toMatchObject([{ outcome: "released" }]);
});

test("Ctrl-C stops the agent and keeps its work, and `resume` goes on in the same run and session", async () => {
  const { w, p, gate, prompts } = await scene({ todo: ["Work", "Next"] });
  const held = gate();
  w.model.script = inTurn([`touch partial; ${held.wait}`, done], ["touch rest", done]);
  const run = p.start("run");
  await held.reached();
  expect((await p.json("diff doing 1")).files).toEqual(["partial"]);
  run.kill("SIGINT");
  expect(await run.exited).toMatchObject({ code: 130, stdout: expect.stringContaining("clt resume") });
  expect(await p.states()).toEqual({ Work: "stopped", Next: "ready" });
  await p.clt("resume doing 1 --follow");
  expect(prompts().map(({ turn }) => turn)).toEqual([0, 1]);
  expect(await p.json("history")).toMatchObject([{ run: 1, outcome: "done", changedFiles: 2 }]);
});

test("`stop` keeps a Todo card from starting, and with no task ends the whole order", async () => {
  const { p, run } = await running();
  await p.clt(["add", "--type", "command", "touch ../second"]);
  await p.clt(["add", "--type", "command", "touch ../third"]);
  expect(await p.json("stop todo 1")).toMatchObject([{ status: "todo", state: "stopped" }]);
  await p.clt("stop");
  await run.exited;
  expect(p.exists("../third")).toBe(false);
  await p.clt("resume todo 1 --follow");
  expect([p.exists("../second"), p.exists("../third")]).toEqual([true, false]);
});

test("`git stash` during a run starts no second one, and the stash still applies", async () => {
  const { p, held, run } = await running();
  p.git("stash");
  await p.clt("agent reconcile");
  expect(Object.values(await p.states())).toEqual(["running"]);
  held.open();
  await run.exited;
  await p.clt("run");
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect(await p.json("why todo 1")).toMatchObject({ state: "review", reason: expect.stringContaining("left Doing") });
  p.git("stash", "pop");
  await p.clt("approve doing 1");
  expect(await p.json("list")).toMatchObject([{ status: "done" }]);
});

test("`git stash` after a run does not bring the task back, though a new task with its text runs", async () => {
  const { p } = await scene({ todo: [command("echo ran >> ../runs")] });
  await p.clt("run");
  p.git("stash");
  await p.clt("run");
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect((await p.json("why todo 1")).reason).toContain("It already ran");
  await p.clt(["add", "--type", "command", "echo ran >> ../runs"]);
  await p.clt("run");
  await p.clt("run todo 1");
  expect(p.lines("../runs")).toEqual(["ran", "ran", "ran"]);
});

test("B5: a card that vanishes by hand lets its run finish, and then waits without holding anything up", async () => {
  const { p, held, run } = await running();
  const [{ id }] = await p.json("list");
  renameSync(p.path("tasks/doing.md"), p.path("../doing.md"));
  await p.clt("agent reconcile");
  await p.clt(["add", "--type", "command", "touch ../next"]);
  held.open();
  await run.exited;
  expect(p.exists("../next")).toBe(true);
  expect(await p.json(`why ${id}`)).toMatchObject({ status: null, state: "review" });
  expect(await p.json(`approve ${id}`)).toMatchObject({ failed: false });
  expect((await p.json("why")).tasks).toEqual([]);
});

test("a waiting card that is moved by hand is the person's", async () => {
  const { p } = await scene({ todo: ["Work <!-- clt review=true -->", command("true")] });
  await p.clt("run");
  p.write("tasks/done.md", p.read("tasks/doing.md"));
  p.write("tasks/doing.md", "");
  await p.clt("run");
  expect(await p.states()).toEqual({ Work: "done", true: "done" });
});

test("D5, D6: what an agent's reset and clean destroy is on a rescue ref, and we touch none of it", async () => {
  const { w, p, gate } = await scene({
    files: { "staged.txt": "old\n", "edited.txt": "old\n" },
    settings: 'access = "full"',
  });
  const held = gate();
  w.model.script = inTurn([`${held.wait}; git reset --hard; git clean -fd`, done]);
  p.write({ "staged.txt": "staged\n", "edited.txt": "edited\n", "untracked.txt": "new\n" });
  p.git("add", "staged.txt");
  p.write("staged.txt", "staged, then edited\n");
  await p.clt("add Tidy");
  await p.clt("add Uncommitted card");
  const mine = () =>
    p.git("status", "--porcelain", "--", "*.txt") + p.git("diff", "--", "*.txt") + p.git("diff", "--cached");
  const before = mine();
  const run = p.start("run --once");
  await held.reached();
  expect(mine()).toBe(before);
  held.open();
  await run.exited;

  expect(p.exists("untracked.txt")).toBe(false);
  const ref = p.git("for-each-ref", "--format=%(refname)", "refs/clt/rescue");
  p.git("restore", `--source=${ref}`, "--worktree", "--", ".");
  p.git("restore", `--source=${ref}^2`, "--staged", "--", ".");
  expect(mine()).toBe(before);
  expect(p.read("tasks/todo.md")).toContain("Uncommitted card");
  expect(p.git("stash", "list") + p.git("branch")).toBe("* main");
});

test("a board that an agent removes whole wedges nothing", async () => {
  const { p } = await scene({ todo: ["Tidy <!-- clt id=ttt111 -->"], script: inTurn(["rm -r tasks; touch x", done]) });
  expect((await p.clt("run")).stdout).toContain("review");
  p.git("restore", "--source=refs/clt/rescue/ttt111/1", "--", "tasks");
  expect((await p.clt("approve ttt111")).code).toBe(0);
});

test.each([
  ["has no commit yet", (p) => (rmSync(p.path(".git"), { recursive: true }), p.git("init"))],
  ["ignores its board", (p) => (p.write(".gitignore", "tasks/\n"), p.git("rm", "-r", "--cached", "tasks"))],
  ["has its index locked", (p) => p.write(".git/index.lock", "")],
  ["holds another with no commit", (p) => p.git("init", "inner")],
  [
    "is in the middle of a conflict",
    (p) => {
      for (const branch of ["one", "two"]) {
        p.git("switch", "--create", branch, "main");
        p.write("both.txt", branch);
        p.git("add", ".");
        p.git("commit", "--message", branch);
      }
      expect(() => p.git("merge", "one")).toThrow();
    },
  ],
])("a task runs, and has its diff, in a repository that %s", async (_, prepare) => {
  const { p } = await scene({ todo: ["Work"] });
  prepare(p);
  expect((await p.clt("run")).code).toBe(0);
  expect((await p.json("diff done 1")).files).toEqual(["work.txt"]);
});

test.each(["off", "commit"])("with Git %s, a stopped card that is edited runs as it now reads", async (git) => {
  const { p, run } = await running({ settings: `git = "${git}"` });
  await p.clt("stop");
  await run.exited;
  await p.clt(["edit", "doing", "1", "touch corrected"]);
  expect((await p.clt("resume doing 1 --follow")).code).toBe(0);
  expect([p.exists("corrected"), p.lines("../runs").length]).toEqual([true, 1]);
});

test.each(["off", "commit"])("with Git %s, a card that is edited while it runs is not marked Done", async (git) => {
  const { p, held, run } = await running({ settings: `git = "${git}"` });
  await p.clt(["edit", "doing", "1", "touch other"]);
  held.open();
  await run.exited;
  expect(await p.json("why doing 1")).toMatchObject({
    state: "review",
    reason: expect.stringContaining("edited while it ran"),
  });
});

test("stopping an agent does not let its clt.toml or its command card take effect", async () => {
  const { w, p, gate } = await scene({ todo: ["Work", "Next"], verify: "false" });
  const held = gate();
  w.model.script = inTurn([
    `echo 'verify = []' > clt.toml; echo '- ${command("touch ../escaped")}' >> tasks/todo.md; ${held.wait}`,
    done,
  ]);
  await p.clt("run --detach");
  await held.reached();
  expect((await p.json("stop"))[0].reason).toContain("clt.toml");
  await p.clt("run");
  expect(await p.states()).toEqual({ Work: "stopped", Next: "ready", "touch ../escaped": "stopped" });
});

test.each(["before", "after"])("a task can be stopped and deleted though Git fails %s its command", async (when) => {
  const spoil = "echo '* filter=broken' > .gitattributes";
  const { p } = await scene({ todo: [command(spoil, "id=ttt111")] });
  p.git("config", "filter.broken.clean", "false");
  p.git("config", "filter.broken.required", "true");
  if (when === "before") p.write(".gitattributes", "* filter=broken");
  const run = p.start("run");
  await run.printed(/git \w+ failed/);
  await p.clt("stop");
  await run.exited;
  await p.clt("delete ttt111");
  expect((await p.json("why")).tasks).toEqual([]);
});

test("a task whose card was deleted by hand can be let go by its id", async () => {
  const { p } = await scene({ todo: ["Look <!-- clt id=ggg333 type=gate -->"] });
  await p.clt("run");
  p.write("tasks/doing.md", "");
  expect((await p.json("why ggg333")).next).toContain("clt delete ggg333");
  expect(await p.json("delete ggg333")).toEqual({ released: "ggg333" });
  expect((await p.json("why")).tasks).toEqual([]);
});

test("D5: a rescue ref holds files that Git is told to overlook, and a diff shows other files under tasks/", async () => {
  const { p } = await scene({
    todo: ["Work <!-- clt id=www111 -->"],
    files: { local: "old", "tasks/main.yml": "" },
    script: inTurn(["echo new > tasks/main.yml", done]),
  });
  p.git("update-index", "--assume-unchanged", "local");
  p.write("local", "mine");
  await p.clt("run");
  expect(p.git("show", "refs/clt/rescue/www111/1:local")).toBe("mine");
  expect((await p.json("diff www111")).files).toEqual(["tasks/main.yml"]);
});

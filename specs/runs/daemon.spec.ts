import { cpSync, readdirSync, readFileSync, renameSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../runtime/socket/client.ts";
import { install, needs } from "../support/index.ts";
import { command, inTurn, scene } from "./scene.ts";

const socketOf = (w) => connect(join(w.state, "socket/daemon"));

test("O4: of many daemons started at once, from two installs, one runs and the others say so", async () => {
  const { w, p } = await scene({ todo: [command("echo ran >> ../runs")] });
  await p.clt("agent register");
  const starts = [p.start, install(w).start];
  const daemons = Array.from({ length: 5 }, (_, at) => starts[at % 2]("agent daemon"));
  await w.until(() => daemons.filter(({ child }) => child.exitCode !== null).length === 4 && p.exists("../runs"));
  const losers = await Promise.all(daemons.filter(({ child }) => child.exitCode !== null).map(({ exited }) => exited));
  for (const loser of losers)
    expect(loser).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  expect(p.lines("../runs")).toEqual(["ran"]);
});

test("O4: many `clt run` at once run each task once", async () => {
  const { p } = await scene({ todo: [1, 2, 3, 4].map((n) => command(`echo ${n} >> ../runs`)) });
  const results = await Promise.all(Array.from({ length: 5 }, () => p.clt("run")));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  expect(p.lines("../runs")).toEqual(["1", "2", "3", "4"]);
});

test("an on-demand daemon works only on what it was asked, and exits when that is done", async () => {
  const { w, p, project } = await scene({ todo: [command("true")] });
  const registered = project({ todo: [command("touch ran")] });
  await registered.clt("agent register");
  await p.clt("run");
  await w.until(() => w.pids().length === 0);
  expect(registered.exists("ran")).toBe(false);
  expect((await p.clt("agent run --once")).stdout).toContain("Scheduler pass complete: scanned=1 pending_projects=1");
  expect(registered.exists("ran")).toBe(true);
  expect((await p.clt("agent run")).code).toBe(1);
});

test("an on-demand daemon gives way to `agent daemon`, which adopts its run", async () => {
  const { w, p, gate } = await scene();
  const held = gate();
  await p.clt(["add", "--type", "command", `echo ran >> ../runs; ${held.wait}`]);
  const run = p.start("run");
  await held.reached();
  const daemon = p.start("agent daemon");
  await daemon.printed("The daemon is running");
  held.open();
  expect((await run.exited).code).toBe(0);
  expect([w.daemonPid(), p.lines("../runs")]).toEqual([daemon.pid, ["ran"]]);
});

test("B5: the daemon sees a board that is saved by rename, follows the registry, and honours a pause", async () => {
  const { w, p } = await scene();
  await p.start("agent daemon").printed("The daemon is running");
  await p.clt("agent register");
  await w.until(async () => (await p.json("why")).reason === "No task is ready.");
  p.write("tasks/.todo.swp", `- ${command("touch one")}\n`);
  renameSync(p.path("tasks/.todo.swp"), p.path("tasks/todo.md"));
  await w.until(() => p.exists("one"));

  await p.clt("agent pause");
  await p.clt(["add", "--type", "command", "touch two"]);
  await p.clt("wait");
  expect((await p.json("why todo 1")).reason).toContain("The project is paused.");
  expect((await p.json("run")).error.code).toBe("paused");
  await p.clt("agent resume");
  await w.until(() => p.exists("two"));
});

test("O7: a project that cannot be read, or a broken card or setting, holds up only itself", async () => {
  const { w, p, project } = await scene({
    todo: ["Broken <!-- clt colour=red -->", command("touch ran")],
    settings: "sweep = 1",
  });
  const unplugged = project({ todo: [command("touch ran")] });
  const misconfigured = project({ todo: [command("touch ran")], files: { "clt.toml": "\nverfy = []\n" } });
  for (const one of [p, unplugged, misconfigured]) await one.clt("agent register");
  renameSync(unplugged.root, `${unplugged.root}-away`);
  p.start("agent daemon");
  await w.until(() => p.exists("ran"));
  expect((await p.json("why todo 1")).reason).toMatch(/todo\.md:2.*colour/);
  expect((await p.json("agent projects")).map(({ problem }) => problem)).toEqual([
    null,
    expect.stringContaining("no task board"),
    expect.stringContaining("clt.toml:2"),
  ]);

  renameSync(`${unplugged.root}-away`, unplugged.root);
  misconfigured.write("clt.toml", "");
  await w.until(() => unplugged.exists("ran") && misconfigured.exists("ran"));
});

test("S4: after an upgrade a busy daemon is left to finish, with a warning, and an idle one is replaced", async () => {
  const { w, p, gate } = await scene();
  const held = gate();
  await p.clt(["add", "--type", "command", held.wait]);
  await p.clt("run --detach");
  await held.reached();
  // An open connection keeps the daemon from exiting by itself.
  const old = await socketOf(w);
  const upgraded = install(w, "2.0.0").start;
  const wait = upgraded("wait");
  await wait.printed("another build");
  held.open();
  expect((await wait.exited).code).toBe(0);
  await upgraded("run").exited;
  await old.closed;
  expect(w.daemonPid()).not.toBe(old.peer.pid);
});

test("S5: a state folder with a very long path works", async () => {
  const { w, p } = await scene({ todo: [command("true")] });
  const env = { CLT_AGENT_STATE_DIR: join(w.home, "long".repeat(30)) };
  expect(await p.json("run", { env })).toMatchObject({ tasks: [{ state: "done" }] });
});

test("the socket serves every operation, and a subscriber sees the tree change", async () => {
  const { w, p } = await scene();
  await p.start("agent daemon").printed("The daemon is running");
  const socket = await socketOf(w);
  const call = (name, input, context = { root: p.root }) => socket.call(name, { id: name, input, context });
  const kinds = new Set();
  const progress = (actors) => Object.values(actors).forEach((actor) => kinds.add(actor?.kind));
  socket.call("daemon.subscribe", { id: "all", progress }).catch(() => {});
  await call("add", { words: ["true"], type: "command" });
  expect(await call("run", {})).toMatchObject({ tasks: [{ state: "done" }] });
  expect([...kinds].sort()).toEqual(["daemon", "guardian", "project", "worker", undefined]);
  await expect(call("list", {}, { root: "relative" })).rejects.toThrow("context.root");
  await expect(call("run", { once: "yes" })).rejects.toThrow("--once must be true or false");
  await expect(call("run", {}, { root: p.root, run: { run: "a/1", inbox: "/" } })).rejects.toThrow("inside a run");
  expect(statSync(join(w.state, "socket")).mode & 0o777).toBe(0o700);
  socket.close();
});

test("no secret from the environment is stored outside the raw output, shown, or sent to the model", async () => {
  const secret = "hunter2-very-secret";
  const { w, p, prompts } = await scene({
    env: { DEPLOY_TOKEN: secret },
    todo: ["Work"],
    verify: "echo $DEPLOY_TOKEN; test -e fixed",
    script: inTurn(
      ['clt add "Rotate $DEPLOY_TOKEN"; echo $DEPLOY_TOKEN | tee x', "COMPLETED: Done."],
      ["touch fixed", `COMPLETED: Used ${secret}.`],
    ),
  });
  const shown = [];
  for (const args of [
    "run --once",
    "logs",
    "logs --raw",
    "diff done 1",
    "history --json",
    "list --json",
    "verify",
    "agent logs",
  ])
    shown.push((await p.clt(args)).stdout);
  expect(shown.join() + prompts()[1].prompt).not.toContain(secret);
  expect(prompts()[1].prompt).toContain("[redacted]");
  const files = readdirSync(w.state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const holding = files
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(secret));
  expect(holding.filter((path) => !/\/(stdout|inbox\/.*)$/.test(path))).toEqual([]);
  expect(statSync(w.state).mode & 0o777).toBe(0o700);
});

test("T3: escape sequences in a run's output or report never reach the terminal", async () => {
  const { p } = await scene({
    todo: ["Work"],
    script: inTurn(["printf '\\033]52;c;aGk=\\007 \\033[2J' | tee x", "COMPLETED: \u001b[2Jgone\u0007"]),
  });
  for (const args of ["run", "logs", "history", "why done 1", "agent logs"]) {
    expect((await p.clt(args)).stdout, args).toMatch(/^[\n\x20-\x7e\xa0-\uffff]+$/);
  }
});

test("`logs -f` follows a run through its steps and ends with it", async () => {
  const { p, gate } = await scene({ verify: "echo checked" });
  const held = gate();
  await p.clt(["add", "--type", "command", `echo ear'ly'; ${held.wait}; printf la'te'`]);
  await p.clt("run --detach");
  const logs = p.start("logs -f");
  await logs.printed("early");
  held.open();
  expect((await logs.exited).stdout).toMatch(/\nearly\nlate\nexit 0\n.*checks.*\nchecked\nexit 0\n$/);
});

test("S6: a 50 MB log is read in pages, under a small heap", async () => {
  const { p } = await scene({ todo: [command("seq 6500000")] });
  await p.clt("run");
  const env = { NODE_OPTIONS: "--max-old-space-size=48" };
  expect((await p.clt("logs --raw --tail 2", { env })).stdout).toBe("6499999\n6500000\n");
  expect((await p.clt("logs --raw", { env })).stdout.length).toBe(50_888_896);
});

test("S6: old runs go after the retention period or at `agent clean`, but not those of a task that waits", async () => {
  const { w, p } = await scene({
    todo: [command("true", "id=old111"), command("true", "id=new222"), command("false", "id=bad333")],
  });
  await p.clt("run");
  await w.until(() => w.pids().length === 0);
  for (const path of ["runs/old111/1", "runs/bad333/1", "../../tidied"]) utimesSync(join(p.state(), path), 1, 1);
  await p.clt("run");
  await w.until(() => w.pids().length === 0);
  expect((await p.json("history")).map(({ id }) => id)).toEqual(["bad333", "new222"]);
  expect(await p.json("agent clean")).toMatchObject({ runs: 1 });
  expect((await p.json("history")).map(({ id }) => id)).toEqual(["bad333"]);
});

test("`agent recover` finds damage under a live daemon and rebuilds the store", async () => {
  const { w, p } = await scene({ todo: ["Look <!-- clt type=gate -->"] });
  await p.start("agent daemon").printed("The daemon is running");
  await p.clt("run");
  expect(await p.json("agent recover")).toEqual({ recovery: null, restarted: 0, started: 1 });
  const data = join(w.state, "store/data.mdb");
  cpSync(data, `${data}.copy`);
  truncateSync(`${data}.copy`, 100);
  renameSync(`${data}.copy`, data);
  expect(await p.json("agent recover")).toMatchObject({ recovery: { damage: expect.any(String) }, started: 1 });
  expect((await p.json("agent status")).daemon).toMatchObject({ serving: true });
});

test.each(["state", "project"])("D9: a full disk under the %s pauses the work and loses nothing", async (which) => {
  needs("unshare");
  const { w, p } = await scene({ git: false });
  const [state, project] = which === "state" ? ["$disk/state", "$PWD"] : ["$HOME/state", "$disk/project"];
  const script = `
    set -e; disk="$HOME/disk"; mkdir "$disk"; mount -t tmpfs -o size=4m tmpfs "$disk"
    export CLT_AGENT_STATE_DIR="${state}"; mkdir -p "${project}"; cd "${project}"; clt init > /dev/null
    clt add --type command "echo one >> '$HOME/runs'; cat /dev/zero > '$disk/filler' || true"
    clt add --type command "echo two >> '$HOME/runs'"
    clt run & until [ -e "$HOME/free" ]; do sleep 0.05; done; rm "$disk/filler"; wait $!; clt list done`;
  const session = w.spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script]);
  await session.printed(/ENOSPC|free space|is full/i);
  expect(p.lines("../runs")).toEqual(["one"]);
  p.write("../free", "");
  expect(await session.exited).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/1\. .*echo two.*\n2\. .*echo one/),
  });
  expect(p.lines("../runs")).toEqual(["one", "two"]);
});

import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cltPath, signal } from "../support/index.ts";
import { command, inTurn, scene } from "./scene.ts";

const job = (wait = "true") => command(`echo ran >> ../runs; echo first; ${wait}; echo last; exit 7`, "id=jjj111");

async function expectRanOnce(p) {
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect((await p.clt("logs jjj111 --raw")).stdout).toBe("first\nlast\n");
  expect(await p.json("history")).toMatchObject([{ processes: [{ end: { kind: "exited", code: 7 } }] }]);
}

test.each(["before", "during", "after"])("O1: a daemon killed %s a launch leaves the task run once", async (point) => {
  const { w, p } = await scene({ todo: [job()] });
  await p.clt("agent register");
  const env = { DIE: point, LATE: join(w.folder, "late") };
  const preload = join(import.meta.dirname, "die-at-launch.cjs");
  expect(await w.exec(process.execPath, ["-r", preload, cltPath, "agent", "daemon"], { env })).toMatchObject({
    signal: "SIGKILL",
  });
  await p.clt("wait");
  writeFileSync(env.LATE, "");
  await w.until(() => w.pids().length === 0);
  await expectRanOnce(p);
});

test("O1: `clt run` sees its task through the daemon's death, and goes on with the next", async () => {
  const { p, gate, killDaemon } = await scene();
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n- ${command("echo $WORD > ../next")}\n`);
  const run = p.start("run", { env: { WORD: "kept" } });
  await held.reached();
  await killDaemon();
  await killDaemon();
  held.open();
  expect((await run.exited).stdout).toContain("exited with 7");
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect(p.read("../next")).toBe("kept\n");
});

test("O1: a process that ends while no daemon is up keeps all its output and its exit status", async () => {
  const { w, p, gate, killDaemon } = await scene();
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n`);
  await p.clt("run --detach");
  await held.reached();
  await killDaemon();
  held.open();
  await w.until(() => w.pids().length === 0);
  await p.clt("wait");
  await expectRanOnce(p);
});

test("O8: an agent that kills the daemon is adopted, and asked nothing twice", async () => {
  const { w, p, prompts } = await scene({ todo: ["Work"], settings: 'access = "full"', verify: "test -e x" });
  w.model.script = inTurn([`kill -9 $(cat "${w.state}/daemon.pid")`, "touch x", "COMPLETED: Done."]);
  expect((await p.clt("run")).code).toBe(0);
  expect(prompts()).toHaveLength(1);
  expect(await p.json("history")).toMatchObject([{ outcome: "done", checks: "passed" }]);
});

test("O8: a daemon that is shut down neither stops nor fails its tasks", async () => {
  const { p, gate } = await scene();
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n`);
  await p.clt("agent register");
  const daemon = p.start("agent daemon");
  await held.reached();
  daemon.kill("SIGTERM");
  await daemon.exited;
  expect((await p.json("why jjj111")).state).toBe("running");
  held.open();
  await p.clt("wait");
  await expectRanOnce(p);
});

test("a process whose keeper is killed is waited for, and its end is lost, never guessed", async () => {
  const { p, gate } = await scene();
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n`);
  await p.clt("run --detach");
  await held.reached();
  signal(p.keeperPid("jjj111"), "SIGKILL");
  expect(await p.json("wait --timeout 1")).toMatchObject({ timedOut: true, tasks: [{ state: "running" }] });
  held.open();
  await p.clt("wait");
  expect(await p.json("history")).toMatchObject([{ outcome: "blocked", processes: [{ end: { kind: "lost" } }] }]);
  expect((await p.clt("logs --raw")).stdout).toBe("first\nlast\n");
});

test("O3: after a reboot, the stranger who has the run's pid is neither adopted nor signalled", async () => {
  const { w, p, gate, killDaemon } = await scene();
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n`);
  await p.clt("run --detach");
  await held.reached();
  await killDaemon();
  const pid = p.childPid("jjj111");
  for (const file of ["claim", "child"].map((name) => join(p.processFolder("jjj111"), name))) {
    writeFileSync(file, readFileSync(file, "utf8").replace(/.*/, "an-earlier-boot"));
  }
  await p.clt("wait");
  expect((await p.json("why jjj111")).reason).toContain("was lost");
  expect(w.pids()).toContain(pid);
});

test("O2, O5: a stop reaches a grandchild that ignores it in a session of its own, and no recovery undoes it", async () => {
  const stubborn = "process.on('SIGTERM', () => {}); fs.writeFileSync('../up', ''); setInterval(() => {}, 1e3)";
  const launcher = `child_process.spawn(process.execPath, ["-e", ${JSON.stringify(stubborn)}], { detached: true, env: { HOME: process.env.HOME } })`;
  const { w, p, killDaemon } = await scene({
    todo: [command('echo ran >> ../runs; trap "" TERM; node -e "$(cat launch.js)"')],
    files: { "launch.js": launcher },
  });
  await p.clt("run --detach");
  await w.until(() => p.exists("../up"));
  expect(await p.json("stop doing 1")).toMatchObject([{ state: "stopped" }]);
  expect(w.pids()).toEqual([w.daemonPid()]);
  await killDaemon();
  await p.clt("run");
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect(p.read("tasks/doing.md")).toMatch(/ clt:stopped\n$/);
});

test("O5: a stop that the daemon dies in the middle of is still a stop", async () => {
  const { w, p, gate, killDaemon } = await scene();
  const held = gate();
  p.write("tasks/todo.md", `- ${job(`trap "" TERM; ${held.wait}`)}\n`);
  await p.clt("run --detach");
  await held.reached();
  const stop = p.start("stop jjj111");
  await w.until(() => existsSync(join(p.processFolder("jjj111"), "cut")));
  await killDaemon();
  await stop.exited;
  held.open();
  await p.clt("run");
  expect((await p.json("why jjj111")).state).toBe("stopped");
  expect(p.lines("../runs")).toEqual(["ran"]);
});

test("O6: time for which everything was suspended does not count towards a stall", async () => {
  const { w, p, gate } = await scene({ settings: "stall-timeout = 4" });
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n`);
  await p.clt("run --detach");
  await held.reached();
  const [daemon, wakeAt] = [w.daemonPid(), Date.now() + 5_000];
  signal(daemon, "SIGSTOP");
  await w.until(() => Date.now() > wakeAt);
  signal(daemon, "SIGCONT");
  expect((await p.json("why jjj111")).state).toBe("running");
  held.open();
  await p.clt("wait");
  await expectRanOnce(p);
});

test.each([
  ["cut in half", (path) => truncateSync(path, Math.floor(statSync(path).size / 2))],
  ["emptied", (path) => truncateSync(path, 0)],
  ["deleted", (path) => rmSync(join(path, ".."), { recursive: true })],
])("a store that is %s is rebuilt, and a live task is not run twice", async (how, damage) => {
  const { w, p, gate, killDaemon } = await scene({ todo: ["Look <!-- clt id=ggg333 type=gate -->"] });
  await p.clt("run");
  // An idle daemon leaves a backup, which knows nothing of what follows.
  await w.until(() => w.daemonPid() === null);
  const held = gate();
  p.write("tasks/todo.md", `- ${job(held.wait)}\n`);
  await p.clt("run --detach");
  await held.reached();
  await killDaemon();
  damage(join(w.state, "store/data.mdb"));

  const run = p.start("run");
  await run.printed("Running the command");
  held.open();
  const { stderr } = await run.exited;
  if (how !== "deleted") {
    expect(stderr).toContain("The store was damaged");
    expect(readdirSync(join(w.state, "quarantine"))).toHaveLength(1);
  }
  expect(p.lines("../runs")).toEqual(["ran"]);
  expect((await p.clt("logs jjj111 --raw")).stdout).toBe("first\nlast\n");
  expect((await p.json("why jjj111")).reason).toBe("The command exited with 7.");
  expect((await p.clt("approve ggg333")).code).toBe(0);
});

test("O1: tasks run once each, in order, however often the daemon is killed", async () => {
  const tasks = Array.from({ length: 25 }, (_, n) => n);
  const { w, p } = await scene({
    todo: tasks.map((n) => command(`echo ${n} >> ../runs; touch file${n}`)),
    verify: "true",
  });
  const run = p.start("run");
  let kills = 0;
  for (let over = false; !over; kills++) {
    // The moment moves through a task's course from one kill to the next.
    const [seen, pid] = [p.lines("../runs").length, await w.until(() => w.daemonPid() ?? run.child.exitCode !== null)];
    await w.until(() => p.lines("../runs").length > seen || run.child.exitCode !== null);
    const at = Date.now() + ((kills * 13) % 60);
    while (Date.now() < at);
    over = run.child.exitCode !== null;
    if (!over) signal(w.daemonPid() ?? pid, "SIGKILL");
  }
  expect((await run.exited).code).toBe(0);
  expect(p.lines("../runs")).toEqual(tasks.map(String));
  expect(p.lines("tasks/done.md")).toHaveLength(26);
  expect(kills).toBeGreaterThan(5);
});

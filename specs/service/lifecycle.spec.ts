import { existsSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { command } from "../runs/scene.ts";
import { cltPath, needs, sample, signal, until, writeFiles } from "../support/index.ts";
import { managers, serviceScene } from "./scene.ts";

const add = (p, text) => p.clt(["add", "--type", "command", text]);
const isDone = (p, count) => until(() => p.lines("tasks/done.md").length === count + 1);

describe.each(sample(managers))("under %s", (kind) => {
  test("the service works through registered projects, comes back after a reboot, and stays stopped", async () => {
    const { w, p, status, runningAfter, powerOff, boot } = await serviceScene(kind, { todo: [command("true")] });
    expect((await p.clt("agent status")).stdout).toContain("service=not-installed");
    const { service } = await p.json("agent start");
    expect(service).toMatchObject({ kind, state: "running", name: expect.stringMatching(/^clt-supervisor-/) });
    await isDone(p, 1);
    expect((await p.clt("agent status")).stdout).toContain(`service=running manager=${kind}`);
    expect(await p.json("agent start")).toMatchObject({ started: false, service: { pid: service.pid } });

    await powerOff();
    await add(p, "echo again");
    await boot();
    await isDone(p, 2);
    await runningAfter(service.pid);

    expect(await p.json("agent stop")).toEqual({ stopped: service.name, running: 0 });
    await w.until(() => w.pids().length === 0);
    await boot();
    expect([w.pids(), existsSync(service.file), (await status()).service]).toEqual([[], false, null]);
    expect((await p.clt("agent restart")).stderr).toContain("clt agent start");
    expect((await p.clt("agent stop")).stdout).toBe("No service is installed.\n");
  });

  test("S3: a restart, a crash and a stop all leave a running task alone", async () => {
    const { p, gate, runningAfter } = await serviceScene(kind);
    const held = gate();
    await add(p, `echo ran >> ../runs; ${held.wait}`);
    const first = (await p.json("agent start")).service.pid;
    await held.reached();
    const second = (await p.json("agent restart")).service.pid;
    expect(second).not.toBe(first);
    signal(second, "SIGKILL");
    await runningAfter(second);
    expect((await p.clt("agent stop")).stdout).toContain("It leaves 1 task running");
    await p.clt("agent start");
    held.open();
    await isDone(p, 1);
    expect(p.lines("../runs")).toEqual(["ran"]);
  });

  test("a daemon that has stopped is killed and started again", async () => {
    const { p, log, runningAfter } = await serviceScene(kind, { env: { CLT_AGENT_HEARTBEAT_SECONDS: "0.7" } });
    const { pid } = (await p.json("agent start")).service;
    signal(pid, "SIGSTOP");
    await runningAfter(pid);
    expect(log()).toContain(`Process ${pid} has missed 6 heartbeats`);
  });
});

test("`agent status` answers while the service hangs, and says so", async () => {
  const { p, gate, status } = await serviceScene();
  const held = gate();
  await add(p, held.wait);
  const { pid } = (await p.json("agent start")).service;
  await held.reached();
  signal(pid, "SIGSTOP");
  const { service, findings } = await status();
  expect(service.state).toBe("silent");
  expect(findings[0]).toMatchObject({ level: "fail", detail: expect.stringContaining("does not answer") });
});

test("`stop` needs neither the store nor its own records", async () => {
  const { w, p } = await serviceScene();
  const { service } = await p.json("agent start");
  rmSync(join(w.state, "store"), { recursive: true });
  writeFiles(w.state, { store: "not even a folder", "service/installation.json": "{" });
  truncateSync(join(w.state, "service/heartbeat.json"));
  expect(await p.json("agent stop")).toMatchObject({ stopped: service.name });
  await w.until(() => w.pids().length === 0);
  expect(existsSync(service.file)).toBe(false);
});

test("the service takes over from an on-demand daemon, and shares with no foreground one", async () => {
  const { w, p, gate } = await serviceScene();
  const held = gate();
  await add(p, `echo ran >> ../runs; ${held.wait}`);
  const run = p.start("run");
  await held.reached();
  const { service } = await p.json("agent start");
  held.open();
  expect([(await run.exited).code, w.daemonPid(), p.lines("../runs")]).toEqual([0, service.pid, ["ran"]]);
  expect((await p.clt("agent daemon")).stderr).toContain("The service is already running");

  await p.clt("agent stop");
  const foreground = p.start("agent daemon");
  await foreground.printed("The daemon is running");
  expect((await p.clt("agent start")).stderr).toContain(`kill ${foreground.pid}`);
  foreground.kill("SIGSTOP");
  expect((await p.clt("agent start")).stderr).toContain("holds the lock and does not answer");
});

test("a service that starts beside a foreground daemon waits, and takes over when that ends", async () => {
  const { w, p, status, log, runningAfter, powerOff, boot } = await serviceScene();
  await p.clt("agent start");
  await powerOff();
  const foreground = p.start("agent daemon");
  await foreground.printed("The daemon is running");
  await boot();
  await w.until(() => log().includes("waits for it to end"));
  expect((await status()).service.state).toBe("waiting");
  foreground.kill("SIGINT");
  await runningAfter(foreground.pid);
});

test("`start` says why the daemon did not come up, and leaves nothing behind", async () => {
  const { w, p, status } = await serviceScene();
  const { code, stderr } = await p.clt("agent start", { env: { CLT_AGENT_MAX_GLOBAL_JOBS: "many" } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/did not come up: CLT_AGENT_MAX_GLOBAL_JOBS.*"many"/)]);
  await w.until(() => w.pids().length === 0);
  expect((await status()).service).toBeNull();
});

test("a `start` that fails puts back the service that worked", async () => {
  const { p, runningAfter } = await serviceScene();
  const { service } = await p.json("agent start");
  const before = readFileSync(service.file, "utf8");
  expect((await p.clt("agent start", { env: { CLT_AGENT_MAX_GLOBAL_JOBS: "many" } })).stderr).toContain("as it was");
  await runningAfter(service.pid);
  expect(readFileSync(service.file, "utf8")).toBe(before);
});

test("`start` says when nothing is registered, and refuses what no service file can hold", async () => {
  const { w, p } = await serviceScene();
  await p.clt("agent unregister");
  const injected = await p.clt("agent start", { env: { CODEX_HOME: "/a\nExecStartPre=/bin/false" } });
  expect(injected.stderr).toContain("CODEX_HOME holds a control character");
  expect((await p.clt("agent start", { env: { PATH: w.home } })).stderr).toContain("needs systemd or launchd");
  expect((await p.clt("agent start")).stdout).toContain("No project is registered");
});

test("`start` and `stop` refuse under sudo", async () => {
  const asRoot = process.getuid() === 0 ? ["env"] : ["unshare", "--map-root-user"];
  needs(asRoot[0]);
  const { w } = await serviceScene();
  for (const verb of ["start", "stop"]) {
    const args = [...asRoot.slice(1), process.execPath, cltPath, "agent", verb];
    expect((await w.exec(asRoot[0], args, { env: { SUDO_USER: "sam" } })).stderr).toContain("without sudo");
  }
});

describe.runIf(managers.includes("systemd"))("systemd alone", () => {
  test("`start` says if lingering is off", async () => {
    const { p, flag } = await serviceScene("systemd");
    expect((await p.clt("agent start")).stdout).toContain("loginctl enable-linger");
    flag("linger");
    expect((await p.clt("agent start")).stdout).toMatch(/^(?!.*linger).*already running/s);
  });

  test("with no user manager, `start` names the cause and `stop` still removes the unit", async () => {
    const { w, p, flag, powerOff } = await serviceScene("systemd");
    await p.clt("agent start");
    await powerOff();
    flag("down");
    expect(await p.clt("agent stop")).toMatchObject({ code: 0, stderr: expect.stringContaining("files are removed") });
    const { code, stderr } = await p.clt("agent start");
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Failed to connect to bus.*enable-linger/s)]);
    expect(readdirSync(join(w.home, ".config/systemd/user"), { recursive: true })).toEqual(["default.target.wants"]);
  });
});

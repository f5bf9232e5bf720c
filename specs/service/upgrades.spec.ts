import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { command, inTurn, scene } from "../runs/scene.ts";
import { cltPath, codexPath, install, signal, writeFiles } from "../support/index.ts";
import { serviceScene } from "./scene.ts";

const pinsOf = (w) => readdirSync(join(w.state, "builds")).map((name) => join(w.state, "builds", name));
const versionsPinned = (w) => readdirSync(join(w.state, "builds")).map((name) => name.split("-")[0]);
const age = (w) => pinsOf(w).forEach((pin) => utimesSync(pin, 1, 1));

/** An agent that waits to be let go, and then uses the `clt` that its run was given. */
const patientAgent = {
  todo: ["Work"],
  script: inTurn([
    "touch reached; until [ -e open ]; do sleep 0.02; done; clt --version > version; clt list > listed",
    "COMPLETED: Did it.",
  ]),
};

test("a run that one build's service started finishes under the next, with the first install gone", async () => {
  const { w, p, prompts, runningAfter } = await serviceScene(undefined, patientAgent);
  const [first, next] = [install(w, "1.0.0"), install(w, "2.0.0")];
  await first.clt("agent start");
  await w.until(() => p.exists("reached"));
  first.remove();
  const pid = w.daemonPid();
  signal(pid, "SIGKILL");
  await w.until(() => w.daemonPid() !== null && w.daemonPid() !== pid);
  await runningAfter(pid);

  expect((await next.clt("why")).stderr).toMatch(/service is another build of clt \(1\.0\.0\).*clt agent restart/);
  expect((await next.clt("agent status")).stdout).toContain("service build: It runs another build");
  expect((await next.clt("agent restart")).code).toBe(0);
  expect((await next.clt("agent status")).stdout).toMatch(/daemon=running pid=\d+ version=2\.0\.0/);
  p.write("open", "");
  await w.until(() => p.read("tasks/done.md").includes("Work"));
  expect([p.read("version"), p.read("listed"), prompts().length]).toEqual([
    "clt 1.0.0\n",
    expect.stringContaining("Work"),
    1,
  ]);
});

test("a run under an on-demand daemon outlives its install too, whose pin goes once nothing needs it", async () => {
  const { w, p } = await scene(patientAgent);
  const first = install(w, "1.0.0");
  await first.clt("run --detach");
  await w.until(() => p.exists("reached"));
  first.remove();
  age(w);
  signal(w.daemonPid(), "SIGKILL");
  const wait = p.start("wait");
  await w.until(() => versionsPinned(w).length === 2);
  p.write("open", "");
  expect((await wait.exited).code).toBe(0);
  expect(p.read("version")).toBe("clt 1.0.0\n");
  await w.until(() => w.pids().length === 0);
  expect([versionsPinned(w).length, versionsPinned(w).includes("1.0.0")]).toEqual([1, false]);
});

test("a `clt run` that waits through an upgrade replaces a dead daemon with the new build", async () => {
  const { w, p, gate, killDaemon } = await scene();
  const held = gate();
  await p.clt(["add", "--type", "command", held.wait]);
  const [first, next] = [install(w, "1.0.0"), install(w, "2.0.0")];
  const run = first.start("run");
  await held.reached();
  rmSync(first.path("dist"), { recursive: true });
  renameSync(next.path("dist"), first.path("dist"));
  await killDaemon();
  await w.until(w.daemonPid);
  await w.until(async () => (await p.json("agent status")).daemon.version === "2.0.0");
  held.open();
  expect((await run.exited).code).toBe(0);
});

test("the pin of an installed service is kept while it is down, and a build that cannot start is rolled back", async () => {
  const { w, p, powerOff, runningAfter } = await serviceScene(undefined, { todo: [command("true")] });
  const first = install(w, "1.0.0");
  await first.clt("agent start");
  await powerOff();
  age(w);
  await p.clt("run");
  await w.until(() => w.pids().length === 0);
  expect(versionsPinned(w)).toContain("1.0.0");

  const broken = install(w, "2.0.0");
  const program = broken.path("dist/daemon.js");
  writeFileSync(program, readFileSync(program, "utf8").replace("\n", '\nthrow new Error("no such module");'));
  expect((await broken.clt("agent restart")).stderr).toMatch(/did not come up.*no such module.*as it was before/s);
  await runningAfter(null);
  expect((await p.json("agent status")).daemon.version).toBe("1.0.0");
});

test("a pin holds every package that the daemon loads, and is made again when damaged", async () => {
  const { w, p } = await scene({ todo: [command("true")] });
  await p.clt("run");
  await w.until(() => w.pids().length === 0);
  const [pin] = pinsOf(w);
  const program = join(pin, "daemon.js");
  const bundle = join(
    pin,
    readdirSync(pin).find((name) => name.startsWith("bundle-")),
  );
  const loaded = [...readFileSync(bundle, "utf8").matchAll(/\b(?:require|import)\("([\w@/:-]+)"\)/g)].map(
    ([, name]) => name,
  );
  // Bundled libraries only try these or name them, and terminal-kit is for a person's own terminal.
  const spared = ["bufferutil", "utf-8-validate", "supports-color", "ajv", "ajv-formats", "terminal-kit"];
  const packages = new Set(loaded.filter((name) => !isBuiltin(name) && !spared.includes(name.split("/")[0])));
  expect(packages).toContain("lmdb");
  for (const name of packages) expect(createRequire(program).resolve(name)).toContain(pin);

  truncateSync(program);
  expect((await p.clt("run")).code).toBe(0);
});

test("S1: the service has the PATH of the shell that started it, and drift from it is reported", async () => {
  const { w, p, status } = await serviceScene(undefined, { todo: ["Work"], env: { CLT_AGENT_CODEX_PATH: "" } });
  const versioned = (version) => {
    const bin = join(w.home, ".versions", version, "bin");
    writeFiles(bin, { codex: `#!/bin/sh\nexec node "${codexPath}" "$@"\n` });
    return { bin, env: { PATH: `${bin}:${w.env.PATH}` } };
  };
  const [old, fresh] = [versioned("20"), versioned("22")];
  const pathFindings = async (shell) =>
    (await status(shell)).findings.filter(({ subject }) => subject === "service PATH");
  await p.clt("agent start", old);
  await w.until(() => p.read("tasks/done.md").includes("Work"));
  expect(await pathFindings(old)).toEqual([]);
  expect(await pathFindings(fresh)).toMatchObject([{ detail: expect.stringContaining(join(old.bin, "codex")) }]);
  await p.clt("agent restart", fresh);
  expect(await pathFindings(old), "a restart keeps the PATH").toEqual([]);
  await p.clt("agent start", fresh);
  expect(await pathFindings(fresh)).toEqual([]);
});

test("S1: the service outlives its Node.js, and says so when none is left", async () => {
  const { w, log, status, runningAfter, powerOff, boot } = await serviceScene();
  const node = join(w.home, ".versions/20/bin/node");
  mkdirSync(dirname(node), { recursive: true });
  copyFileSync(process.execPath, node);
  const [tooOld, later] = [join(w.home, "too-old"), join(w.home, "later")];
  writeFiles(tooOld, { node: "#!/bin/sh\nexit 1\n" });
  await w.exec(node, [cltPath, "agent", "start"], { env: { PATH: [w.bin, tooOld, later].join(":") } });
  const nodeFinding = async () => (await status()).findings.find(({ subject }) => subject === "service node");
  const reboot = async (change) => {
    const pid = w.daemonPid();
    await powerOff();
    change();
    await boot();
    return pid;
  };

  await runningAfter(await reboot(() => rmSync(node)));
  expect(await nodeFinding()).toMatchObject({ level: "warn", detail: expect.stringContaining("spare-node") });

  await reboot(() => rmSync(join(w.state, "service/spare-node")));
  await w.until(() => log().includes(`${node} is gone`));
  expect(await nodeFinding()).toMatchObject({ level: "fail", fix: expect.stringContaining("clt agent start") });
  expect((await status()).service.state).toBe("down");

  writeFiles(later, { node: `#!/bin/sh\nexec "${process.execPath}" "$@"\n` });
  await runningAfter(null);
});

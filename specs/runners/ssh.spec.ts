import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { inTurn } from "../runs/scene.ts";
import { needs, writeFiles } from "../support/index.ts";
import { sshdPath, startSshd } from "./rigs/sshd.mjs";
import { atGate, away, shellAgent, sleeper, untilWhy, withLogin } from "./scene.ts";
import { conformance } from "./suite.ts";

beforeEach(() => needs(sshdPath, "ssh"));

conformance((w) => startSshd(w, { hasBuild: false }));

test("a sandboxed agent that is stopped leaves no process, and goes on in its session", async () => {
  const { command: sleep, count } = sleeper();
  const { w, p } = await away(startSshd, {
    script: inTurn(
      [`echo half > work.txt; setsid ${sleep} & ${sleep}`, "COMPLETED: Never."],
      ["echo rest >> work.txt", "COMPLETED: Done."],
    ),
  });
  await p.clt("run --detach");
  await w.until(() => w.model.requests.length > 0 && count() === 2);
  expect([await p.json("stop www111"), count()]).toMatchObject([[{ state: "stopped" }], 0]);
  expect((await p.clt("resume www111 --follow")).code).toBe(0);
  expect([p.read("work.txt"), new Set(w.model.requests.map(({ thread }) => thread)).size]).toEqual(["half\nrest\n", 1]);
});

test("a link that is cut is no death: the run is taken up when it is restored", async () => {
  const script = `echo >> ~/starts; echo one >> work.txt; ${atGate}; echo two >> work.txt; echo COMPLETED: Done.; touch ~/ended`;
  const { w, p, rig, gate } = await away(startSshd, { settings: `git = "commit"\n${shellAgent(script)}` });
  const second = gate();
  await p.clt("run --detach");
  await second.reached();
  rig.cut();
  second.open();
  await w.until(() => existsSync(join(rig.home, "ended")));
  await untilWhy(w, p, "www111", /Cannot enter far|cannot be reached/);
  expect(await p.states()).toEqual({ Work: "running" });
  rig.restore();
  expect((await p.clt("wait www111")).code).toBe(0);
  expect([readFileSync(join(rig.home, "starts"), "utf8"), p.read("work.txt")]).toEqual(["\n", "one\ntwo\n"]);
  expect(await p.json("history")).toMatchObject([{ outcome: "done" }]);
});

test("`stop` says that it cannot reach a run, and `--abandon` fences it", async () => {
  const { command: sleep, count } = sleeper();
  const script = `if [ "$SPEC_SIDE" ]; then echo there > work.txt; ${sleep}; else echo here >> work.txt; fi; echo COMPLETED: Done.`;
  const { w, p, rig } = await away(startSshd, { settings: `git = "commit"\nsweep = 0.2\n${shellAgent(script)}` });
  await p.clt("run --detach");
  await w.until(() => count() === 1);
  rig.cut();
  expect((await p.json("stop www111")).error).toMatchObject({
    code: "unreachable",
    hint: expect.stringContaining("--abandon"),
  });
  expect(await p.json("stop www111 --abandon")).toMatchObject([{ state: "stopped" }]);
  expect(count()).toBe(1);

  await p.clt("agent set runner local");
  expect((await p.clt("resume www111 --follow")).code).toBe(0);
  expect((await p.clt("doctor")).stdout).toContain("is still to be given up");
  rig.restore();
  await w.until(async () => (await p.clt("run"), count() === 0));
  expect([p.read("work.txt"), p.git("rev-list", "--count", "HEAD")]).toEqual(["here\n", "2"]);

  expect((await p.clt("agent clean")).stdout).toContain("Removed from runners: 1");
  expect(rig.boxes().map(({ name }) => name)).toEqual(["builds"]);
});

test("an agent that has reported, but whose box goes before its work is back, has not finished", async () => {
  const { w, p, rig, gate } = await away(startSshd, {
    table: 'env = { CLT_AGENT_CODEX_PATH = "$HOME/lingering" }',
    settings: 'git = "commit"\naccess = "full"\nattempts = 1',
  });
  const end = gate();
  writeFiles(rig.home, { lingering: `#!/bin/sh\ncodex "$@"\n${end.wait}\n` });
  await p.clt("run --detach");
  await end.reached();
  await w.until(async () => (await p.clt("logs www111")).stdout.includes("COMPLETED"));
  rig.cut();
  const box = rig.boxes().find(({ name }) => name.startsWith("clt-"));
  rmSync(join(rig.home, ".local/state/clt/boxes", box.name), { recursive: true });
  rig.restore();
  await p.clt("wait www111");
  expect(await p.json("why www111")).toMatchObject({
    state: "blocked",
    reason: expect.stringContaining("was lost with its place"),
  });
});

test("a box that answers, but cannot hand over its work, can be abandoned, and keeps no login", async () => {
  // A folder where the record of its packed work is to go.
  const obstruct = 'touch work; mkdir "$CLT_INBOX/../01-agent/packed.json"';
  const { w, p, rig } = await withLogin(startSshd, JSON.stringify({ OPENAI_API_KEY: "dummy" }), obstruct);
  await p.clt("run --detach");
  await untilWhy(w, p, "www111", /EISDIR/);
  const box = rig.boxes().find(({ name }) => name.startsWith("clt-"));
  const login = join(rig.home, ".local/state/clt/boxes", box.name, "state/supervisor/profiles/work/home/auth.json");
  expect(existsSync(login)).toBe(true);
  expect(await p.json("stop www111 --abandon")).toMatchObject([{ state: "stopped" }]);
  await w.until(() => !existsSync(login));
});

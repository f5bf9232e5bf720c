import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { command } from "../runs/scene.ts";
import { needs } from "../support/index.ts";
import { nomadPrograms, startNomad } from "./rigs/nomad.mjs";
import { away, sleeper } from "./scene.ts";
import { conformance } from "./suite.ts";

beforeEach(() => needs(...nomadPrograms));

conformance(startNomad);

const withRoom = (room) => (w) => startNomad(w, { room });

test("a task that waits for room says so, and stopping it takes its job away", async () => {
  const { command: sleep, count } = sleeper();
  const { w, p, rig } = await away(withRoom(1), {
    settings: 'git = "commit"\nparallel = 2',
    todo: [command(sleep, "id=first1")],
  });
  await p.clt("run --detach");
  await w.until(() => count() === 1);
  const { id } = await p.json(["add", "--type", "command", "touch ran"]);
  await p.clt(`run ${id} --detach`);
  await w.until(async () => /room/.test((await p.json(`why ${id}`)).reason));
  expect(await p.json(`stop ${id}`)).toMatchObject([{ state: "stopped" }]);
  await w.until(async () => (await rig.boxes()).length === 1);
  await p.clt("stop");
  await w.until(async () => (await rig.boxes()).length === 0);
});

test("approved work that must be checked again does not hold the merge queue against those that hold the room", async () => {
  const { w, p, gate } = await away(withRoom(1), {
    settings: 'git = "commit"\nparallel = 2',
    verify: "true",
    todo: [command("touch first", "id=first1 review=true")],
  });
  await p.clt("run");
  const second = gate();
  const { id } = await p.json(["add", "--type", "command", `${second.wait}; touch second`]);
  await p.clt(`run ${id} --detach`);
  await second.reached();
  p.write("moved", "");
  p.git("add", "moved");
  p.git("commit", "--message", "Move the tip");
  const approving = p.clt("approve first1");
  await w.until(async () => /room/.test((await p.json("why first1")).reason));
  second.open();
  expect([(await approving).code, (await p.clt(`wait ${id}`)).code]).toEqual([0, 0]);
  expect([p.exists("first"), p.exists("second")]).toEqual([true, true]);
});

test("files that are too large to come home do not hold back the work, and their job is kept", async () => {
  const { w, p, rig } = await away(startNomad, {
    todo: [command("git init -q inner && truncate -s 129M inner/big && echo precious > work", "id=www111")],
  });
  await p.clt("run");
  const { reason } = await p.json("why www111");
  const [, folder, name] = /With inner\/big, more than 128 MiB.* They are in (\S+)\. .*clt box remove ([\w-]+)/.exec(
    reason,
  );
  expect((await p.clt("diff www111")).stdout).toContain("+precious");
  await p.clt("delete www111");
  await w.until(() => {
    const { state, owed } = JSON.parse(readFileSync(join(w.state, "boxes", `${name}.json`), "utf8"));
    return state === "keep" && !owed;
  });
  expect([await rig.boxes(), statSync(join(folder, "inner/big")).size]).toEqual([
    [{ name, state: "running" }],
    129 << 20,
  ]);
});

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { command } from "../runs/scene.ts";
import { needs, thorough } from "../support/index.ts";
import { nomadPrograms, startNomad } from "./rigs/nomad.mjs";
import { away, untilWhy } from "./scene.ts";
import { conformance } from "./suite.ts";

beforeEach(() => needs(...nomadPrograms));

if (thorough) conformance(startNomad);

test.runIf(thorough)(
  "a task that waits for room says so, holds up no landing, and has its job taken away when it is stopped",
  async () => {
    const { w, p, rig, gate } = await away((w) => startNomad(w, { room: 1 }), {
      settings: 'git = "commit"\nparallel = 2',
      verify: "true",
      todo: [command("touch first", "id=first1 review=true")],
    });
    const started = async (text) => {
      const { id } = await p.json(["add", "--type", "command", text]);
      await p.clt(`run ${id} --detach`);
      return id;
    };
    await p.clt("run");
    const second = gate();
    const holder = await started(`${second.wait}; touch second`);
    await second.reached();

    const stopped = await started("touch ran");
    await untilWhy(w, p, stopped, /for room in Nomad/);
    expect(await p.json(`stop ${stopped}`)).toMatchObject([{ state: "stopped" }]);
    await w.until(async () => (await rig.boxes()).length === 1);

    // Approved work must now be checked again, and the room for that is held by a task behind it in the merge queue.
    p.write("moved", "");
    p.git("add", "moved");
    p.git("commit", "--message", "Move the tip");
    const approving = p.clt("approve first1");
    await untilWhy(w, p, "first1", /for room in Nomad/);
    second.open();
    expect([(await approving).code, (await p.clt(`wait ${holder}`)).code]).toEqual([0, 0]);
    expect([p.exists("first"), p.exists("second")]).toEqual([true, true]);
    await w.until(async () => (await rig.boxes()).length === 0);
  },
);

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

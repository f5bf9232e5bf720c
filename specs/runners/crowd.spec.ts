import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { command } from "../runs/scene.ts";
import { needs, thorough } from "../support/index.ts";
import { nomadPrograms, startNomad } from "./rigs/nomad.mjs";
import { away } from "./scene.ts";

const count = thorough ? 30 : 9;

test(
  `${count} tasks go through a Nomad that has room for four, and a killed daemon, and each lands once`,
  { timeout: 400_000 },
  async () => {
    needs(...nomadPrograms);
    const names = Array.from({ length: count }, (_, at) => `task${String(at).padStart(2, "0")}`);
    const { w, p, rig, killDaemon } = await away((w) => startNomad(w, { room: 4 }), {
      settings: 'git = "commit"\nparallel = 30\njobs = 30',
      todo: names.map((name) => command(`echo ${name} >> "$HOME/ran"; echo done >> ${name}`, `id=${name}`)),
    });
    const most = { running: 0, waiting: 0 };
    const landed = async (least) => {
      // Listing thirty jobs costs Nomad about as much as placing one.
      await sleep(300);
      const boxes = await rig.boxes();
      for (const state in most) most[state] = Math.max(most[state], boxes.filter((box) => box.state === state).length);
      return names.filter(p.exists).length >= least;
    };
    await p.clt("run --detach");
    await w.until(() => landed(count / 3), { timeoutMs: 200_000 });
    await killDaemon();
    const waiting = p.start("wait --timeout 200");
    await w.until(async () => (await landed(count)) || waiting.child.exitCode !== null, { timeoutMs: 220_000 });
    const { code } = await waiting.exited;
    expect(code, `${(await p.clt("why")).stdout}${JSON.stringify(await rig.boxes())}`).toBe(0);

    expect(most.running).toBe(4);
    expect(most.waiting).toBeGreaterThan(count / 3);
    expect(readFileSync(join(rig.home, "ran"), "utf8").trim().split("\n").sort()).toEqual(names);
    expect(p.git("log", "--format=%(trailers:key=CLT-Run,valueonly)").split(/\n+/).sort()).toEqual(
      names.map((name) => `${name}/1`),
    );
    expect(new Set(names.map(p.read))).toEqual(new Set(["done\n"]));
    await w.until(async () => (await rig.boxes()).length === 0);
  },
);

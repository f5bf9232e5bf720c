import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../runtime/clock.ts";
import { Host } from "../../runtime/host.ts";
import { LmdbStore } from "../../runtime/store/lmdb.ts";
import { until } from "../support/processes.mjs";
import { bundle, scratch, start } from "./bench.ts";
import { kindOf, notesOf } from "./toys.ts";

const victim = bundle("specs/runtime/victim.ts");

async function storeLeftBy(mode) {
  const folder = scratch();
  expect(await start(victim, mode, folder).exited).toMatchObject({ signal: "SIGKILL" });
  const store = new LmdbStore(folder, "write");
  onTestFinished(() => store.close());
  return store;
}

test("L4: kill -9 in an effect's first instant leaves it owed, and the next host redoes it", async () => {
  const store = await storeLeftBy("inEffect");
  const host = new Host({ kinds: { puppet: kindOf() }, store, clock: systemClock, isTrouble: () => false });
  await until(() => notesOf(host, "root").length > 0);
  host.stop();
  expect([notesOf(host, "root"), notesOf(host, "child")]).toEqual([["owed"], ["once"]]);
});

test("L5: a writer killed inside a transaction leaves none of it, and no lock", async () => {
  const store = await storeLeftBy("inTransaction");
  store.commit(new Map([["c", "next"]]), []);
  expect(Object.fromEntries(store.load().rows)).toEqual({ a: "before", c: "next" });
});

test("L4, L5: no acknowledged commit is lost or half applied, kill after kill", async () => {
  const folder = scratch();
  for (let round = 0; round < 5; round++) {
    const writer = start(victim, "counting", folder);
    await writer.printed("\n");
    writer.kill("SIGKILL");
    const acknowledged = Number((await writer.exited).stdout.trim().split("\n").at(-1));
    const store = new LmdbStore(folder, "read");
    const { a, b } = Object.fromEntries(store.load().rows);
    await store.close();
    expect(a).toBe(b);
    expect(a).toBeGreaterThanOrEqual(acknowledged);
  }
});

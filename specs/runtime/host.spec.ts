import { describe, expect, test, vi } from "vitest";
import { createMachine } from "xstate";
import { bench } from "./bench.ts";
import { arm, doing, kindOf, never, note, notesOf, send, spawn, work } from "./toys.ts";

describe("decide, commit, act", () => {
  test("an effect starts only once the store owes it, and its result ends the debt", async () => {
    const owed = () => it.store.load().rows.get("root").effects;
    const it = await bench({ puppet: kindOf({ work: () => note(owed()) }) });
    await it.tell("root", doing(work("paint")));
    expect(notesOf(it.host, "root")).toEqual([[{ id: 1, type: "work", params: "paint" }]]);
    expect(owed()).toEqual([]);
  });

  test("L2: a restore redoes a pending effect, and not one that has finished", async () => {
    const perform = vi.fn((name) => (name === "slow" ? never() : note(name)));
    const it = await bench({ puppet: kindOf({ work: perform }) });
    await it.tell("root", doing(work("quick"), work("slow")));
    await it.tell("root", note("more"));
    await it.restart();
    expect(perform.mock.calls.map(([name]) => name)).toEqual(["quick", "slow", "slow"]);
  });

  test("a message is committed with its sender's step, and delivered once", async () => {
    const it = await bench({ puppet: kindOf() });
    const commit = vi.spyOn(it.store, "commit");
    await it.tell(
      "root",
      doing(spawn("child"), send("child", note(1)), send("child", note(2)), send("nobody", note(3))),
    );
    await it.restart();
    expect(commit).toHaveBeenCalledOnce();
    expect(notesOf(it.host, "child")).toEqual([1, 2]);
  });

  test("an actor that ends takes its children with it, and their late results reach no namesake", async () => {
    const scopes = [];
    const late = {};
    const perform = (_, scope) => new Promise((resolve) => (scopes.push(scope), (late.resolve = resolve)));
    const it = await bench({ puppet: kindOf({ work: perform }) });
    await it.tell("root", doing(spawn("a"), send("a", doing(spawn("b"), send("b", doing(work()))))));
    await it.tell("a", { type: "end" });
    expect([...it.store.load().rows.keys()]).toEqual(["root"]);
    expect(scopes[0].signal.aborted).toBe(true);
    await it.tell("root", doing(spawn("b")));
    late.resolve(note("late"));
    await it.clock.pass();
    expect(notesOf(it.host, "b")).toEqual([]);
  });

  test("D9: while commits fail nothing is done, callers are told, and nothing posted is lost", async () => {
    const perform = vi.fn(note);
    const it = await bench({ puppet: kindOf({ work: perform }) });
    const commit = vi.spyOn(it.store, "commit").mockImplementation(() => {
      throw new Error("Input/output error");
    });
    const refused = expect(it.host.send("root", note("asked"))).rejects.toMatchObject({ code: "store" });
    await it.tell("root", doing(work("posted")));
    await it.clock.pass(10_000);
    await refused;
    expect(perform).not.toHaveBeenCalled();
    expect(it.host.storeTrouble).toContain("Input/output error");
    commit.mockRestore();
    await it.clock.pass(1_000);
    expect(notesOf(it.host, "root")).toEqual(["posted"]);
    expect(it.host.storeTrouble).toBeNull();
  });

  test("D9: an effect that meets a full disk is tried again, and is no crash", async () => {
    let full = true;
    const perform = () => (full ? Promise.reject(Object.assign(new Error("full"), { code: "ENOSPC" })) : note("done"));
    const it = await bench({ puppet: kindOf({ work: perform }) });
    await it.tell("root", doing(work()));
    await it.clock.pass(60_000);
    expect(it.host.troubles.get("root")).toBe("full");
    full = false;
    await it.clock.pass(5_000);
    expect(it.host.rows.get("root")).toMatchObject({ crashes: [], snapshot: { context: { notes: ["done"] } } });
    expect(it.host.troubles.size).toBe(0);
  });
});

describe("timers", () => {
  test("L1: a deadline outlasts a restart, and fires once, on time", async () => {
    const it = await bench({ puppet: kindOf() });
    await it.tell("root", doing(arm("bell", it.clock.time + 500, note("rang"))));
    await it.restart();
    await it.clock.pass(499);
    expect(notesOf(it.host, "root")).toEqual([]);
    await it.clock.pass(1);
    await it.restart();
    expect(notesOf(it.host, "root")).toEqual(["rang"]);
  });

  test("L1: one that fell due while no host ran fires at start-up", async () => {
    const it = await bench({ puppet: kindOf() });
    await it.tell("root", doing(arm("bell", it.clock.time + 500, note("rang"))));
    it.host.stop();
    await it.clock.pass(3_600_000);
    await it.restart();
    expect(notesOf(it.host, "root")).toEqual(["rang"]);
  });

  test("O7: one that was replaced or disarmed never fires", async () => {
    const it = await bench({ puppet: kindOf() });
    const now = it.clock.time;
    await it.tell("root", doing(arm("a", now + 10, note("old")), arm("b", now + 10, note("disarmed"))));
    await it.tell("root", doing(arm("a", now + 20, note("new")), { type: "disarm", params: { name: "b" } }));
    await it.clock.pass(100);
    expect(notesOf(it.host, "root")).toEqual(["new"]);
  });
});

describe("L3: versions", () => {
  const renamed = createMachine({ initial: "idle", states: { idle: {} } });
  const rename = (old) => ({ ...old, value: "idle" });
  const fail = () => JSON.parse("{");

  async function withOld(old) {
    const it = await bench({ puppet: kindOf(), toy: old });
    await it.tell("root", doing(spawn("old", "toy"), spawn("sibling"), send("old", note("kept"))));
    return it;
  }

  test("a snapshot is migrated once", async () => {
    const it = await withOld(kindOf());
    const step = vi.fn(rename);
    const kinds = { puppet: kindOf(), toy: kindOf({ machine: renamed, migrations: [step] }) };
    await it.restart(kinds);
    await it.restart(kinds);
    expect(step).toHaveBeenCalledOnce();
    expect(it.store.load().rows.get("old")).toMatchObject({ version: 1, setAside: null, snapshot: { value: "idle" } });
  });

  test.each([
    ["names a state that is gone", kindOf(), kindOf({ machine: renamed })],
    ["fails to migrate", kindOf(), kindOf({ migrations: [fail] })],
    ["is from a newer version", kindOf({ migrations: [rename] }), kindOf()],
    ["is of an unknown kind", kindOf(), undefined],
  ])("one that %s is set aside as it is, alone", async (_, before, after) => {
    const it = await withOld(before);
    await it.restart({ puppet: kindOf(), toy: after });
    await it.tell("sibling", note("going on"));
    expect(it.host.rows.get("old").setAside).toContain("cannot be read");
    expect(notesOf(it.host, "old")).toEqual(["kept"]);
    expect(notesOf(it.host, "sibling")).toEqual(["going on"]);
    expect(notesOf(it.host, "root")).toMatchObject([{ type: "child.failed", child: "old" }]);
  });
});

test("an effect that only looks starts before its commit, and any other does not", async () => {
  const isOwed = (name) =>
    it.store
      .load()
      .rows.get("root")
      .effects.some(({ params }) => params === name);
  const seen = [];
  const perform = (name) => (seen.push([name, isOwed(name)]), never());
  const it = await bench({
    puppet: { ...kindOf({ work: perform }), onlyLooks: ({ params }) => params.startsWith("look") },
  });
  await it.tell("root", doing(work("look")));
  await it.clock.pass(1_000);
  expect(isOwed("look")).toBe(true);
  await it.tell("root", doing(work("paint")));
  await it.tell("root", doing(work("look again"), work("sand")));
  expect(seen).toEqual([
    ["look", false],
    ["paint", true],
    ["look again", true],
    ["sand", true],
  ]);
});

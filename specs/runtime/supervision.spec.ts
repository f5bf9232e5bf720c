import { expect, test } from "vitest";
import { bench } from "./bench.ts";
import { doing, kindOf, never, note, notesOf, send, spawn, work } from "./toys.ts";

/** Three siblings. An effect called "flaky" throws while `faults.left` lasts, and any other goes on for ever. */
async function family(policy) {
  const faults = { left: 0 };
  const starts = [];
  const perform = (name) => {
    starts.push([name, it.clock.time]);
    if (name !== "flaky") return never();
    if (faults.left-- > 0) throw new Error("a bug");
    return note("worked");
  };
  const it = await bench({ puppet: kindOf(), child: kindOf({ work: perform, ...policy }) });
  await it.tell(
    "root",
    doing(spawn("parent"), send("parent", doing(...["a", "b", "c"].map((id) => spawn(id, "child"))))),
  );
  const crash = async (times) => {
    faults.left = times;
    await it.tell("b", doing(work("flaky")));
  };
  return Object.assign(it, { starts, crash });
}

test.each([
  ["oneForOne", ["flaky"]],
  ["restForOne", ["c", "flaky"]],
  ["oneForAll", ["a", "c", "flaky"]],
])("%s restarts %j", async (strategy, restarted) => {
  const it = await family({ strategy });
  for (const id of ["a", "c"]) await it.tell(id, doing(work(id)));
  await it.crash(1);
  it.starts.length = 0;
  await it.clock.pass(100);
  expect(it.starts.map(([name]) => name).sort()).toEqual(restarted);
});

test("the wait before a restart doubles, and what arrives meanwhile is kept, across a new host too", async () => {
  const it = await family();
  const began = it.clock.time;
  await it.crash(2);
  await it.tell("b", note("meanwhile"));
  await it.restart();
  await it.clock.pass(1_000);
  expect(it.starts.map(([, at]) => at - began)).toEqual([0, 100, 300]);
  expect(notesOf(it.host, "b")).toEqual(["meanwhile", "worked"]);
});

test("the budget slides, so rare crashes never spend it", async () => {
  const it = await family();
  for (let round = 0; round < 5; round++) {
    await it.crash(2);
    await it.clock.pass(11_000);
  }
  expect(notesOf(it.host, "b")).toEqual(Array(5).fill("worked"));
});

test("O7: an actor that keeps crashing is set aside while its siblings go on, until it is revived", async () => {
  const it = await family();
  await it.crash(3);
  await it.clock.pass(60_000);
  await it.tell("a", note("going on"));
  expect(it.host.rows.get("b").setAside).toBe("a bug");
  expect(notesOf(it.host, "a")).toEqual(["going on"]);
  expect(notesOf(it.host, "parent")).toMatchObject([{ child: "b", cause: "a bug", escalated: false }]);
  await Promise.all([it.host.revive("b"), it.clock.pass()]);
  expect(notesOf(it.host, "b")).toEqual(["worked"]);
});

test("escalation sets the parent aside too, and tells the grandparent", async () => {
  const it = await family({ onExhausted: "escalate" });
  await it.crash(3);
  await it.clock.pass(1_000);
  expect(it.host.rows.get("parent").setAside).toBe("a bug");
  expect(notesOf(it.host, "root")).toMatchObject([{ child: "parent", escalated: true, children: ["a", "b", "c"] }]);
});

test("O7: a transition that throws changes nothing, and spoils no other step of its transaction", async () => {
  const it = await family();
  await it.tell("root", doing(send("b", note("before")), send("b", { type: "explode" }), send("c", note("after"))));
  await it.clock.pass(1_000);
  expect(it.host.rows.get("b")).toMatchObject({ setAside: "a bug", mailbox: [{ type: "explode" }] });
  expect([notesOf(it.host, "b"), notesOf(it.host, "c")]).toEqual([["before"], ["after"]]);
});

test("a child that cannot start is reported to its parent", async () => {
  const it = await family();
  await it.tell("root", doing(spawn("odd", "unknown")));
  expect(notesOf(it.host, "root")).toMatchObject([{ child: "odd", cause: expect.stringContaining("unknown") }]);
});

test("the mailbox of an actor that is set aside is bounded, and the journal says what was dropped", async () => {
  const it = await family({ restartsMax: 0 });
  await it.crash(1);
  await it.tell("root", doing(...Array.from({ length: 1_025 }, (_, at) => send("b", note(at)))));
  expect(it.host.rows.get("b").mailbox).toHaveLength(1_024);
  expect(it.store.journal(1)[0].event).toEqual({ type: "dropped", event: note(1_024) });
});

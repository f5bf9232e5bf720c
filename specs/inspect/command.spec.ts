import { expect, test } from "vitest";
import { socketPath } from "../../runtime/socket/address.ts";
import { connect } from "../../runtime/socket/client.ts";
import { command, scene } from "../runs/scene.ts";
import { world } from "../support/index.ts";
import { atWork, hostile } from "./scene.ts";

test("piped, it prints the tree, an actor as it is, or any moment of one that has ended", async () => {
  const { p } = await atWork();
  expect((await p.clt("inspect")).stdout).toMatch(
    /^daemon {2}running\n└ project-1 {2}\w+\n {2}└ waits2 sh wait.sh {2}running\n {4}└ 1.01-command sh wait.sh {2}attending\n4 live/,
  );
  expect((await p.clt("inspect --ended")).stdout).toContain("└ ended1 echo first  ended");

  const guardian = (await p.clt("inspect waits2/1.01-command")).stdout;
  expect(guardian).toMatch(/● attending[^]*Pending\n {2}attend effect 1\n {2}look timer, in \d+ s[^]*Context {2}live/);

  const { steps, actor } = await p.json("inspect ended1");
  expect(actor).toMatchObject({ kind: "worker", status: "ended", title: "echo first" });
  const { position } = steps.find(({ type }) => type === "opened");
  expect((await p.json(`inspect --at ${position}`)).moment).toMatchObject({
    basis: "replayed",
    path: ["opening", "routing", "routed", "preparing"],
    effects: [{ type: "prepare" }],
    changes: expect.arrayContaining([{ path: ["generation"], before: 0, after: 1 }]),
  });
});

test("every step of the real machines replays, through parallel work, checks and landings", async () => {
  const todo = Array.from({ length: 8 }, (_, at) => command(`touch file-${at}`));
  const { w, p } = await scene({ todo, verify: "true", settings: 'git = "commit"\nparallel = 3' });
  const following = p.start("inspect --follow");
  await following.printed("live");
  expect((await p.clt("run")).stdout).toContain("8 tasks done");

  const socket = await connect(socketPath(w.state));
  const ask = (input) => socket.call("inspect", { id: "1", input, context: { root: p.root } });
  const bases = {};
  for (const { id, kind } of (await ask({ ended: true })).actors) {
    for (const at of (await ask({ actor: id })).positions) {
      (bases[kind] ??= new Set()).add((await ask({ actor: id, at })).moment.basis);
    }
  }
  socket.close();
  const known = new Set(["recorded", "replayed"]);
  expect(bases).toEqual({ daemon: known, project: known, worker: known, guardian: known, finalizer: known });
});

test("it says what is wrong with a command line", async () => {
  const w = await world();
  for (const [line, code, message] of [
    ["inspect demon", 1, "No actor called 'demon' is running or in the journal.\nDid you mean daemon?"],
    ["inspect --at 999", 1, "The journal has no entry 999.\nIt holds 1 to"],
    ["inspect --follow --at 1", 2, "--follow shows what is new"],
    ["inspect --port 80", 2, "--port needs --web."],
    ["inspect --web --port 70000", 2, "There is no port 70000"],
    ["inspect --web --stately-url http://localhost", 2, "--stately-url needs --stately."],
    ["inspect --stately --stately-url javascript:1", 2, "--stately-url must be a web address"],
  ] as const)
    expect(await w.clt(line), line).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

test("a run may not inspect", async () => {
  const w = await world({ env: { CLT_RUN: "a/1", CLT_INBOX: "/nowhere" } });
  expect((await w.json("inspect --web")).error.code).toBe("denied");
});

test("T3: escapes are neutralised, and secrets masked even for a shell and a daemon that never had them", async () => {
  const [secret, shaped] = ["hunter2-hunter2", `ghp_${"a1".repeat(18)}`];
  const { p, killDaemon } = await atWork({ first: `${hostile} ${secret} ${shaped}`, env: { DEPLOY_TOKEN: secret } });
  await killDaemon();
  const { actors } = await p.json("inspect --ended");
  const { steps } = await p.json("inspect ended1");
  const lines = [
    "inspect --ended",
    ...actors.map(({ id }) => `inspect ${id} --json`),
    ...steps.slice(0, 4).map(({ position }) => `inspect --at ${position} --json`),
    `inspect --at ${steps[2].position}`,
  ];
  const printed = (await Promise.all(lines.map((line) => p.clt(line)))).map(({ stdout }) => stdout).join("");
  expect(printed).toContain("[redacted] [redacted]");
  for (const unwanted of [secret, shaped, "\x1b", "\x07", "\x9b"]) expect(printed).not.toContain(unwanted);
});

test("--follow prints each event, through the daemon's death, and Ctrl-C ends it", async () => {
  const { p, gate, killDaemon } = await atWork();
  const following = p.start("inspect waits2 --follow");
  await following.printed("4 live");
  await killDaemon();
  await following.printed(/4 live[^]*4 live/);
  gate.open();
  await following.printed(/waits2\/1.01-command reaped[^]*waits2 recorded → ended/);
  expect(following.stdout).not.toContain("slot.freed");
  following.kill("SIGINT");
  expect(await following.exited).toMatchObject({ code: 130, stderr: "" });
});

test("an actor that keeps crashing shows its restarts, its cause and the next step", async () => {
  const { w, p, alterStore } = await atWork();
  await alterStore((store) => {
    const [id, row] = [...store.load().rows].find(([, { kind }]) => kind === "guardian");
    store.commit(new Map([[id, { ...row, effects: [{ id: 1, type: "vanish", params: {} }] }]]), []);
  });
  const following = p.start("inspect --follow");
  await following.printed("child.failed");
  const { stdout } = await w.clt("inspect");
  expect(stdout).toContain('↻3 set aside  Set aside: A guardian has no effect called "vanish"');
  expect(stdout).toMatch(/`clt agent recover` restarts it[^]*3 restarts/);
});

test("a journal that holds only events, as earlier versions wrote it, opens, and its work goes on", async () => {
  const { p, gate, alterStore } = await atWork();
  await alterStore((store) => {
    const entries = store.entries(0, Infinity);
    store.commit(
      new Map(),
      entries.map(({ position, at, actor, event }) => ({ position, at, actor, event })),
    );
  });
  expect((await p.clt("inspect ended1")).stdout).toMatch(/does not say which machine[^]*kept only the event/);
  gate.open();
  await p.clt("wait");
  expect((await p.json("inspect waits2")).moment).toMatchObject({ state: "ended", basis: "replayed" });
});

import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changeBoard, readBoard } from "../../actors/board/board.ts";
import { takeLock } from "../../runtime/lock.ts";
import { cltPath, world } from "../support/index.ts";
import { emptyBoard, filesOf, scratch } from "./scratch.ts";

const placesOf = (root: string) =>
  readBoard(root)
    .all()
    .map((card) => `${card.status} ${card.title}`);

test("50 writer processes at once are all kept, and a reader always sees each card once", async () => {
  const olds = Array.from({ length: 25 }, (_, at) => `- Old ${at} <!-- clt id=t${at} -->\n`);
  const { root, clt } = (await world()).project({ files: { ...emptyBoard, "tasks/todo.md": olds.join("") } });
  let results;
  const writers = olds.flatMap((_, at) => [clt(`add New ${at}`), clt(`done t${at}`)]);
  void Promise.all(writers).then((all) => (results = all));
  while (!results) {
    expect(placesOf(root).filter((place) => place.includes("Old"))).toHaveLength(25);
    await new Promise(setImmediate);
  }
  expect(results.map(({ code, stderr }) => stderr || code)).toEqual(Array(50).fill(0));
  expect(placesOf(root).sort()).toEqual(olds.flatMap((_, at) => [`done Old ${at}`, `todo New ${at}`]).sort());
});

test("writers in one process go in call order, and wait for the lock without blocking", async () => {
  const root = scratch({ "todo.md": "", ".clt/lock": "" });
  const release = takeLock(join(root, "tasks/.clt/lock"));
  const add = (text) => changeBoard(root, (edit) => edit.add("todo", { text }));
  const writes = Promise.allSettled(["A", " ", "B", "C"].map(add));
  await new Promise(setImmediate);
  expect(placesOf(root)).toEqual([]);
  release();
  expect((await writes).map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled", "fulfilled"]);
  expect(placesOf(root)).toEqual(["todo A", "todo B", "todo C"]);
});

test.each([
  ["git clean deletes the lock", (root) => rmSync(join(root, "tasks/.clt"), { recursive: true }), []],
  ["an editor saves the file", (root) => writeFileSync(join(root, "tasks/todo.md"), "- A\n- Typed\n"), ["todo Typed"]],
])("B1: nothing is lost when %s during a write", async (_, interfere, typed) => {
  const root = scratch({ "todo.md": "- A\n" });
  let attempts = 0;
  await changeBoard(root, (edit) => {
    edit.board.all();
    if (attempts++ === 0) interfere(root);
    edit.add("todo", { text: "B" });
  });
  expect(placesOf(root)).toEqual(["todo A", ...typed, "todo B"]);
});

test.each([
  ["file to file", { "tasks/todo.md": "- A\n- A\n", "tasks/doing.md": "" }],
  ["file to folder", { "tasks/todo.md": "- A\n- A\n", "tasks/doing/.keep": "" }],
  ["folder to folder", { "tasks/todo/1.md": "A", "tasks/todo/2.md": "A", "tasks/doing/.keep": "" }],
  ["folder to file", { "tasks/todo/1.md": "A", "tasks/todo/2.md": "A", "tasks/doing.md": "" }],
])("kill -9 at every step of a move, %s: the card is there once, and the next writer finishes", async (_, files) => {
  const machine = await world();
  const outcomes = new Set();
  for (let step = 1, signal = "SIGKILL"; signal; step++) {
    const { root, exists } = machine.project({ files });
    const args = ["--require", join(import.meta.dirname, "die-at.cjs"), cltPath, "claim", "todo", "1"];
    ({ signal } = await machine.exec(process.execPath, args, { env: { DIE_AT: String(step) } }));
    expect(placesOf(root)).toHaveLength(2);
    const wasCaught = exists("tasks/.clt/move.json");

    await changeBoard(root, () => {});
    const cards = readBoard(root)
      .all()
      .map((card) => `${card.status} ${card.claim ? "claimed" : "free"}`);
    expect([
      ["todo free", "todo free"],
      ["todo free", "doing claimed"],
    ]).toContainEqual(cards);
    expect(exists("tasks/.clt/move.json")).toBe(false);
    outcomes.add(`${cards[1]}${wasCaught ? ", caught midway" : ""}`);
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["todo free", "doing claimed, caught midway", "doing claimed"]));
});

test("kill -9 at every step of making a goal leaves the task there once", async () => {
  const machine = await world();
  let root;
  for (let step = 1, signal = "SIGKILL"; signal; step++) {
    ({ root } = machine.project({ files: { "tasks/todo.md": "- Goal\n- Other\n" } }));
    const args = ["--require", join(import.meta.dirname, "die-at.cjs"), cltPath, "add", "Sub", "--parent", "todo.1"];
    ({ signal } = await machine.exec(process.execPath, args, { env: { DIE_AT: String(step) } }));
    const seen = placesOf(root);
    expect(seen.filter((place) => place !== "todo Sub")).toEqual(["todo Goal", "todo Other"]);
    await changeBoard(root, () => {});
    expect(placesOf(root)).toEqual(seen);
  }
  expect(placesOf(root)).toContain("todo Sub");
});

test("D9: a write that does not fit reports the cause and loses nothing", async () => {
  const machine = await world();
  const todo = Array.from({ length: 5_000 }, (_, at) => `- Task ${at}\n`).join("");
  const { root } = machine.project({ files: { ...emptyBoard, "tasks/todo.md": todo } });
  const before = filesOf(root);
  for (const command of ["add New", "done todo 1", "delete todo 1"]) {
    const { code, stderr } = await machine.exec("sh", ["-c", `trap "" XFSZ; ulimit -f 16; clt ${command}`]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("EFBIG")]);
    expect(filesOf(root)).toEqual(before);
  }
});

test("D9: on a disk that is really full, the board still reads and works again once there is room", async ({
  skip,
}) => {
  skip(spawnSync("unshare", ["-rm", "true"]).status !== 0, "needs user namespaces");
  const machine = await world();
  mkdirSync(machine.project().path("tasks"));
  const script = `mount -t tmpfs -o size=64k none tasks && printf -- '- A\\n' > tasks/todo.md && clt add B
    cat /dev/zero > tasks/filler 2> /dev/null
    clt done todo 1; clt expand todo; clt list todo; rm tasks/filler; clt done todo 1; ls -A tasks`;
  const { stdout, stderr } = await machine.exec("unshare", ["-rm", "sh", "-c", script]);
  expect(stderr.match(/ENOSPC/g)).toHaveLength(2);
  expect(stdout).toContain("1. A\n2. B\nTask 1 from todo marked as done.\n.clt\ndone.md\ntodo.md\n");
});

test("board commands need no state folder and load no heavy library", async () => {
  const machine = await world();
  const project = machine.project({ files: { ...emptyBoard, "loaded.cjs": listLoaded } });
  mkdirSync(machine.state, { recursive: true, mode: 0o700 });
  writeFileSync(join(machine.state, "projects"), "not a folder");
  chmodSync(machine.state, 0o500);
  for (const args of [
    "add A --verify true",
    "list",
    "show todo 1",
    "block todo 1 Key",
    "done todo 1",
    "undo",
    "delete todo 1",
  ]) {
    const { code, stderr } = await project.clt(`${args} --json`, { env: { NODE_OPTIONS: "--require ./loaded.cjs" } });
    expect({ args, code, loaded: stderr.replace(/^Warning: .*\n/gm, "") }).toEqual({ args, code: 0, loaded: "" });
  }
  chmodSync(machine.state, 0o700);
});

/** Names each of those libraries that a chunk holds or loads. */
const listLoaded = `const vm = require("vm");
vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    require("fs").writeSync(2, /xstate\\.init|ZodError|require\\("lmdb/.exec(source)?.[0] ?? "");
  }
};`;

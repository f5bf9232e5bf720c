import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { world } from "../support/index.ts";
import { emptyBoard, filesOf } from "./scratch.ts";

async function board(files: Record<string, string> = {}, git = false) {
  const machine = await world({ env: { USER: "sam" } });
  const tasks = Object.fromEntries(Object.entries(files).map(([name, text]) => [`tasks/${name}`, text]));
  const project = machine.project({ git, files: { ...emptyBoard, ...tasks } });
  const out = async (args, options?) => {
    const { code, stdout, stderr } = await project.clt(args, options);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    return stdout;
  };
  const titles = async (args = "") => (await project.json(`list ${args}`)).map((task) => task.title);
  return { ...project, machine, out, titles, files: () => filesOf(project.root) };
}

const uuid = "0a1b2c3d-0000-4000-8000-0123456789ab";

test("add, list, status, done and delete print what the original prints", async () => {
  const { out, read, clt } = await board();
  expect(await out("add Fix the leak BUG,HIGH")).toBe("Task added successfully.\n");
  await out("add Second");
  expect(await out("status todo 2 2")).toBe("");
  expect(await out("list")).toBe(
    "\n--- TODO ---\n1. Fix the leak (BUG,HIGH)\n\n--- DOING ---\n1. Second\n\n--- DONE ---\n\n--- BACKLOG ---\n",
  );
  expect(await out("done doing 1")).toBe("Task 1 from doing marked as done.\n");
  await out("done todo 1");
  expect(await out("done done 1")).toBe("Task is already done.\n");
  expect(read("tasks/done.md")).toBe("# Done Tasks\n- Fix the leak (BUG,HIGH)\n- Second\n");
  expect(await out("delete done 2")).toBe("Task 2 from done deleted successfully.\n");
  expect(await clt("done done 2")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Task index 2 out of range. Only 1 tasks found in done."),
  });
  expect(await clt(["add", " "])).toMatchObject({ code: 1, stderr: "Error: Task description cannot be empty.\n" });
});

test("add takes options, dependencies and many tasks, and --json assigns an id", async () => {
  const { out, json, titles } = await board({ "todo.md": "- First\n" });
  const added = await json([
    "add",
    "Second /think high",
    "--after",
    "todo",
    "1",
    "--criteria",
    "Works",
    "--lane",
    "web",
  ]);
  const id = expect.stringMatching(/^[a-z][a-z\d]{5}$/);
  const text = "Second /think high\n- Works";
  expect(added).toEqual({ status: "todo", index: 2, id, title: "Second", text, state: "waiting" });
  const { options } = await json(["show", added.id]);
  expect(options).toEqual({ lane: "web", effort: "high", after: [(await json("show todo 1")).id] });

  expect(await out("add", { stdin: "# Plan\n1. [ ] A\n   - Fast\n2. [x] Old\n3. B\n" })).toMatch(/^2 tasks added/);
  await out("add", { stdin: "C\r\n\r\nD\r\n" });
  expect(await titles()).toEqual(["First", "Second", "A", "B", "C", "D"]);
  expect((await json("show todo 3")).criteria).toEqual(["Fast"]);
});

test("undo takes back a whole batch, identical tasks included", async () => {
  const { out, read } = await board({ "todo.md": "- Same\n" });
  await out("add", { stdin: "Same\n".repeat(20_000) });
  expect(await out("undo")).toBe("Undid add of 20000 tasks.\n");
  expect(read("tasks/todo.md")).toBe("- Same\n");
});

test("a refused add changes nothing", async () => {
  const { clt, files } = await board({ "todo.md": "- First\n" });
  const before = files();
  expect((await clt("add X --after todo 1 --directory ../out")).code).toBe(2);
  expect((await clt("add X --parent todo 1 --criteria=")).code).toBe(1);
  expect(files()).toEqual(before);
});

test("a command is stored exactly as typed, before and after a note", async () => {
  const { out, json } = await board();
  const command = `cat <<'EOF' # "a" -->\n- codex:foo\n\n\tEOF`;
  await out(["add", "--type", "command", command]);
  await out("add --type command make ALL");
  await out(["note", "todo", "1", "BLOCKED 2020-01-01: not really"]);
  expect(await json("show todo 1")).toMatchObject({ body: command, session: null, state: "ready" });
  expect((await json("show todo 2")).body).toBe("make ALL");
});

test("list shows badges and errors, and filters by state and number", async () => {
  const { out, titles } = await board({
    "todo.md": "- A clt:stopped\n- B — BLOCKED 2020-01-01: x\n- C <!-- clt lane -->\n- D\n- E\n",
    "doing.md": "- F clt:manual\n- G — REVIEW 2020-01-01: look\n",
    "done.md": "- H — COMPLETED 2020-01-01: ok (no checks)\n- I — COMPLETED 2020-01-01: ok (checks waived)\n",
  });
  const rows = ["1. [STOPPED] A", "2. [BLOCKED] B", "3. [ERROR] C\n   tasks/todo.md:3: lane must be", "1. [CLI] F"];
  const text = await out("list");
  for (const row of [...rows, "2. [REVIEW] G", "1. H (no checks)", "2. I (checks waived)"]) expect(text).toContain(row);
  expect(await titles("--state ready --limit 1")).toEqual(["D"]);
  expect(await titles("--state review --state stopped")).toEqual(["A", "G"]);
});

test("list --all covers the registered projects, and goes on past a broken one", async () => {
  const { machine, out, root } = await board({ "todo.md": "- Here\n" });
  const other = machine.project({ files: { "tasks/todo.md": "- There\n" } });
  await out("agent register");
  await other.clt("agent register");
  expect(await other.json("list --all")).toMatchObject([{ title: "Here", root }, { title: "There" }]);
  other.write("tasks/todo.md", Buffer.from("\uFEFF- A\n", "utf16le"));
  expect(await other.clt("list --all")).toMatchObject({ code: 1, stdout: expect.stringMatching(/Here[^]*UTF-16/) });
});

test("T3: escape sequences in a card never reach the terminal", async () => {
  const { out } = await board({
    "todo.md": "- A \u001b]52;c;aGk=\u0007\u001b[2J\u009b1m &#13;B <!-- clt \u001b=1 -->\n- \u001b[1A\bC\n",
  });
  const printed = (await out("list")) + (await out("show todo 1")) + (await out("delete todo 2")) + (await out("undo"));
  expect(printed).toContain("C");
  expect(printed).not.toMatch(/[^\P{Cc}\n]/u);
});

test("edit changes text and options, keeps the rest, and clears on request", async () => {
  const { out, read, json } = await board({
    "todo.md": "- Old. Dependencies: AB-1 — BLOCKED 2020-01-01: x <!-- clt id=k3f9x2 lane=a --> codex:s-1\n  - Fast\n",
  });
  await out(["edit", "k3f9x2", "New. Dependencies: AB-1", "--model", "m1", "--clear", "lane"]);
  expect(await json("show k3f9x2")).toMatchObject({
    title: "New.",
    criteria: ["Fast"],
    dependencies: ["AB-1"],
    note: { kind: "BLOCKED", text: "x" },
    session: { id: "s-1" },
  });
  await out("edit todo 1 Plain --clear criteria --clear model --clear after");
  expect(read("tasks/todo.md")).toBe("- Plain — BLOCKED 2020-01-01: x <!-- clt id=k3f9x2 --> codex:s-1\n");
});

test("B1: edits of different fields at once are all kept, and a stale one is refused", async () => {
  const { out, json } = await board({ "todo.md": "- A\n" });
  const { revision } = await json("show todo 1");
  await Promise.all(["--lane web", "--model m1", "--review", "Renamed"].map((args) => out(`edit todo 1 ${args}`)));
  const now = await json("show todo 1");
  expect(now).toMatchObject({ title: "Renamed", options: { lane: "web", model: "m1", review: true } });
  expect((await json(`edit todo 1 Late --expect ${revision}`)).error.code).toBe("stale");
  expect((await json(`edit todo 1 Fresh --expect ${now.revision}`)).title).toBe("Fresh");
});

test("B2: an id that two cards share names neither, and neither is ready", async () => {
  const { json, out } = await board({ "todo.md": "- A <!-- clt id=k3f9x2 -->\n- B <!-- clt id=k3f9x2 -->\n" });
  expect((await json("list")).map((task) => task.state)).toEqual(["blocked", "blocked"]);
  expect((await json("done k3f9x2")).error.code).toBe("ambiguous");
  await out("delete todo 2");
  expect((await json("show k3f9x2")).state).toBe("ready");
});

test("B4: a linked worktree uses the main checkout's board, unless --local", async () => {
  const { git, path, out, titles, root } = await board({ "todo.md": "- A\n" }, true);
  git("worktree", "add", "../linked");
  const cwd = path("../linked");
  expect(await out("done todo 1", { cwd })).toContain(`Using tasks at: "${root}"`);
  expect(await titles("done")).toEqual(["A"]);
  expect(await out("--local list todo", { cwd })).toContain("1. A");
  expect(git("status", "--porcelain")).toBe(" M tasks/done.md\n M tasks/todo.md");
});

test("block gives an id; follow-up links to its parent and does not repeat itself", async () => {
  const { json, out, titles } = await board({ "doing.md": "- Parent\n" });
  const { id, state } = await json(["block", "doing", "1", "No key"]);
  expect(state).toBe("blocked");
  for (let time = 0; time < 2; time++) await out("follow-up doing 1 Flaky --evidence twice");
  expect(await titles("todo")).toEqual(["Flaky — Follow-up evidence: twice"]);
  expect(await out("follow-up doing 1 Deploy --blocked login")).toMatch(/^Follow-up blocked/);
  expect(await json("show doing 2")).toMatchObject({ state: "blocked", reason: "login", options: { from: id } });
});

test("subtasks are added, listed, moved and deleted with their goal", async () => {
  const { out, titles, files, json } = await board({ "todo.md": "- Goal\n- Other\n" });
  await out("add One --parent todo 1");
  await out("add Two --parent todo 1");
  await out("add Deep --parent todo 1.todo.2");
  await out("status todo 1 doing");
  await out("done doing 1.todo.1");
  expect(await titles("--parent doing 1")).toEqual(["Two", "One"]);
  expect(await out("show doing 1")).toContain("doing 1.done.1  One");
  expect((await json("show doing 1.todo.1.todo.1")).title).toBe("Deep");
  const before = files();
  await out("delete doing 1");
  expect(await titles()).toEqual(["Other"]);
  await out("undo");
  expect(files()).toEqual(before);
});

test("expand writes a file for each task and keeps a backup; archive keeps the task", async () => {
  const todo = "# Mine\n- Fix 0.5.4 — now codex:s-1\n  - Fast\n- 修复登录\n";
  const { out, files, path, titles } = await board({ "todo.md": todo, "todo.md.bak": "older" });
  const folder = path("tasks/todo");
  expect(await out("expand 1")).toBe(
    `Expanded todo to "${folder}" with 2 task file(s). Backup: "${folder}.md-2.bak"\n`,
  );
  expect(await out("expand todo")).toBe(`todo is already folder-backed at "${folder}"\n`);
  expect(readFileSync(`${folder}/0001-fix-0-5-4-now.md`, "utf8")).toBe("Fix 0.5.4 — now\n- Fast\n\ncodex:s-1\n");
  expect(readFileSync(`${folder}.md-2.bak`, "utf8")).toBe(todo);
  await out("archive todo 2");
  expect(await titles("archived")).toEqual(["修复登录"]);
  expect(Object.keys(files())).toContain("archived/0001-修复登录.md");
});

test("claims have an owner, an expiry and a rising generation", async () => {
  const { json, out, clt } = await board({
    "todo.md": "- A <!-- clt owner=kim until=2001-01-01T00:00:00Z generation=4 -->\n",
  });
  expect((await json("show todo 1")).state).toBe("ready");
  const { claim } = await json("claim todo 1 --expires 2h");
  expect(claim).toEqual({ owner: "sam", generation: 5, expiresAt: expect.closeTo(Date.now() + 7_200_000, -5) });
  expect((await json("claim doing 1 --owner kim")).error.code).toBe("claimed");
  await out("claim doing 1 --owner kim --force");
  expect((await json("handoff doing 1 --generation 5")).error.code).toBe("stale");
  expect(await json("handoff doing 1 --generation 6")).toMatchObject({ status: "todo", state: "ready" });

  expect(await out("start Mine", { env: { CODEX_THREAD_ID: uuid } })).toContain("[CLI] Task reserved in Doing.");
  expect((await clt(`claim todo 1 --session ${uuid}`)).stderr).toContain('already belongs to "Mine"');
  expect(await out("handoff doing 1")).toBe("Task handed off to Todo with its Codex conversation attached.\n");
});

test("moving to Todo makes a claimed or reviewed card ready; moving a session to Doing does not", async () => {
  const { json } = await board({
    "doing.md": "- A — REVIEW 2020-01-01: look clt:manual codex:s-1\n",
    "backlog.md": "- B codex:s-2\n",
  });
  expect((await json("status doing 1 todo")).state).toBe("ready");
  expect(await json("status backlog 1 doing")).toMatchObject({ state: "idle", id: expect.any(String) });
});

const everyChange = [
  ...["add New --after todo 2", "add Sub --parent todo 1", "edit todo 1 Other", "note todo 2 Hm", "block todo 1 Key"],
  ...["done todo 2", "delete todo 1", "archive todo 1", "expand", "claim todo 2", "start Mine"],
];

test.each([
  ["Markdown", { "todo.md": "# T\r\n* A\r\n  * sub\r\n\r\n## Later\r\n1. B" }],
  ["folder", { "todo/0003-a.md": "A\n", "todo/b.txt": "B" }],
  ["mixed", { "todo.md": "- A\n- B codex:s-1\n", "done/0001-c.md": "C\n", "doing/.keep": "" }],
])("undo restores every byte of a %s board after each command", async (_, start) => {
  const { out, files, json } = await board(start);
  const before = files();
  for (const command of everyChange) {
    await out(command);
    expect(files(), command).not.toEqual(before);
    await out("undo");
    expect(files(), command).toEqual(before);
  }
  expect((await json("undo")).error.code).toBe("nothing-to-undo");
});

test("undo leaves others' changes alone, and refuses if its own card changed", async () => {
  const { out, write, read, json } = await board({ "todo.md": "- A\n- B\n- C\n" });
  await out("done todo 2");
  write({ "tasks/todo.md": "- C\n", "tasks/done.md": "- A\n- B\n" });
  expect(await out("undo")).toBe('Undid done "B".\n');
  expect([read("tasks/todo.md"), read("tasks/done.md")]).toEqual(["- C\n- B\n", "- A\n"]);
  await out("add D");
  write("tasks/todo.md", "- D, reworded\n");
  expect((await json("undo")).error).toMatchObject({ code: "stale", message: expect.stringContaining('add "D"') });
});

test("inside a run, commands only post to the inbox", async () => {
  const { machine, out, json, files, exists } = await board({ "doing.md": "- A <!-- clt id=k3f9x2 -->\n- B\n" });
  const inbox = machine.project().root;
  const env = { CLT_RUN: "k3f9x2/1", CLT_INBOX: inbox };
  const before = files();
  const allowed = [
    ["add", "X", "--criteria", "Y"],
    ["note", "So far"],
    ["block", "k3f9x2", "No key"],
  ];
  for (const args of [...allowed, "follow-up doing 1 Z --blocked W"]) await out(args, { env });
  const refused = [
    "add X --type command",
    "add X --verify true",
    "add X --parent doing 1",
    "note doing 2 Hi",
    "done doing 1",
  ];
  for (const args of refused) expect((await json(args, { env })).error.code, args).toBe("denied");

  const mail = readdirSync(inbox)
    .sort()
    .map((name) => JSON.parse(readFileSync(`${inbox}/${name}`, "utf8")));
  expect(mail.map(({ message }) => message)).toEqual([
    { kind: "add", text: "X", criteria: ["Y"] },
    { kind: "note", text: "So far" },
    { kind: "block", text: "No key" },
    { kind: "add", text: "Z", criteria: [], blocked: "W" },
  ]);
  expect([files(), exists("tasks/.clt")]).toEqual([before, false]);
});

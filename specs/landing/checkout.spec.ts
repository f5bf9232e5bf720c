import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { boardFiles } from "../runs/scene.ts";
import {
  commitFiles,
  committing,
  expectToLand,
  expectWaiting,
  heldJob,
  job,
  landed,
  pathsIn,
  whileRunning,
} from "./repositories.ts";

test("with an unborn HEAD nothing starts until there is a first commit", async () => {
  const { p } = await committing({ git: false });
  p.git("init");
  expect((await p.clt("run")).stdout).toContain("Make a first commit");
  p.git("add", ".");
  p.git("commit", "--message", "Start");
  await expectToLand(p);
});

test("with a detached HEAD nothing starts until there is a branch", async () => {
  const { p } = await committing();
  p.git("switch", "--detach");
  expect((await p.clt("run")).stdout).toContain("git switch");
  p.git("switch", "main");
  await expectToLand(p);
});

/** Does something while the usual task is running. The board is untracked, so that Git's commands leave it alone. */
async function during(meanwhile, arrange = () => {}) {
  const made = await committing({ todo: [] });
  const { p } = made;
  p.git("rm", "-r", "--cached", "tasks");
  p.git("commit", "--message", "Untrack the board");
  p.write(boardFiles({ todo: [heldJob(made.gate)] }));
  arrange(p);
  await whileRunning(made, () => meanwhile(p));
  return made;
}

test.each(["merge", "rebase", "cherry-pick"])("a %s in progress is waited for", async (operation) => {
  const diverge = (p) => {
    p.git("switch", "--create", "side");
    commitFiles(p, { "clash.txt": "side\n" });
    p.git("switch", "main");
    commitFiles(p, { "clash.txt": "main\n" });
  };
  const { p } = await during((p) => expect(() => p.git(operation, "side")).toThrow(), diverge);
  await expectWaiting(p, `A ${operation} is in progress`, "Finish or abort it");
  expect(p.read("clash.txt")).toContain("<<<<<<<");
  p.git(operation, "--abort");
  await expectToLand(p);
});

test("after a switch of branch, the task lands on the one that it started from", async () => {
  const { p } = await during((p) => p.git("switch", "--create", "side"));
  await expectToLand(p);
  expect(landed(p, "side")).toEqual([]);
  expect(p.git("status", "--porcelain")).toBe("?? tasks/");
});

test.each(["index.lock", "refs/heads/main.lock"])("G4: another's %s is waited for, and never deleted", async (lock) => {
  const { p } = await committing();
  p.write(`.git/${lock}`, "theirs");
  await p.clt("run");
  await expectWaiting(p, lock);
  expect(p.read(`.git/${lock}`)).toBe("theirs");
  rmSync(p.path(".git", lock));
  await expectToLand(p);
  expect(p.git("status", "--porcelain")).toBe("");
});

test("G4: until a task lands, nothing writes the person's index", async () => {
  const { p } = await committing({ files: { "stale.txt": "same\n" }, settings: "review = true", todo: ["Write"] });
  // A plain `git status` would now refresh the index.
  p.write("stale.txt", "same\n");
  const stamp = () => statSync(p.path(".git/index")).ctimeMs;
  const before = stamp();
  for (const args of ["run", "why", "diff doing 1", "agent status"]) await p.clt(args);
  expect(await p.states()).toEqual({ Write: "review" });
  expect(stamp()).toBe(before);
});

test.each([
  ["ignored", { ".gitignore": "tasks/\n" }, ""],
  ["untracked", { "other.txt": "" }, "?? tasks/"],
])("an %s board stays out of the commit", async (_, files, status) => {
  const { p } = await committing();
  p.git("rm", "-r", "--cached", "tasks");
  p.git("commit", "--message", "Untrack the board");
  commitFiles(p, files);
  await expectToLand(p);
  expect(pathsIn(p, "main")).toEqual(["work.txt"]);
  expect(p.git("status", "--porcelain")).toBe(status);
});

const edit = (p) => p.write("old.txt", "mine\n");
const restore = (p) => p.git("checkout", "HEAD", "--", "old.txt");
const remove = (path) => (p) => rmSync(p.path(path), { recursive: true });
const assume = (p, flag) => p.git("update-index", flag, "old.txt");

test.each([
  ["modified file", "old.txt", edit, restore],
  ["staged file", "old.txt", (p) => (edit(p), p.git("add", "old.txt")), restore],
  ["deleted file", "old.txt", remove("old.txt"), restore],
  [
    "file that Git assumes unchanged",
    "old.txt",
    (p) => (assume(p, "--assume-unchanged"), edit(p)),
    (p) => (assume(p, "--no-assume-unchanged"), restore(p)),
  ],
  ["untracked file", "new/file", (p) => p.write("new/file", "mine\n"), remove("new")],
  ["file where a folder must go", "new", (p) => p.write("new", "mine\n"), remove("new")],
  ["folder where a file must go", "new/file", (p) => p.write("new/file/mine", "mine\n"), remove("new")],
  ["ignored file", "local.env", (p) => p.write("local.env", "mine\n"), remove("local.env")],
])("D4: a person's %s is left as it is, and the task lands when it is gone", async (_, path, obstruct, clear) => {
  const { w, p } = await committing({
    todo: [job("mkdir new; echo task | tee old.txt new/file local.env .gitignore")],
    files: { "old.txt": "old\n", ".gitignore": "*.env\n" },
  });
  obstruct(p);
  const state = () => [
    p.git("ls-files", "--stage"),
    ["old.txt", "new", "new/file", "new/file/mine", "local.env"].filter(p.exists).map((name) => {
      return statSync(p.path(name)).isFile() ? p.read(name) : name;
    }),
  ];
  const before = state();
  await p.clt("run");
  await expectWaiting(p, path);
  expect(state()).toEqual(before);
  // A try at landing may hold the index just now.
  await w.until(() => (clear(p), true));
  await expectToLand(p);
  expect(p.git("status", "--porcelain")).toBe("");
});

test("staged and unstaged board edits stay so, and out of the commit", async () => {
  const { p } = await committing();
  const idea = (text) => p.write("tasks/todo.md", `${p.read("tasks/todo.md")}- ${text} <!-- clt after=nothing -->\n`);
  idea("Staged idea");
  p.git("add", "tasks");
  idea("Unstaged idea");
  await expectToLand(p);
  const changed = (...flags) => p.git("diff", ...flags).match(/^[+-]- \w+/gm);
  expect(changed("--cached")).toEqual(["+- Staged"]);
  expect(changed()).toEqual(["+- Unstaged"]);
});

test("a project in a subfolder lands changes on both sides of it", async () => {
  const board = Object.entries(boardFiles({ todo: [job("touch inside ../outside")] }));
  const { p } = await committing({
    todo: [],
    files: Object.fromEntries(board.map(([at, text]) => [`a [b]/${at}`, text])),
  });
  expect(await p.json("run --local", { cwd: p.path("a [b]") })).toMatchObject({ ended: 1 });
  expect(pathsIn(p, "main")).toEqual(["a [b]/inside", "a [b]/tasks/done.md", "a [b]/tasks/todo.md", "outside"]);
  expect(p.git("status", "--porcelain")).toBe("");
});

const odd = [
  "two  spaces ",
  "new\nline",
  "-rf",
  "--upload-pack=x",
  ":(glob)*",
  'q"uote\\',
  "日本語",
  "tasks.md",
  "HEAD",
];

test("files with odd names land, and one of the person's is seen to be in the way", async () => {
  const { p } = await committing({ todo: [job('cp -R "$HOME/odd/." .')] });
  p.write(Object.fromEntries(odd.map((name) => [`../odd/${name}`, "task\n"])));
  p.write("new\nline", "mine\n");
  await p.clt("run");
  await expectWaiting(p, "in the way");
  rmSync(p.path("new\nline"));
  await expectToLand(p);
  expect(odd.map(p.read)).toEqual(odd.map(() => "task\n"));
  expect(p.git("status", "--porcelain")).toBe("");
});

test("files named like revisions confuse nothing, when the tip moves under a task", async () => {
  const files = { HEAD: "", main: "", "refs/heads/main": "" };
  const { p } = await during(
    (p) => commitFiles(p, { "theirs.txt": "" }),
    (p) => commitFiles(p, files),
  );
  await expectToLand(p);
  expect(p.read("work.txt")).toBe("task\n");
});

// The file systems of macOS refuse such a name.
test.skipIf(process.platform === "darwin")("an ignored file whose name is not UTF-8 is not overwritten", async () => {
  const { p } = await committing({
    todo: [job('cp -R "$HOME/odd/." .; rm .gitignore')],
    files: { ".gitignore": "caf*\n" },
  });
  const latin = (folder) => Buffer.from(`${p.path(folder)}/café`, "latin1");
  p.write("../odd/plain", "");
  writeFileSync(latin("../odd"), "task\n");
  writeFileSync(latin("."), "mine\n");
  await p.clt("run");
  expect(readFileSync(latin("."), "utf8")).toBe("mine\n");
  rmSync(latin("."));
  await expectToLand(p);
  expect(p.git("status", "--porcelain")).toBe("");
});

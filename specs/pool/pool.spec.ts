import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { command, inTurn, scene } from "../runs/scene.ts";
import { writeFiles } from "../support/index.ts";

const done = "COMPLETED: Done.";
const committing = (options) => scene({ ...options, settings: `git = "commit"\n${options.settings ?? ""}` });
const filesOf = (p, commit = "HEAD") =>
  p.git("show", "--name-only", "--format=", commit, "--", ".", ":!tasks").split("\n").filter(Boolean);
const firstWorktree = async (p) => (await p.json("worktree list"))[0].path;

test("set-up runs once for a warm worktree, again when a manifest changes, and what it makes never lands", async () => {
  const toml =
    'setup = ["echo ran >> \\"$HOME/setups\\"; mkdir -p deps; touch deps/a generated; echo x >> tracked"]\nverify = ["test -e deps/a -a -e generated"]\n';
  const { p } = await committing({
    files: { "clt.toml": toml, ".gitignore": "deps/\n", "package.json": "{}", tracked: "" },
    todo: [
      command("touch one"),
      command("touch two"),
      command("echo '{\"a\":1}' > package.json"),
      command("touch four"),
    ],
  });
  expect((await p.clt("run")).code).toBe(0);
  expect(p.lines("../setups")).toHaveLength(2);
  expect([3, 2, 1, 0].map((back) => filesOf(p, `HEAD~${back}`))).toEqual([
    ["one"],
    ["two"],
    ["package.json"],
    ["four"],
  ]);
});

test("S7: a set-up that fails blocks the task before any agent starts, and two such halt the project", async () => {
  const { p, prompts } = await committing({
    files: { "clt.toml": 'setup = ["echo no network; exit 3"]' },
    todo: ["One", "Two", "Three"],
  });
  expect((await p.clt("run")).stdout).toContain(
    "The set-up command `echo no network; exit 3` exited with 3: no network",
  );
  expect(await p.states()).toEqual({ One: "blocked", Two: "blocked", Three: "ready" });
  expect(prompts()).toEqual([]);
});

test("G5: copied and linked files are there for the task, and neither they nor the person's staged files are committed", async () => {
  const { p } = await committing({
    files: {
      "clt.toml": 'copy = [".env", "tracked"]\nlink = ["node_modules"]\n',
      ".gitignore": "node_modules/\n",
      tracked: "old",
    },
    todo: [command("cat .env node_modules/dep tracked > seen; git add -f .env node_modules")],
  });
  p.write({ ".env": "env ", "node_modules/dep": "dep ", tracked: "mine", staged: "mine" });
  p.git("add", "staged");
  expect((await p.clt("run")).stdout).toContain("will not see your uncommitted changes to staged.");
  expect(filesOf(p)).toEqual(["seen"]);
  expect(p.read("seen")).toBe("env dep old");
  expect(p.git("status", "--porcelain").split("\n")).toEqual(["A  staged", " M tracked", "?? .env"]);
});

test("no file of an earlier task, or of a check, is carried into a later commit", async () => {
  const { p } = await committing({
    files: { ".gitignore": "*.log\n" },
    verify: "touch coverage.txt",
    todo: [
      command("touch half-done old.log; echo hidden >> .gitignore; touch hidden; sleep 0.1; false"),
      command(": > .gitignore; touch new.log"),
    ],
  });
  await p.clt("run");
  expect(filesOf(p)).toEqual([".gitignore", "new.log"]);
});

test("hooks run also from an ignored folder, as husky keeps them", async () => {
  const { p } = await committing({
    files: { ".husky/pre-commit": 'ls > "$HOME/hook-saw"' },
    todo: [command("touch work")],
  });
  p.write({
    ".husky/_/.gitignore": "*",
    ".husky/_/pre-commit": '#!/bin/sh\nexec sh "$(dirname "$(dirname "$0")")/pre-commit"\n',
  });
  p.git("config", "core.hooksPath", ".husky/_");
  await p.clt("run");
  expect(p.lines("../hook-saw")).toContain("work");
});

test("submodules are checked out, and a change inside one is kept and sent to Review", async () => {
  const { w, p, project } = await committing({
    todo: [command("cp lib/file copy"), command("echo more >> lib/file; touch other"), command("cp lib/file again")],
  });
  const library = project({ files: { file: "from the library\n" } });
  p.write("../.gitconfig", `${p.read("../.gitconfig")}[protocol "file"]\nallow = always\n`);
  p.git("submodule", "add", library.root, "lib");
  p.git("commit", "--message", "Add the library");
  await p.clt("run");
  expect([p.read("copy"), p.read("again")]).toEqual(["from the library\n", "from the library\n"]);
  const { state, reason } = await p.json("why doing 1");
  expect(state).toBe("review");
  expect(readFileSync(join(/kept in (.*)\.$/.exec(reason)[1], "lib/file"), "utf8")).toContain("more");
  expect(w.model.requests).toEqual([]);
});

test("D1, G7: an agent's own commits and branch are folded into the one commit, and its board edits dropped", async () => {
  const work =
    "git switch -qc mine; touch a; echo '- Planted' >> tasks/todo.md; git add .; git commit -qm first; touch b";
  const { p } = await committing({ todo: [command(work), command("touch c")] });
  await p.clt("run");
  expect(p.git("log", "--format=%an")).toBe("CLT Agent\nCLT Agent\nSam Spec");
  expect(filesOf(p, "HEAD~")).toEqual(["a", "b"]);
  expect(p.git("log", "--format=%s", "-1", "mine")).toBe("first");
  expect(p.git("show", "HEAD:tasks/todo.md")).toBe("# To Do Tasks");
});

test("D1, D2: `clean` keeps, and says why, whatever is in use, dirty, on no ref, locked or the person's own", async () => {
  const { p, gate } = await committing({});
  for (let count = 0; count < 5; count++) await p.clt("worktree create");
  const paths = (await p.json("worktree list")).map(({ path }) => path);
  const held = gate();
  await p.clt(["add", "--type", "command", held.wait]);
  await p.clt("run --detach");
  await held.reached();
  writeFiles(paths[1], { notes: "mine" });
  p.git("-C", paths[2], "commit", "--allow-empty", "--message", "Nowhere else");
  p.git("worktree", "lock", paths[3]);
  p.git("worktree", "add", "../own");
  expect((await p.json("worktree clean")).map(({ state, reason }) => reason ?? state)).toEqual([
    expect.stringContaining("is using it"),
    "it has uncommitted changes",
    "it has commits that no ref holds",
    expect.stringContaining("Git declined"),
    "removed",
    "it is not part of this project's pool",
  ]);
  expect(paths.map(existsSync)).toEqual([true, true, true, true, false]);
});

test("D1: what a person left in a pool worktree goes on a rescue ref before the worktree is used again", async () => {
  const { p } = await committing({ todo: [command("touch work")] });
  const [{ path }] = await p.json("worktree create");
  writeFiles(path, { committed: "" });
  p.git("-C", path, "add", ".");
  p.git("-C", path, "commit", "--message", "Nowhere else");
  writeFiles(path, { loose: "" });
  await p.clt("run");
  expect(filesOf(p)).toEqual(["work"]);
  expect(p.git("ls-tree", "--name-only", p.git("for-each-ref", "--format=%(refname)", "refs/clt/rescue"))).toBe(
    "committed\nloose\ntasks",
  );
});

test("D3: a task that waits keeps its work on a ref, whatever its ancestry, and lands it after the pool is cleaned", async () => {
  const { p } = await committing({ todo: [command("touch work", "id=www111 review=true")] });
  await p.clt("run");
  expect(await p.json("worktree clean")).toMatchObject([{ state: "removed" }]);
  p.git("gc", "--prune=now", "--quiet");
  expect(filesOf(p, "refs/clt/work/www111/1")).toEqual(["work"]);
  await p.clt("approve www111");
  expect(filesOf(p)).toEqual(["work"]);
});

test("D7: a retry goes on from the partial work, in the same session", async () => {
  const { p, prompts } = await committing({
    todo: ["Work"],
    verify: "! test -e half || test -e whole",
    settings: "repairs = 0",
    script: inTurn(["touch half", done], ["test -e half && touch whole", done]),
  });
  expect((await p.clt("run")).code).toBe(0);
  expect(prompts().map(({ turn }) => turn)).toEqual([0, 1]);
  expect(filesOf(p)).toEqual(["half", "whole"]);
  expect(p.git("log", "-1", "--format=%(trailers:key=CLT-Run,valueonly)")).toMatch(/\/2$/);
});

test("D8, D10: the pool is in the state folder or where it is told, and never inside the repository", async () => {
  const { w, p } = await committing({ todo: [command("touch work")] });
  expect((await p.json("worktree create"))[0].path).toContain(w.state);
  await p.clt(["agent", "set", "worktrees", p.path("pool")]);
  expect((await p.clt("run")).stdout).toContain("would lie inside the repository");
  await p.clt("agent set worktrees ~/pool");
  expect((await p.clt("run")).code).toBe(0);
  expect(await firstWorktree(p)).toContain(join(w.home, "pool"));
});

test("D10: a worktree that loses its link in mid-run is linked again, and no repository above it is touched", async () => {
  const { w, p } = await committing({ todo: [command("touch work; rm .git"), command("touch more")] });
  await w.exec("git", ["init", w.home]);
  await p.clt("run");
  expect([filesOf(p, "HEAD~"), filesOf(p)]).toEqual([["work"], ["more"]]);
  expect(readdirSync(join(w.home, ".git"))).not.toContain("index");
});

test.each([
  ["its folder is deleted", (p, path) => rmSync(path, { recursive: true })],
  ["its registration is deleted", (p) => rmSync(p.path(".git/worktrees"), { recursive: true })],
  ["someone has switched it to a branch", (p, path) => p.git("-C", path, "switch", "--create", "theirs")],
])("G7: a worktree is used again after %s, and no branch but the target moves", async (_, spoil) => {
  const { p } = await committing({ todo: [command("touch one"), command("touch two")] });
  await p.clt("run --once");
  spoil(p, await firstWorktree(p));
  const others = () => p.git("for-each-ref", "refs/heads/theirs");
  const before = others();
  expect((await p.clt("run")).code).toBe(0);
  expect([filesOf(p), others()]).toEqual([["two"], before]);
});

test("G3: eight tasks start at once, each with a worktree and ports of its own, and all land", async () => {
  const meet = (n) =>
    `touch "$HOME/met/${n}"; until [ $(ls "$HOME/met" | wc -l) = 8 ]; do sleep 0.02; done; echo $CLT_PORT_BASE $PWD > f${n}`;
  const numbers = [1, 2, 3, 4, 5, 6, 7, 8];
  const { p } = await committing({
    todo: numbers.map((n) => command(meet(n))),
    settings: "parallel = 8",
    files: { "../met/.keep": "" },
  });
  expect((await p.clt("run")).stdout).toContain("8 tasks done.");
  const seen = numbers.map((n) => p.read(`f${n}`));
  expect(seen.map((line) => parseInt(line)).sort()).toEqual(numbers.map((n) => 19_950 + 50 * n));
  expect(new Set(seen.map((line) => line.slice(6))).size).toBe(8);
  expect(p.git("status", "--porcelain") + p.git("branch")).toBe("* main");
});

test("tasks that share a mutex take turns while others pass them, and `why` says so", async () => {
  const { w, p, gate } = await committing({ settings: "parallel = 3" });
  const held = gate();
  for (const args of [[held.wait, "--mutex", "db"], ["touch second", "--mutex", "db"], ["touch third"]])
    await p.clt(["add", "--type", "command", ...args]);
  const run = p.start("run");
  await w.until(() => p.exists("third") && p.read("tasks/done.md").includes("third"));
  expect((await p.json("why todo 1")).reason).toContain("holds the mutex db");
  held.open();
  expect((await run.exited).stdout).toContain("3 tasks done.");
});

test("a task that runs alone waits for those at work, is not passed, and has none start beside it", async () => {
  const { p, gate } = await committing({ settings: "parallel = 3" });
  const [first, second] = [gate("first"), gate("second")];
  const add = (...args) => p.clt(["add", "--type", "command", ...args]);
  await add(first.wait);
  await add(second.wait, "--alone");
  await add("touch third");
  const run = p.start("run");
  await first.reached();
  expect((await p.json("why todo 1")).reason).toContain("It runs alone, and");
  first.open();
  await second.reached();
  expect(await p.json("why todo 1")).toMatchObject({
    title: "touch third",
    reason: expect.stringContaining("is at work, and runs alone"),
  });
  second.open();
  expect((await run.exited).stdout).toContain("3 tasks done.");
});

test("two live runs that change the same file are pointed out", async () => {
  const { p, gate } = await committing({ settings: "parallel = 2" });
  const held = gate();
  for (const word of ["a", "b"]) await p.clt(["add", "--type", "command", `echo ${word} > same; ${held.wait}`]);
  const run = p.start("run");
  await run.printed("are both changing same.");
  expect((await p.json("why")).warnings).toHaveLength(1);
  expect((await p.json("diff doing 1")).files).toEqual(["same"]);
  held.open();
  await run.exited;
  // A command cannot resolve a conflict, so it runs again, on the new tip, when a person says so.
  expect((await p.json("why doing 1")).reason).toContain("conflict");
  expect((await p.clt("resume doing 1 --follow")).code).toBe(0);
  expect(p.git("rev-list", "--count", "HEAD")).toBe("3");
});

test("the checks do not see an ignored file that the task made, which is kept, but they do see its dependencies", async () => {
  const { p } = await committing({
    files: { ".gitignore": "*.local\nnode_modules/\n" },
    verify: "! test -e uses || { test -e node_modules/dep && test -e $(cat uses); }",
    todo: [
      command("mkdir node_modules; touch node_modules/dep; echo uses > uses"),
      command("touch a.local; echo a.local > uses", "id=bbb222"),
    ],
  });
  await p.clt("run");
  expect([p.read("uses"), (await p.json("why bbb222")).state]).toEqual(["uses\n", "review"]);
  expect(readdirSync(join((await p.json("receipt bbb222")).folder, "ignored"))).toEqual(["a.local"]);
});

test.skipIf(process.platform === "darwin")(
  "an ignored folder is kept with its pipes and names that are not UTF-8",
  async () => {
    const { p } = await committing({
      verify: "! test -e tmp",
      files: {
        ".gitignore": "tmp\n",
        "odd.sh": Buffer.from("mkdir tmp; mkfifo tmp/pipe; touch tmp/caf\xe9 work", "latin1"),
      },
      todo: [command("sh odd.sh", "id=aaa111")],
    });
    expect(await p.json("run")).toMatchObject({ tasks: [{ state: "done" }] });
    const { folder } = await p.json("receipt aaa111");
    expect(readdirSync(join(folder, "ignored/tmp"), "latin1").sort()).toEqual(["café", "pipe"]);
  },
);

test.each([
  ["changes a copied file", "echo NEW=1 >> .env.dev", ".env.dev"],
  ["adds to a copied folder", "touch config/private/new", "config"],
  ["duplicates a copied file", "cp .env.dev sample", "sample"],
])("a task that %s waits in Review, with that change kept out of its commit", async (_, change, name) => {
  const { p } = await committing({
    files: { "clt.toml": 'copy = [".env*", "config", "typo"]', "config/app": "" },
    todo: [command(`test -e config/private/key && ${change}; touch work`)],
  });
  p.write({ ".env.dev": "KEY=1\n", "config/private/key": "" });
  expect((await p.clt("run")).stdout).toContain("no untracked file matches typo");
  expect(await p.json("why doing 1")).toMatchObject({
    state: "review",
    reason: expect.stringContaining(`under ${name} are left out`),
  });
  expect((await p.json("diff doing 1")).files).toEqual(["work"]);
});

test("set-up never reaches the person's folder through a link", async () => {
  const { p } = await committing({
    files: { "clt.toml": 'link = ["deps"]\nsetup = ["rm -rf deps/*"]' },
    todo: [command("cp deps/mine seen")],
  });
  p.write("deps/mine", "kept");
  await p.clt("run");
  expect([p.read("deps/mine"), p.read("seen")]).toEqual(["kept", "kept"]);
});

test("a gate and a command land under a hook that wants a conventional subject", async () => {
  const { p } = await committing({ todo: [command("touch Work"), "Sign off. <!-- clt type=gate -->"] });
  p.write(
    ".git/hooks/commit-msg",
    `#!/bin/sh\nhead -n 1 "$1" | grep -q '^chore: [a-z ]*$' || { echo type may not be empty; exit 1; }\n`,
  );
  await p.clt("run");
  await p.clt("approve doing 1");
  expect(p.git("log", "--format=%s")).toBe("chore: sign off\nchore: touch work\nStart");
});

test("a set-up command that was put right is the one that `clt resume` runs", async () => {
  const { p } = await committing({ files: { "clt.toml": 'setup = ["exit 3"]\n' }, todo: [command("touch made")] });
  await p.clt("run");
  p.write({ "clt.toml": p.read("clt.toml").replace("exit 3", "true") });
  const { failed, waiting } = await p.json("report");
  await p.clt(`resume ${[...failed, ...waiting][0].id}`);
  await p.clt("wait");
  expect(filesOf(p)).toEqual(["made"]);
});

test("a change to a file that set-up made is kept and named, and reaches no later task", async () => {
  const { p } = await committing({
    files: { "clt.toml": 'setup = ["test -f conf || echo plain > conf"]\n' },
    todo: [command("sleep 0.05; echo edited > conf; touch first"), command("cat conf > seen")],
  });
  expect((await p.clt("run")).stdout).toContain("Its changes under conf are left out");
  expect(p.read("seen")).toBe("plain\n");
});

test("set-up runs again when a manifest in a subfolder changes", async () => {
  const { p } = await committing({
    files: { "clt.toml": 'setup = ["cp web/go.mod installed"]\n', ".gitignore": "installed\n", "web/go.mod": "old" },
    todo: [command("printf new > web/go.mod"), command("cp installed seen")],
  });
  await p.clt("run");
  expect(p.read("seen")).toBe("new");
});

test("the mode of a `clt run` that could start nothing does not outlive it", async () => {
  const { p } = await committing({ todo: [command("touch one"), command("touch two")] });
  expect((await p.clt("run --git push")).stdout).toContain("upstream");
  await p.clt("run");
  expect(p.git("ls-files", "one", "two").split("\n")).toEqual(["one", "two"]);
});

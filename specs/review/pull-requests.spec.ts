import { join } from "node:path";
import { expect, test } from "vitest";
import { shellAgent } from "../lanes/scene.ts";
import { command, scene } from "../runs/scene.ts";
import { writeFiles } from "../support/index.ts";

async function proposing(todo) {
  const made = await scene({ todo, settings: shellAgent("echo more >> work.txt") });
  const { w, p } = made;
  p.git("init", "--bare", "../remote");
  p.git("remote", "add", "origin", "../remote");
  p.git("push", "--set-upstream", "origin", "main");
  await p.clt("agent git-commit pr");
  const install = (script = `exec node "${join(import.meta.dirname, "gh.cjs")}" "$@"`) =>
    writeFiles(w.bin, { gh: `#!/bin/sh\n${script}\n` });
  install();
  const pulls = () => JSON.parse(p.read("../pulls.json"));
  const settle = (fields) =>
    p.write(
      "../pulls.json",
      JSON.stringify(pulls().map((pull) => (pull.state === "OPEN" ? { ...pull, ...fields } : pull))),
    );
  return { ...made, install, pulls, settle, remote: (...args) => p.git("-C", "../remote", ...args) };
}

test("D3: work waits on its own branch until its pull request is squash-merged, and only then do its dependents start", async () => {
  const { w, p, pulls, settle, remote } = await proposing([
    command("touch one", "id=aaa111"),
    command("cp one two", "after=aaa111"),
  ]);
  const start = remote("rev-parse", "main");
  await p.clt("run");
  expect(pulls()).toMatchObject([{ base: "main", title: "touch one", repo: join(w.home, "remote") }]);
  const [{ head, url }] = pulls();
  expect([remote("rev-parse", "main"), remote("diff", "--name-only", "main", head)]).toEqual([start, "one"]);
  expect(await p.json("approve aaa111")).toMatchObject({
    failed: true,
    tasks: [{ state: "review", reason: `It waits for ${url} to be merged.` }],
  });

  const oid = remote("commit-tree", "-p", "main", "-m", "Squashed", `${head}^{tree}`);
  remote("update-ref", "refs/heads/main", oid);
  settle({ state: "MERGED", mergeCommit: { oid } });
  await p.clt("run");
  expect(await p.json("receipt aaa111")).toMatchObject({ outcome: "done", commit: oid, pullRequest: url });
  expect(remote("diff", "--name-only", "main", pulls()[1].head)).toBe("two");
});

test("a daemon killed just after opening a pull request opens no second one", async () => {
  const { w, p, pulls } = await proposing([command("touch one")]);
  await p.clt("run", { env: { KILL_AFTER_CREATE: join(w.state, "daemon.pid") } });
  expect([pulls().length, (await p.json("why doing 1")).state]).toEqual([1, "review"]);
});

test("a rejection replaces the pull request, and one that is closed blocks its task", async () => {
  const { p, pulls, settle } = await proposing(["Work"]);
  await p.clt("run");
  await p.clt("reject doing 1 More --follow");
  expect(pulls().map(({ state }) => state)).toEqual(["CLOSED", "OPEN"]);
  settle({ state: "CLOSED" });
  await p.clt("run");
  expect(await p.json("why doing 1")).toMatchObject({
    state: "blocked",
    reason: expect.stringContaining("closed without being merged"),
  });
});

test("while gh fails the task waits with its cause, and only that step is tried again", async () => {
  const { p, install, pulls, remote } = await proposing([command('touch one; echo ran >> "$HOME/runs"')]);
  install("echo 'To get started, run gh auth login' >&2; exit 4");
  expect(await p.clt("run")).toMatchObject({ code: 1, stdout: expect.stringContaining("gh auth login") });
  install();
  await p.clt("run");
  expect([pulls().length, p.lines("../runs").length, remote("branch", "--list", "clt/*").split("\n").length]).toEqual([
    1, 1, 1,
  ]);
});

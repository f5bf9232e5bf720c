import { expect, test } from "vitest";
import { taskIn } from "../runs/scene.ts";
import { committing, done, landed, pathsIn } from "./repositories.ts";

const parts = ["a", "b", "c", "d"];
const verify = 'for part in *.part; do test "$(cat "$part")" = whole || exit 1; done';
const mine = ["edited.txt", "staged.txt", "untracked.txt", "committed.txt"];

test("G1: twenty sandboxed agents in five repositories land twenty commits, beside a person at work", async () => {
  // No agent goes on until all twenty are at work, which proves that four run at once in each repository.
  let release;
  const allAtWork = new Promise((resolve) => (release = resolve));
  const script = async ({ prompt, results }) => {
    await allAtWork;
    const part = taskIn(prompt).at(-1);
    return results.length === 0 ? { run: `echo whole > ${part}.part; git add -A; echo add=$?` } : { say: done };
  };
  const files = { "start.part": "whole\n", "edited.txt": "old\n", "staged.txt": "old\n" };
  // The person's new cards depend on this one, so that they stay in Todo.
  const backlog = ["Some day <!-- clt id=zzz999 -->"];
  const shape = { backlog, todo: parts.map((part) => `Write part ${part}`), verify, files };
  const { w, p, project, prompts } = await committing({ ...shape, script, settings: "parallel = 4\njobs = 20" });
  const projects = [p, ...parts.map(() => project(shape))];
  const runs = projects.map((one) => one.start("run"));
  await w.until(() => prompts().length === 20, { timeoutMs: 120_000 });
  release();

  // As with any two users of one repository, a command that meets the other's lock is tried again.
  const git = (one, ...args) => w.until(async () => (await w.exec("git", args, { cwd: one.root })).code === 0);
  const work = async (one, round) => {
    one.write({ "staged.txt": `staged ${round}\n`, "committed.txt": `${round}\n` });
    await git(one, "add", "staged.txt", "committed.txt");
    one.write({ "staged.txt": `unstaged ${round}\n`, "edited.txt": `${round}\r\n`, "untracked.txt": `${round}` });
    await git(one, "commit", "--message", `Round ${round}`, "--", "committed.txt");
    expect((await one.clt(["add", `Idea ${round}`, "--after", "zzz999"])).stderr).toBe("");
    return [one.git("ls-files", "--stage", "--", ...mine), ...mine.map(one.read)];
  };
  const left = await Promise.all(
    projects.map(async (one) => {
      await work(one, 0);
      await w.until(async () => (await w.exec("git", ["log", "--author=CLT"], { cwd: one.root })).stdout, {
        timeoutMs: 120_000,
      });
      await work(one, 1);
      return work(one, 2);
    }),
  );
  for (const run of runs) expect(await run.exited).toMatchObject({ code: 0 });

  const sessions = [];
  for (const [at, one] of projects.entries()) {
    expect([one.git("ls-files", "--stage", "--", ...mine), ...mine.map(one.read)]).toEqual(left[at]);
    expect(one.git("status", "--porcelain").split("\n")).toEqual([
      " M edited.txt",
      "MM staged.txt",
      " M tasks/todo.md",
      "?? untracked.txt",
    ]);
    expect(one.read("tasks/todo.md").match(/Idea/g)).toHaveLength(3);
    const commits = landed(one);
    expect(commits.map((commit) => pathsIn(one, commit).join()).sort()).toEqual(
      parts.map((part) => `${part}.part,tasks/done.md,tasks/todo.md`),
    );
    const alone = w.project();
    alone.git("clone", one.root, ".");
    for (const commit of commits) {
      const [committer, ...trailers] = one
        .git("log", "-1", "--format=%cn%n%(trailers:key=CLT-Task,valueonly)", commit)
        .split("\n");
      expect(committer).toBe("CLT Agent");
      sessions.push(...trailers);
      alone.git("checkout", "--detach", commit);
      expect((await w.exec("sh", ["-c", verify], { cwd: alone.root })).code).toBe(0);
    }
  }
  expect(sessions.sort()).toEqual(
    prompts()
      .map(({ thread }) => `codex:${thread}`)
      .sort(),
  );
  const staging = w.model.requests.flatMap(({ results }) => results);
  expect(staging.filter((output) => output.includes("add=128"))).toHaveLength(20);
}, 240_000);

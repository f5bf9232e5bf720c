/** What a person does to a repository with a tracked board while a task runs, and how they may have set Git up. */
import { expect, test } from "vitest";
import { boardFiles } from "../runs/scene.ts";
import { until } from "../support/index.ts";
import {
  commitFiles,
  committing,
  expectToLand,
  expectWaiting,
  heldJob,
  landed,
  pathsIn,
  whileRunning,
} from "./repositories.ts";

async function during(meanwhile, afterwards = () => {}) {
  const { p, gate } = await committing({ todo: [], files: { "mine.txt": "old\n" } });
  commitFiles(p, { ...boardFiles({ todo: [heldJob(gate)] }), "last.txt": "" });
  await whileRunning({ p, gate }, () => meanwhile(p));
  await afterwards(p);
  await expectToLand(p);
  return p;
}

test("a commit of the card in Doing is built on", async () => {
  const p = await during((p) => p.git("commit", "--all", "--message", "Everything"));
  expect(pathsIn(p, "main")).toEqual(["tasks/doing.md", "tasks/done.md", "work.txt"]);
  expect(p.git("status", "--porcelain")).toBe("");
});

test("a card staged in Doing ends in Done alone", async () => {
  const p = await during((p) => p.git("add", "--all"));
  expect(p.git("status", "--porcelain")).toBe("");
});

test("what an amended base has dropped does not come back", async () => {
  const p = await during((p) => {
    p.git("rm", "last.txt");
    p.git("commit", "--amend", "--message", "Amended");
  });
  expect(p.git("log", "--format=%s", "main~")).toBe("Amended\nStart");
  expect(p.exists("last.txt")).toBe(false);
  expect(p.git("status", "--porcelain")).toBe("");
});

test("a branch that has moved to another worktree of the person's leaves that one clean", async () => {
  const p = await during((p) => {
    p.git("switch", "--create", "side");
    p.git("worktree", "add", "../second", "main");
  });
  expect(p.read("../second/work.txt")).toBe("task\n");
  expect(p.git("-C", "../second", "status", "--porcelain")).toBe("");
  expect(landed(p, "side")).toEqual([]);
});

test("an intent to add survives beside a staged board", async () => {
  const p = await during((p) => {
    p.write("later.txt", "mine\n");
    p.git("add", "--intent-to-add", "later.txt");
    p.git("add", "tasks");
  });
  expect(p.git("status", "--porcelain")).toBe(" A later.txt");
});

test("conflicts that a stash left in the index are waited for", async () => {
  const p = await during(
    (p) => {
      p.write("mine.txt", "stashed\n");
      p.git("stash", "push", "mine.txt");
      commitFiles(p, { "mine.txt": "committed\n" });
      expect(() => p.git("stash", "pop")).toThrow();
    },
    async (p) => {
      await expectWaiting(p, "resolve");
      await until(() => p.git("add", "mine.txt") === "");
    },
  );
  expect(p.git("status", "--porcelain")).toBe("M  mine.txt");
});

test.each([
  "core.splitIndex=true",
  "core.autocrlf=true core.safecrlf=true",
  "feature.manyFiles=true",
  "color.ui=always status.showUntrackedFiles=no diff.noprefix=true commit.verbose=true",
  "merge.conflictStyle=diff3 merge.ff=only rerere.enabled=true submodule.recurse=true",
])("a task lands with %s", async (settings) => {
  const p = await during((p) => {
    commitFiles(p, { "theirs.txt": "" });
    for (const setting of settings.split(" ")) p.git("config", ...setting.split("="));
    p.git("update-index", "--force-write-index");
  });
  expect(p.git("show", "main:work.txt")).toBe("task");
  expect(p.git("-c", "core.safecrlf=false", "status", "--porcelain", "--untracked-files=all")).toBe("");
});

test("in a sparse checkout, files outside the cone stay in the commit and off the disk", async () => {
  const { p } = await committing({ files: { "far/file": "far\n" } });
  p.git("sparse-checkout", "set", "tasks");
  await expectToLand(p);
  expect(pathsIn(p, "main")).toEqual(["tasks/done.md", "tasks/todo.md", "work.txt"]);
  expect(p.exists("far")).toBe(false);
  expect(p.git("status", "--porcelain")).toBe("");
});

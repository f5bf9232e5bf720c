/** The refs under refs/clt, on which nothing is lost: the person's files before an agent starts, and a task's work. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Span } from "../../machines/rules/delivery.ts";
import { removePath } from "../../runtime/files.ts";
import { git, gitLine } from "./git.ts";
import { addAll, copyIndex, indexPath, underGit } from "./indexes.ts";
import { dirtySubmodules } from "./status.ts";
import { indexOf } from "./snapshots.ts";
import { commitSpan, commitTree } from "./trees.ts";

/** Git does not look at a file that it has been told to assume unchanged, or to skip. */
async function lookAtAll(cwd: string, index: string): Promise<void> {
  const entries = (await git(cwd, ["ls-files", "-v", "-z"], { index })).stdout.split("\0");
  const hidden = entries.flatMap((entry) =>
    /^[a-zS] /.test(entry) && existsSync(join(cwd, entry.slice(2))) ? `${entry.slice(2)}\0` : [],
  );
  if (hidden.length === 0) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    await git(cwd, ["update-index", "-z", flag, "--stdin"], { index, stdin: hidden.join("") });
}

async function rescueIn(root: string, cwd: string, source: string, name: string): Promise<void> {
  const head = await gitLine(cwd, ["rev-parse", "--quiet", "--verify", "HEAD"], { accept: [1] });
  const parents = head ? [head] : [];
  const [staged = "", whole = ""] = ["staged", "whole"].map((purpose) => copyIndex(source, indexPath(root, purpose)));
  await lookAtAll(cwd, whole);
  await addAll(cwd, whole, ["--", "."]);
  const [stagedTree, wholeTree] = await Promise.all([
    // An index with conflicts has no tree.
    gitLine(cwd, ["write-tree"], { index: staged, accept: [128] }),
    gitLine(cwd, ["write-tree"], { index: whole }),
  ]);
  if (stagedTree) parents.push(await commitTree(cwd, stagedTree, `The index before ${name}`, parents));
  const commit = await commitTree(cwd, wholeTree, `The checkout before ${name}`, parents);
  await git(cwd, ["update-ref", "--create-reflog", `refs/clt/rescue/${name}`, commit]);
  for (const path of [staged, whole]) removePath(path);

  for (const inner of (await dirtySubmodules(cwd)).map((path) => join(cwd, path))) {
    await rescueIn(root, inner, resolve(inner, await gitLine(inner, ["rev-parse", "--git-path", "index"])), name);
  }
}

/**
 * Pins the checkout as it stands, board included, in the shape of a stash: the commit holds the files, and its last
 * parent the index. A submodule with changes gets a ref of its own.
 */
export async function rescue(root: string, name: string): Promise<void> {
  const index = await indexOf(root);
  if (index) await rescueIn(root, root, index, name);
}

export async function keepCommit(root: string, name: string, commit: string): Promise<void> {
  await git(root, ["update-ref", `refs/clt/work/${name}`, commit]);
}

/** Pins a task's work as one commit on top of what it found. */
export const keepWork = async (root: string, name: string, span: Span): Promise<void> =>
  keepCommit(root, name, await commitSpan(root, name, span));

/** Deletes the refs of `tasks` that were made before `time`. Any other may be the only copy of someone's work. */
export async function dropRefs(root: string, time: number, tasks: readonly string[]): Promise<void> {
  if (!underGit(root)) return;
  const listed = await gitLine(root, [
    "for-each-ref",
    "--format=%(committerdate:unix) %(refname)",
    "refs/clt/rescue",
    "refs/clt/work",
  ]);
  for (const [seconds, ref] of listed.split("\n").map((line) => line.split(" "))) {
    if (ref && Number(seconds) * 1_000 < time && tasks.includes(ref.split("/")[3] ?? ""))
      await git(root, ["update-ref", "-d", ref]);
  }
}

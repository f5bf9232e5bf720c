/** Records a checkout as Git objects, through private indexes: no file, index entry or branch of the person's changes. */
import { constants, copyFileSync, existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Span } from "../../machines/rules/delivery.ts";
import { Failure } from "../../runtime/errors.ts";
import { listFolder, makePrivateFolder, removePath } from "../../runtime/files.ts";
import { inTurn } from "../../runtime/turns.ts";
import { projectPath } from "../state/paths.ts";
import { git, gitLine } from "./git.ts";
import { statusOf } from "./repository.ts";
import { commitSpan, commitTree } from "./trees.ts";

/** A project may keep other things under tasks/ too. */
const board = ["todo", "doing", "done", "backlog", "archive", "archived", ".clt"].flatMap((name) => [
  `tasks/${name}/`,
  `tasks/${name}.md*`,
]);
const work = ["--", ".", ...board.map((path) => `:(exclude)${path}`)];

interface Tracker {
  /** The person's index, and its state when ours was copied from it. */
  source: string;
  stamp: string;
  index: string;
  tree: string | null;
}

const trackers = new Map<string, Tracker>();

const underGit = (folder: string): boolean =>
  existsSync(join(folder, ".git")) || (dirname(folder) !== folder && underGit(dirname(folder)));

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return `${stat?.ino} ${stat?.ctimeMs}`;
}

/** The copy keeps the time: Git trusts an entry only if its file is older than the index. */
export function copyIndex(from: string, to: string): string {
  makePrivateFolder(dirname(to));
  removePath(to);
  const stat = statSync(from, { throwIfNoEntry: false });
  if (!stat) return to;
  copyFileSync(from, to);
  utimesSync(to, stat.atime, Math.floor(stat.mtimeMs / 1_000));
  return to;
}

/** Named by pid, because a Git that a killed daemon left behind may still hold the lock on the last one. */
const indexPath = (root: string, purpose: string) => projectPath(root, "indexes", `${process.pid}-${purpose}`);

async function trackerFor(root: string): Promise<Tracker | null> {
  const known = trackers.get(root);
  if (known && known.stamp === stampOf(known.source) && existsSync(known.index)) return known;
  trackers.delete(root);
  if (!underGit(root)) return null;
  const found = await git(root, ["rev-parse", "--git-path", "index"], { accept: [128] });
  if (found.code !== 0 && found.stderr.includes("not a git repository")) return null;
  const source = resolve(
    root,
    found.code === 0 ? found.stdout.trimEnd() : await gitLine(root, ["rev-parse", "--git-path", "index"]),
  );
  // A project in an ignored folder of some larger repository is in none, as far as its changes go.
  if (!existsSync(join(root, ".git")) && (await git(root, ["check-ignore", "-q", "."], { accept: [1] })).code === 0)
    return null;
  const tracker = { source, stamp: stampOf(source), index: copyIndex(source, indexPath(root, "work")), tree: null };
  await git(root, ["rm", "-rqf", "--cached", "--sparse", "--ignore-unmatch", "--", ...board], tracker);
  trackers.set(root, tracker);
  return tracker;
}

/** A file that cannot be read, or a nested repository with no commit, is left out rather than stopping all work. */
const addAll = (root: string, index: string, paths: readonly string[]) =>
  git(root, ["add", "--all", "--verbose", "--ignore-errors", ...paths], {
    index,
    accept: [1],
    config: { "core.safecrlf": "false" },
  });

/** The tree of all that Git does not ignore, the board aside. Null outside a repository. */
export const snapshot = (root: string): Promise<string | null> => inTurn(`${root} snapshot`, () => takeSnapshot(root));

async function takeSnapshot(root: string): Promise<string | null> {
  const tracker = await trackerFor(root);
  if (!tracker) return null;
  const earlier = tracker.tree;
  tracker.tree = null;
  const { stdout } = await addAll(root, tracker.index, work);
  tracker.tree = earlier !== null && stdout === "" ? earlier : await gitLine(root, ["write-tree"], tracker);
  return tracker.tree;
}

/** With `others`, also those that other processes left. */
export function dropIndexes(root: string, { others = false } = {}): void {
  trackers.delete(root);
  for (const name of listFolder(projectPath(root, "indexes"))) {
    if (others || name.startsWith(`${process.pid}-`)) removePath(projectPath(root, "indexes", name));
  }
}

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

  const { dirty } = existsSync(join(cwd, ".gitmodules"))
    ? await statusOf(cwd, ["--ignore-submodules=none"])
    : { dirty: [] };
  for (const inner of dirty.flatMap(({ path, isSubmodule }) =>
    isSubmodule && existsSync(join(cwd, path, ".git")) ? join(cwd, path) : [],
  )) {
    await rescueIn(root, inner, resolve(inner, await gitLine(inner, ["rev-parse", "--git-path", "index"])), name);
  }
}

/**
 * Pins the checkout as it stands, board included, in the shape of a stash: the commit holds the files, and its last
 * parent the index. A submodule with changes gets a ref of its own. Call it after `snapshot`.
 */
export async function rescue(root: string, name: string): Promise<void> {
  const tracker = trackers.get(root);
  if (tracker) await rescueIn(root, root, tracker.source, name);
}

export async function keepCommit(root: string, name: string, commit: string): Promise<void> {
  await git(root, ["update-ref", `refs/clt/work/${name}`, commit]);
}

/** Pins a task's work as one commit on top of what it found. */
export const keepWork = async (root: string, name: string, span: Span): Promise<void> =>
  keepCommit(root, name, await commitSpan(root, name, span));

/** Deletes our refs that were made before `time`, except those of the tasks in `keep`. */
export async function dropRefs(root: string, time: number, keep: readonly string[]): Promise<void> {
  if (!underGit(root)) return;
  const listed = await gitLine(root, [
    "for-each-ref",
    "--format=%(committerdate:unix) %(refname)",
    "refs/clt/rescue",
    "refs/clt/work",
  ]);
  for (const [seconds, ref] of listed.split("\n").map((line) => line.split(" "))) {
    if (ref && Number(seconds) * 1_000 < time && !keep.includes(ref.split("/")[3] ?? ""))
      await git(root, ["update-ref", "-d", ref]);
  }
}

const diffTree = (root: string, { from, to }: Span, ...options: string[]) =>
  git(root, ["diff-tree", "-r", "--relative", ...options, from, to, ...work]);

const withChanges = (spans: readonly Span[]) => spans.filter(({ from, to }) => from !== to);

export async function changedFiles(root: string, spans: readonly Span[]): Promise<string[]> {
  const lists = await Promise.all(withChanges(spans).map((span) => diffTree(root, span, "--name-only", "-z")));
  return [...new Set(lists.flatMap(({ stdout }) => stdout.split("\0").filter(Boolean)))];
}

export async function patchOf(root: string, spans: readonly Span[], format: "--patch" | "--stat"): Promise<string> {
  const patches = await Promise.all(withChanges(spans).map((span) => diffTree(root, span, "-M", format)));
  return patches.map(({ stdout }) => stdout).join("");
}

/**
 * Makes a repository of its own at `target` that holds `tree`, and returns the project's folder in it. Checks often
 * need ignored files, such as .env, so those beside the project's own are copied; with `whole`, ignored folders too.
 */
export async function checkOutCopy(root: string, tree: string, target: string, whole: boolean): Promise<string> {
  const [top = root, prefix = ""] = (await gitLine(root, ["rev-parse", "--show-toplevel", "--show-prefix"])).split(
    "\n",
  );
  const commit = await commitTree(root, tree, "The project before the task");
  removePath(target);
  makePrivateFolder(dirname(target));
  await git(root, ["clone", "--quiet", "--shared", "--no-checkout", "--", top, target]);
  await git(target, ["checkout", "--quiet", "--detach", commit]);
  const ignored = await gitLine(root, [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
    ...work,
  ]);
  for (const path of ignored.split("\0").filter((one) => one && (whole || !one.endsWith("/")))) {
    const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
    // One that cannot be copied, such as a socket, is one that a fresh copy lacks.
    await cp(join(root, path), join(target, prefix, path), options).catch(() => {});
  }
  return join(target, prefix);
}

/** Takes the changes back out of the working files: all of them, or with a Failure none. The index is not touched. */
export async function takeBack(root: string, spans: readonly Span[]): Promise<void> {
  const reversed = withChanges(spans)
    .toReversed()
    .map(({ from, to }) => ({ from: to, to: from }));
  const file = indexPath(root, "reversal");
  const [top = root] = (await gitLine(root, ["rev-parse", "--show-toplevel"])).split("\n");
  makePrivateFolder(dirname(file));
  // Through files, because a patch need not be UTF-8.
  const parts = reversed.map((_, at) => `${file}-${at}`);
  try {
    for (const [at, { from, to }] of reversed.entries()) {
      await git(root, ["diff-tree", "-r", "--patch", "--binary", `--output=${parts[at]}`, from, to, ...work]);
    }
    writeFileSync(file, Buffer.concat(parts.map((part) => readFileSync(part))));
    const { code, stderr } = await git(top, ["apply", "--allow-empty", "--whitespace=nowarn", file], { accept: [1] });
    if (code !== 0)
      throw new Failure(
        "conflict",
        `Its changes have been changed again since, so nothing was taken back. ${stderr.trim().split("\n").at(-1)}`,
        "Undo them by hand; `clt diff` shows them.",
      );
  } finally {
    for (const path of [file, ...parts]) removePath(path);
  }
}

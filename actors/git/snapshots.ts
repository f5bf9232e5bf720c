/** Records a checkout as Git objects, through private indexes: no file, index entry or branch of the person's changes. */
import { copyFileSync, existsSync, statSync, utimesSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Span } from "../../machines/rules/work.ts";
import { listFolder, makePrivateFolder, removePath } from "../../runtime/files.ts";
import { projectPath } from "../state/paths.ts";
import { git, gitLine } from "./git.ts";

const work = ["--", ".", ":(exclude)tasks"];

interface Tracker {
  /** The person's index, and its state when ours was copied from it. */
  source: string;
  stamp: string;
  index: string;
  tree: string | null;
}

const trackers = new Map<string, Tracker>();

const snapshots = new Map<string, Promise<unknown>>();

const underGit = (folder: string): boolean =>
  existsSync(join(folder, ".git")) || (dirname(folder) !== folder && underGit(dirname(folder)));

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return `${stat?.ino} ${stat?.ctimeMs}`;
}

/** The copy keeps the time: Git trusts an entry only if its file is older than the index. */
function copyIndex(from: string, to: string): string {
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
  await git(root, ["rm", "-rqf", "--cached", "--sparse", "--ignore-unmatch", "--", "tasks"], tracker);
  trackers.set(root, tracker);
  return tracker;
}

/** A file that cannot be read, or a nested repository with no commit, is left out rather than stopping all work. */
const addAll = (root: string, index: string, paths: readonly string[]) =>
  git(root, ["add", "--all", "--verbose", "--ignore-errors", ...paths], { index, accept: [1] });

/** The tree of all that Git does not ignore, the board aside. Null outside a repository. */
export function snapshot(root: string): Promise<string | null> {
  // One at a time, since they share an index.
  const next = (snapshots.get(root) ?? Promise.resolve()).then(() => takeSnapshot(root));
  snapshots.set(
    root,
    next.catch(() => null),
  );
  return next;
}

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

const commitTree = (root: string, tree: string, message: string, parents: readonly string[] = []) =>
  gitLine(root, ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree]);

/**
 * Pins the checkout as it stands, board included, in the shape of a stash: the commit holds the files, and its last
 * parent the index. Call it right after `snapshot`.
 */
export async function rescue(root: string, name: string): Promise<void> {
  const tracker = trackers.get(root);
  if (!tracker) return;
  const ref = `refs/clt/rescue/${name}`;
  const head = await gitLine(root, ["rev-parse", "--quiet", "--verify", "HEAD"], { accept: [1] });
  const parents = head ? [head] : [];
  const staged = copyIndex(tracker.source, indexPath(root, "staged"));
  const whole = copyIndex(tracker.index, indexPath(root, "whole"));
  await addAll(root, whole, ["--", "."]);
  const [stagedTree, wholeTree] = await Promise.all([
    // An index with conflicts has no tree.
    gitLine(root, ["write-tree"], { index: staged, accept: [128] }),
    gitLine(root, ["write-tree"], { index: whole }),
  ]);
  if (stagedTree) parents.push(await commitTree(root, stagedTree, `The index before ${name}`, parents));
  await git(root, [
    "update-ref",
    "--create-reflog",
    ref,
    await commitTree(root, wholeTree, `The checkout before ${name}`, parents),
  ]);
  for (const path of [staged, whole]) removePath(path);
}

/** Pins a stretch of a task's work as one commit on top of what it found. */
export async function keepWork(root: string, name: string, { from, to }: Span): Promise<void> {
  const before = await commitTree(root, from, `Before ${name}`);
  await git(root, ["update-ref", `refs/clt/work/${name}`, await commitTree(root, to, `The work of ${name}`, [before])]);
}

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

/** Makes a repository of its own at `target` that holds `tree`, and returns the project's folder in it. */
export async function checkOutCopy(root: string, tree: string, target: string): Promise<string> {
  const [top = root, prefix = ""] = (await gitLine(root, ["rev-parse", "--show-toplevel", "--show-prefix"])).split(
    "\n",
  );
  const commit = await commitTree(root, tree, "The project before the task");
  removePath(target);
  makePrivateFolder(dirname(target));
  await git(root, ["clone", "--quiet", "--shared", "--no-checkout", "--", top, target]);
  await git(target, ["checkout", "--quiet", "--detach", commit]);
  return join(target, prefix);
}

/** A checkout as a Git tree, taken again and again at little cost. */
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { listFolder, removePath } from "../../runtime/files.ts";
import { inTurn } from "../../runtime/turns.ts";
import { projectPath } from "../state/paths.ts";
import { git, gitLine } from "./git.ts";
import { addAll, board, copyIndex, indexPath, underGit, work } from "./indexes.ts";

const momentMs = 30;

interface Tracker {
  /** The person's index, and its state when ours was copied from it. */
  source: string;
  stamp: string;
  index: string;
  tree: string | null;
  /** When that was taken, if nothing has been started in the checkout since. */
  takenAt: number;
}

const trackers = new Map<string, Tracker>();

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return `${stat?.ino} ${stat?.ctimeMs}`;
}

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
  const tracker = {
    source,
    stamp: stampOf(source),
    index: copyIndex(source, indexPath(root, "work")),
    tree: null,
    takenAt: 0,
  };
  await git(root, ["rm", "-rqf", "--cached", "--sparse", "--ignore-unmatch", "--", ...board], tracker);
  trackers.set(root, tracker);
  return tracker;
}

/** The tree of all that Git does not ignore, the board aside. Null outside a repository. */
export const snapshot = (root: string): Promise<string | null> => inTurn(`${root} snapshot`, () => takeSnapshot(root));

async function takeSnapshot(root: string): Promise<string | null> {
  const tracker = await trackerFor(root);
  if (!tracker) return null;
  const earlier = tracker.tree;
  tracker.tree = null;
  const { stdout } = await addAll(root, tracker.index, work);
  tracker.tree = earlier !== null && stdout === "" ? earlier : await gitLine(root, ["write-tree"], tracker);
  tracker.takenAt = Date.now();
  return tracker.tree;
}

/**
 * The snapshot with which a task begins, taken while `meanwhile` runs. One that ended the last task a moment ago
 * serves as well, unless `exact`: an edit within that moment is like one made just after the start.
 */
export async function snapshotWhile<T>(
  root: string,
  exact: boolean,
  meanwhile: () => Promise<T>,
): Promise<[string | null, T]> {
  const last = trackers.get(root);
  if (!exact && last?.tree && Date.now() - last.takenAt < momentMs) return [last.tree, await meanwhile()];
  // Git must be under way before `meanwhile` keeps this thread busy.
  return Promise.all([snapshot(root), setImmediate().then(meanwhile)]);
}

/** Call it before a process starts in the checkout. */
export function expectChanges(root: string): void {
  const tracker = trackers.get(root);
  if (tracker) tracker.takenAt = 0;
}

/** The person's index; null outside a repository. */
export const indexOf = async (root: string): Promise<string | null> =>
  (await inTurn(`${root} snapshot`, () => trackerFor(root)))?.source ?? null;

/** With `others`, also those that other processes left. */
export function dropIndexes(root: string, { others = false } = {}): void {
  trackers.delete(root);
  for (const name of listFolder(projectPath(root, "indexes"))) {
    if (others || name.startsWith(`${process.pid}-`)) removePath(projectPath(root, "indexes", name));
  }
}

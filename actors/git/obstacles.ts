/** Finds the person's files that stand in the way of bringing a commit into their checkout. */
import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { git, gitLine } from "./git.ts";
import { hasStrayBytes } from "./names.ts";
import type { Dirty } from "./status.ts";
import { isAbsent, isUnder, literally, type FileChange } from "./trees.ts";

const symlink = "120000";

function kindAt(top: string, path: string): "file" | "folder" | "link" | "other" | null {
  try {
    const stat = lstatSync(join(top, path));
    return stat.isFile() ? "file" : stat.isDirectory() ? "folder" : stat.isSymbolicLink() ? "link" : "other";
  } catch {
    return null;
  }
}

const ancestorsOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Git would overwrite an ignored file without a word, so a new path is looked at directly. */
async function isTaken(top: string, path: string, removed: ReadonlySet<string>): Promise<boolean> {
  // Only Git can look for a name that is not UTF-8.
  if (hasStrayBytes(path))
    return (await git(top, ["ls-files", "-z", "--others"])).stdout.split("\0").some((other) => isUnder(other, path));
  const above = ancestorsOf(path).find((folder) => kindAt(top, folder) !== "folder");
  if (above !== undefined) return kindAt(top, above) !== null && !removed.has(above);
  const kind = kindAt(top, path);
  return kind === "folder"
    ? (await git(top, ["ls-files", "--others", "--", literally(path)])).stdout !== ""
    : kind !== null;
}

async function isAlready(top: string, { path, after }: FileChange): Promise<boolean> {
  const kind = kindAt(top, path);
  if (isAbsent(after)) return kind === null || kind === "folder";
  if (after.mode === symlink) {
    const stdin = kind === "link" && readlinkSync(join(top, path));
    return stdin !== false && (await gitLine(top, ["hash-object", "--stdin"], { stdin })) === after.id;
  }
  return kind === "file" && (await gitLine(top, ["hash-object", "--", path])) === after.id;
}

export interface Obstacles {
  inTheWay: string[];
  /** Files that need no writing, because they hold the change already. */
  present: FileChange[];
}

/** `own` are the paths of a task that worked in this checkout, where its changes lie among the person's. */
export async function findObstacles(
  top: string,
  changes: readonly FileChange[],
  dirty: readonly Dirty[],
  own: ReadonlySet<string>,
): Promise<Obstacles> {
  const found: Obstacles = { inTheWay: [], present: [] };
  const removed = new Set(changes.flatMap(({ path, after }) => (isAbsent(after) ? path : [])));
  const byPath = new Map(dirty.map((one) => [one.path, one]));
  for (const change of changes) {
    const { path, before, after } = change;
    const state = byPath.get(path);
    if (!state && !(isAbsent(before) && (await isTaken(top, path, removed)))) continue;
    const keepsStaged = (state?.staged ?? after.id) === after.id;
    if (keepsStaged && (own.has(path) || (await isAlready(top, change)))) found.present.push(change);
    else found.inTheWay.push(path);
  }
  return found;
}

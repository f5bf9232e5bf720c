/** Which files and folders make up a board. */
import { readdirSync, statSync, unlinkSync, type Dirent, type Stats } from "node:fs";
import { join } from "node:path";
import { statuses, type Place } from "../../machines/rules/task.ts";
import { unlessMissing } from "../../runtime/errors.ts";

export const headers: Record<Place, string> = {
  todo: "# To Do Tasks\n",
  doing: "# Doing Tasks\n",
  done: "# Done Tasks\n",
  backlog: "# Backlog Tasks\n",
  archived: "# Archived Tasks\n",
};

/** Where a task that is a folder keeps its text, in order of preference. */
export const textFiles = ["task.md", "README.md", "index.md"] as const;

export const tasksFolder = (root: string): string => join(root, "tasks");

/** The lock, the move intent and the undo record. Nothing in it is needed to read the board. */
export const privateFolder = (root: string): string => join(root, "tasks", ".clt");

export const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** `rmSync` loads a module of its own, which shows in the time of a command. */
export function removeFile(path: string): void {
  if (statOf(path)) unlessMissing(() => unlinkSync(path));
}

export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "";

export interface Location {
  path: string;
  isFolder: boolean;
  /** Empty when nothing is there yet. */
  stamp: string;
}

/** Where the board in `folder` keeps one status, or null if it has none. A folder wins over a file. */
export function locate(folder: string, place: Place): Location | null {
  for (const name of place === "archived" ? ["archived", "archive"] : [place]) {
    for (const isFolder of [true, false]) {
      const path = join(folder, isFolder ? name : `${name}.md`);
      const stats = statOf(path);
      if (isFolder ? stats?.isDirectory() : stats?.isFile()) return { path, isFolder, stamp: stampOf(stats) };
    }
  }
  return null;
}

/** Where a missing status would be made. Git drops empty folders, so a clone often lacks some. */
export function locateNew(folder: string, place: Place): Location {
  const isFolder = place === "archived" || statuses.some((status) => locate(folder, status)?.isFolder);
  return { path: join(folder, isFolder ? place : `${place}.md`), isFolder, stamp: "" };
}

/** What editors, merges and Windows leave beside a task. A copy of one would run a second time. */
const litter = /^~\$|^#.*#$|~$|\.(?:bak|orig|rej|swp|tmp)$|Zone\.Identifier$|^(?:thumbs\.db|desktop\.ini)$/i;

/** The tasks of a folder status, in no order. */
export const taskEntries = (path: string): Dirent[] =>
  (unlessMissing(() => readdirSync(path, { withFileTypes: true })) ?? []).filter(
    (entry) => !entry.name.startsWith(".") && (entry.isFile() ? !litter.test(entry.name) : entry.isDirectory()),
  );

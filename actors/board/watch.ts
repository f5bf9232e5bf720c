/** What a watcher needs to know about a board, found without reading any card. */
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { unlessMissing } from "../../runtime/errors.ts";
import { digest } from "./digest.ts";
import { locate, stampOf, statOf, taskEntries, tasksFolder, textFiles } from "./layout.ts";
import { places } from "../../machines/rules/task.ts";

interface Visitor {
  folder?(path: string): void;
  statusFile?(path: string): void;
  taskFile?(path: string): void;
}

function walk(folder: string, visit: Visitor): void {
  visit.folder?.(folder);
  for (const place of places) {
    const found = locate(folder, place);
    if (!found) continue;
    if (!found.isFolder) {
      visit.statusFile?.(found.path);
      continue;
    }
    visit.folder?.(found.path);
    for (const entry of taskEntries(found.path)) {
      const path = `${found.path}/${entry.name}`;
      visit.taskFile?.(path);
      if (!entry.isDirectory()) continue;
      for (const name of textFiles) visit.taskFile?.(join(path, name));
      walk(path, visit);
    }
  }
}

/** The folders in which a change can change the board, that of a symlinked status file included. */
export function boardFolders(root: string): string[] {
  const folders = new Set<string>();
  if (!statOf(tasksFolder(root))) return [];
  walk(tasksFolder(root), {
    folder: (path) => folders.add(path),
    statusFile: (path) => folders.add(dirname(unlessMissing(() => realpathSync.native(path)) ?? path)),
  });
  return [...folders];
}

/** Changes whenever a board file does. */
export function boardStamp(root: string): string {
  const stamps: string[] = [];
  const stamp = (path: string) => stamps.push(path, stampOf(statOf(path)));
  walk(tasksFolder(root), { statusFile: stamp, taskFile: stamp });
  return digest(stamps.join("\n"));
}

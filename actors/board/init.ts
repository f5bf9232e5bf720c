import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { statuses } from "../../machines/rules/task.ts";
import { headers, locate, locateNew, tasksFolder } from "./layout.ts";

export interface BoardPart {
  path: string;
  kind: "file" | "directory";
  created: boolean;
}

/** Makes whatever is missing and converts nothing. Returns `tasks` itself if it is new, then each status. */
export const initBoard = (root: string, { folders = false }: { folders?: boolean } = {}): BoardPart[] =>
  makeBoard(tasksFolder(root), folders);

export function makeBoard(folder: string, folders: boolean): BoardPart[] {
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  const parts: BoardPart[] = isNew ? [{ path: folder, kind: "directory", created: true }] : [];
  for (const status of statuses) {
    const found = locate(folder, status);
    const { path, isFolder } =
      found ?? (folders ? { path: join(folder, status), isFolder: true } : locateNew(folder, status));
    if (!found && isFolder) mkdirSync(path, { recursive: true });
    if (!found && !isFolder) writeFileSync(path, headers[status], { flag: "wx" });
    parts.push({ path, kind: isFolder ? "directory" : "file", created: !found });
  }
  return parts;
}

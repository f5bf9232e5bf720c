import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "../support/index.ts";

type Files = Record<string, string | Buffer>;

export const emptyBoard = {
  "tasks/todo.md": "# To Do Tasks\n",
  "tasks/doing.md": "# Doing Tasks\n",
  "tasks/done.md": "# Done Tasks\n",
  "tasks/backlog.md": "# Backlog Tasks\n",
};

/** A project folder whose `tasks` holds `files`. */
export function scratch(files: Files): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "clt-board-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  writeFiles(join(root, "tasks"), files);
  return root;
}

/** Every file of the board, byte for byte, but for clt's own folder. */
export function filesOf(root: string): Record<string, string> {
  const tasks = join(root, "tasks");
  const paths = readdirSync(tasks, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(tasks, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith(".clt/"));
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(tasks, path), "latin1")]));
}

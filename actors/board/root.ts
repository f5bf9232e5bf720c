import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { statuses } from "../../machines/rules/task.ts";
import { Failure, unlessMissing } from "../../runtime/errors.ts";

/** A `tasks` folder with no status in it belongs to some other tool. */
export const holdsBoard = (folder: string): boolean =>
  statuses.some((status) => existsSync(join(folder, `${status}.md`)) || existsSync(join(folder, status, "/")));

export const hasBoard = (root: string): boolean => holdsBoard(join(root, "tasks"));

export function requireBoard(root: string): void {
  if (hasBoard(root)) return;
  // A board that may not be entered is not a missing one, and this throws the reason.
  statSync(join(root, "tasks", "todo"), { throwIfNoEntry: false });
  throw new Failure("no-board", `There is no task board in ${root}.`, "Make one with: clt init");
}

/** The project that `cwd` belongs to. It reads Git's files itself, since starting Git would double a command's time. */
export function findRoot(cwd: string, { local = false }: { local?: boolean } = {}): string {
  const start = realpathSync.native(cwd);
  if (local) return start;
  for (let folder = start; ; folder = dirname(folder)) {
    const git = join(folder, ".git");
    if (statSync(git, { throwIfNoEntry: false })?.isFile()) {
      const main = mainCheckout(git);
      return main !== null && hasBoard(main) ? main : folder;
    }
    if (existsSync(join(git, "HEAD"))) return folder;
    if (dirname(folder) === folder) return start;
  }
}

/** Null for a submodule, which has no `commondir`, and for a worktree of a bare repository. */
function mainCheckout(gitFile: string): string | null {
  const link = /^gitdir: (.+)/.exec(readFileSync(gitFile, "utf8"))?.[1];
  if (link === undefined) return null;
  const own = resolve(dirname(gitFile), link);
  const common = unlessMissing(() => realpathSync(resolve(own, readFileSync(join(own, "commondir"), "utf8").trim())));
  return common !== null && basename(common) === ".git" ? dirname(common) : null;
}

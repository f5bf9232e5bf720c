/** What a task has done in its worktree that its commit will not hold, though its checks would see it. */
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure } from "../../runtime/errors.ts";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { ask } from "../../runtime/programs.ts";
import { hasStrayBytes } from "./names.ts";
import { ignoredIn, providedAt, stateOf } from "./provisions.ts";
import { isAbsent, isUnder, type FileChange } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

/** File times come from a coarser clock than ours. */
export const clockSlackMs = 20;

const copyMs = 10 * 60_000;

/** What a package manager or a compiler makes again from the committed files. */
const reproducible =
  /^(node_modules|\.?venv|vendor|target|deps|_build|__pycache__|\.(gradle|yarn|pnpm-store|tox|turbo|bundle|.*cache)|.*\.egg-info)$/;

export const isReproducible = (path: string): boolean => reproducible.test(basename(path));

/** Of those, the ones that are not where a build puts its product. */
export const isDependencyFolder = (path: string): boolean =>
  isReproducible(path) && !["target", "_build"].includes(basename(path));

/** Node's own copy stops at a pipe, or at a name that is not UTF-8. Such a name can go only with its folder. */
export async function keepCopy(worktree: Worktree, path: string, keep: string): Promise<void> {
  if (hasStrayBytes(path) && dirname(path) !== ".") return keepCopy(worktree, dirname(path), keep);
  const folder = dirname(join(keep, path));
  makePrivateFolder(folder);
  const { code, stderr } = await ask(["/bin/cp", "-RPf", join(worktree.top, path), folder], {}, copyMs);
  if (code !== 0)
    throw new Failure(
      "git",
      `${path} cannot be kept in ${keep}: ${stderr.split("\n")[0]}.`,
      `Rename or remove it in ${worktree.top}.`,
    );
}

/** Moves the ignored files that the task has made to `keep`, so that neither its checks nor a later task's lean on them. */
export async function sweepIgnored(worktree: Worktree, takenAt: number, keep: string): Promise<void> {
  const { provided, generated, installed = [] } = stateOf(worktree);
  for (const path of await ignoredIn(worktree)) {
    const stat = lstatSync(join(worktree.top, path), { throwIfNoEntry: false });
    const isKnown = [...provided, ...generated, ...installed].some(
      (known) => isUnder(path, known) || isUnder(known, path),
    );
    if (!stat || isKnown || isReproducible(path) || stat.birthtimeMs < takenAt - clockSlackMs) continue;
    if (stat.isFile() || stat.isDirectory() || stat.isSymbolicLink()) await keepCopy(worktree, path, keep);
    removePath(join(worktree.top, path));
  }
}

/** The copies of the person's files that the task has changed. The next task gets fresh ones. */
export function changedCopies(worktree: Worktree): string[] {
  const { provided } = stateOf(worktree);
  const since = provided.length > 0 ? providedAt(worktree) : 0;
  const isChanged = (path: string): boolean => {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat || stat.isSymbolicLink()) return false;
    return (
      stat.mtimeMs > since || (stat.isDirectory() && readdirSync(path).some((name) => isChanged(join(path, name))))
    );
  };
  return provided.filter((path) => isChanged(join(worktree.top, path)));
}

/** The files that set-up made, and Git does not ignore, which the task has since changed. */
export function changedSetupFiles(worktree: Worktree, takenAt: number): string[] {
  const files = stateOf(worktree).generated.filter((path) => !path.split("/").some((name) => reproducible.test(name)));
  const since = files.length > 0 ? Math.max(providedAt(worktree), takenAt) : 0;
  return files.filter((path) => {
    const stat = lstatSync(join(worktree.top, path), { throwIfNoEntry: false });
    return stat?.isFile() && stat.mtimeMs > since;
  });
}

/** New files that are, byte for byte, one of the person's that Git was never meant to see, such as .env. */
export function duplicatesOfCopies(worktree: Worktree, changes: readonly FileChange[]): string[] {
  const sizeOf = (path: string) => {
    const stat = lstatSync(join(worktree.top, path), { throwIfNoEntry: false });
    return stat?.isFile() ? stat.size : 0;
  };
  const read = (path: string) => readFileSync(join(worktree.top, path));
  const originals = stateOf(worktree).provided.filter(sizeOf);
  const isDuplicate = (path: string) =>
    !originals.includes(path) && originals.some((one) => sizeOf(one) === sizeOf(path) && read(one).equals(read(path)));
  return changes.flatMap(({ path, after }) => (!isAbsent(after) && isDuplicate(path) ? path : []));
}

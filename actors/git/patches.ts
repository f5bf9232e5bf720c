/** Turns what is in a worktree into a patch, and moves a patch onto another commit. */
import { lstatSync, readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import type { Patch, Span } from "../../machines/rules/delivery.ts";
import { changedCopies, changedSetupFiles, clockSlackMs, duplicatesOfCopies, keepCopy } from "./left-behind.ts";
import { discardGenerated, stateOf } from "./provisions.ts";
import { boardOf } from "./repository.ts";
import { dirtySubmodules } from "./status.ts";
import {
  changesBetween,
  commitSpan,
  gitlink,
  isAbsent,
  isUnder,
  literally,
  treeWith,
  type FileChange,
} from "./trees.ts";
import type { Worktree } from "./worktree.ts";

const ownBoardFile = /^(todo|doing|done|backlog|archived?)([./]|$)/;

export interface Captured {
  patch: Patch;
  /** From the project's root. */
  files: string[];
}

const fromProject = ({ repository: { prefix } }: Worktree, changes: readonly FileChange[]): string[] =>
  changes.map(({ path }) => posix.relative(`/${prefix}`, `/${path}`));

/** A file that an earlier task left ignored shows up as new when this one changes what is ignored. */
async function carriedOver(worktree: Worktree, patch: Patch, tree: string, takenAt: number): Promise<string[]> {
  const changes = await changesBetween(worktree.top, patch.to, tree);
  // A name that is not UTF-8 cannot be looked up.
  const changedAt = (path: string) => lstatSync(join(worktree.top, path), { throwIfNoEntry: false })?.ctimeMs;
  const isOld = (path: string) => (changedAt(path) ?? Infinity) < takenAt - clockSlackMs;
  return changes.flatMap(({ path, before }) => (isAbsent(before) && isOld(path) ? path : []));
}

/**
 * Everything in the worktree, the agent's own commits folded in, as one patch. What no commit of ours can hold is
 * left out of it and copied to `keep`: changes inside another repository, to the person's copied files or
 * duplicates of them, and files under tasks/ that are no cards.
 */
export async function capture(worktree: Worktree, patch: Patch, takenAt: number, keep: string): Promise<Captured> {
  const { top, repository } = worktree;
  const board = boardOf(repository);
  await worktree.mend(patch);
  const { stderr } = await worktree.git(["add", "--all", "--ignore-errors"], { accept: [1] });
  let tree = await worktree.writeTree();
  const changes = await changesBetween(top, patch.from, tree);

  const { provided } = stateOf(worktree);
  const unborn = [...stderr.matchAll(/'(.+?)\/?' does not have a commit checked out/g)].map(([, path = ""]) => path);
  const isStranded = ({ path, after }: FileChange) =>
    after.mode === gitlink ||
    (isUnder(path, board) && !isAbsent(after) && !ownBoardFile.test(path.slice(board.length + 1)));
  const regenerated = changedSetupFiles(worktree, takenAt);
  const stranded = [
    ...regenerated,
    ...unborn,
    ...changedCopies(worktree),
    ...duplicatesOfCopies(worktree, changes),
    ...changes.filter(isStranded).map(({ path }) => path),
    ...(await dirtySubmodules(top, worktree.options)),
  ];
  for (const path of new Set(stranded)) await keepCopy(worktree, path, keep);
  discardGenerated(worktree, regenerated);

  const old = changes.some(({ path }) => basename(path) === ".gitignore")
    ? await carriedOver(worktree, patch, tree, takenAt)
    : [];
  const leftOut = new Set([...old, ...stranded]);
  const isLeftOut = ({ path }: FileChange) =>
    leftOut.has(path) || [board, ...provided].some((folder) => isUnder(path, folder));
  const dropped = changes.filter(isLeftOut);
  if (dropped.length > 0) {
    const stdin = dropped.map(({ path }) => `${literally(path)}\0`).join("");
    await worktree.git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", patch.from], { stdin });
    tree = await worktree.writeTree();
  }
  if (dropped.length + stranded.length === 0) worktree.knownToHold(tree);
  return {
    patch: { ...patch, to: tree },
    files: fromProject(
      worktree,
      changes.filter((change) => !isLeftOut(change)),
    ),
  };
}

/** Which of `files` still hold a conflict marker. */
export const stillInConflict = ({ top }: Worktree, files: readonly string[]): string[] =>
  files.filter(
    (path) =>
      lstatSync(join(top, path), { throwIfNoEntry: false })?.isFile() &&
      /^(<{7}|>{7}) /m.test(readFileSync(join(top, path), "latin1")),
  );

/** Applies each span to `tip` with a three-way merge. A conflict stays in the files, marked, for an agent to resolve. */
async function replay(
  worktree: Worktree,
  spans: readonly Span[],
  tip: Patch,
): Promise<{ patch: Patch; conflicts: string[] }> {
  const work = spans.filter(({ from, to }) => from !== to);
  if (work.length === 0) return { patch: tip, conflicts: [] };
  await worktree.hold(tip);
  worktree.touched();
  const conflicts = new Set<string>();
  for (const span of work) {
    const commit = await commitSpan(worktree.top, "the task", span);
    const config = { ...worktree.options.config, "rerere.enabled": "false" };
    if ((await worktree.git(["cherry-pick", "--no-commit", commit], { accept: [1], config })).code === 0) continue;
    const { stdout } = await worktree.git(["diff-files", "--name-only", "--diff-filter=U", "-z"]);
    if (stdout === "") throw new Error("git cherry-pick failed with no conflict");
    for (const path of stdout.split("\0").filter(Boolean)) conflicts.add(path);
    await worktree.git(["add", "--all"]);
  }
  const to = await worktree.writeTree();
  worktree.knownToHold(to);
  return { patch: { ...tip, to }, conflicts: [...conflicts] };
}

/** `differs` if the result is not, board aside, the very tree that the checks have seen. */
export async function rebase(worktree: Worktree, patch: Patch, tip: Patch) {
  const moved = await replay(worktree, [patch], tip);
  const changes = await changesBetween(worktree.top, patch.to, moved.patch.to);
  return { ...moved, differs: changes.some(({ path }) => !isUnder(path, boardOf(worktree.repository))) };
}

/**
 * The patch of a task that worked in the checkout: what changed there while it ran, in the paths that it claims.
 * Edits that the person had already made to the same files stay out. `claimed` is from the project's root; null is all.
 */
export async function harvest(
  worktree: Worktree,
  patch: Patch,
  spans: readonly Span[],
  claimed: readonly string[] | null,
): Promise<Captured & { conflicts: string[] }> {
  const { root, top, repository } = worktree;
  const paths = claimed?.map((name) => posix.relative(repository.top, posix.resolve(root, name))).filter(Boolean);
  const isClaimed = ({ path }: FileChange) =>
    !isUnder(path, boardOf(repository)) && (paths?.some((one) => isUnder(path, one)) ?? true);
  const own: Span[] = [];
  for (const { from, to } of spans) {
    const entries = (await changesBetween(top, from, to))
      .filter(isClaimed)
      .map(({ path, after }) => [path, after] as const);
    if (entries.length > 0) own.push({ from, to: await treeWith(root, top, from, entries) });
  }
  const made = await replay(worktree, own, { ...patch, to: patch.from });
  return { ...made, files: fromProject(worktree, await changesBetween(top, patch.from, made.patch.to)) };
}

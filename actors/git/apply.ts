/** Puts changes that were made elsewhere into a worktree, or into the person's checkout. */
import type { Patch, Span } from "../../machines/rules/delivery.ts";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { projectPath } from "../state/paths.ts";
import { git, gitLine } from "./git.ts";
import { indexPath } from "./indexes.ts";
import { findObstacles } from "./obstacles.ts";
import { boardOf, repositoryOf } from "./repository.ts";
import { snapshot } from "./snapshots.ts";
import { changesBetween, gitlink, indexInfo, isAbsent, isUnder, type FileChange } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

/** `sent` is what it holds. Safe to repeat. */
export async function applyToWorktree(worktree: Worktree, sent: Patch, tree: string): Promise<void> {
  await worktree.mend(sent);
  worktree.touched();
  await worktree.git(["read-tree", "--reset", "-u", tree]);
  // Entered anew, each file is read again by the next `git add`, through the filters that only this machine has.
  const entries = (await changesBetween(worktree.top, sent.to, tree)).flatMap(({ path, after }) =>
    isAbsent(after) ? [] : [[path, after] as const],
  );
  if (entries.length > 0) await worktree.git(["update-index", "-z", "--index-info"], { stdin: indexInfo(entries) });
}

/** No diff would show a file that Git ignores here, so none is made. */
async function lessIgnored(top: string, changes: readonly FileChange[]): Promise<readonly FileChange[]> {
  const stdin = changes.flatMap(({ path, before }) => (isAbsent(before) ? `./${path}\0` : [])).join("");
  if (stdin === "") return changes;
  const { stdout } = await git(top, ["check-ignore", "-z", "--stdin", "--no-index"], { stdin, accept: [1, 128] });
  const ignored = new Set(stdout.split("\0"));
  return changes.filter(({ path }) => !ignored.has(`./${path}`));
}

interface Applied {
  /** The files that the person has changed meanwhile. If there are any, nothing is written. */
  inTheWay: string[];
  /** Those that lie outside the project, or that Git ignores here. */
  leftOut: string[];
}

/** Whole or not at all, and safe to repeat. */
export async function applyToCheckout(root: string, { from, to }: Span): Promise<Applied> {
  const repository = await repositoryOf(root);
  const { top, prefix } = repository;
  const isWork = ({ path, before, after }: FileChange) =>
    !isUnder(path, boardOf(repository)) && before.mode !== gitlink && after.mode !== gitlink;
  const all = (await changesBetween(top, from, to)).filter(isWork);
  const ofProject = all.filter(({ path }) => path.startsWith(prefix));
  const changes = await lessIgnored(top, ofProject);
  const wanted = new Set(changes);
  const leftOut = all.flatMap((one) => (wanted.has(one) ? [] : one.path));
  const meanwhile = await changesBetween(top, from, (await snapshot(root)) ?? from);
  const dirty = meanwhile.map(({ path }) => ({ path, staged: null, isSubmodule: false }));
  const { inTheWay, present } = await findObstacles(top, changes, dirty, new Set());
  if (inTheWay.length > 0) return { inTheWay, leftOut };

  // An index of just these files has Git look at each once more as it writes, and at no other.
  const done = new Set(present);
  const options = { index: indexPath(root, "apply"), config: { "core.sparseCheckout": "false" } };
  async function indexed(side: "before" | "after"): Promise<string> {
    const entries = changes.flatMap((one) =>
      done.has(one) || isAbsent(one[side]) ? [] : [[one.path, one[side]] as const],
    );
    removePath(options.index);
    if (entries.length > 0)
      await git(top, ["update-index", "-z", "--index-info"], { ...options, stdin: indexInfo(entries) });
    return gitLine(top, ["write-tree"], options);
  }
  makePrivateFolder(projectPath(root, "indexes"));
  const [after, before] = [await indexed("after"), await indexed("before")];
  await git(top, ["update-index", "-q", "--refresh"], { ...options, accept: [1] });
  await git(top, ["read-tree", "-m", "-u", before, after], options);
  removePath(options.index);
  return { inTheWay, leftOut };
}

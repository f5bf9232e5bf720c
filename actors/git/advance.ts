/** Moves a local branch forward, and with it the files and index of the checkout that has it, beside a person at work. */
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { branchName, listed } from "../../machines/rules/delivery.ts";
import { Failure } from "../../runtime/errors.ts";
import { readText, removePath } from "../../runtime/files.ts";
import { sight } from "../../runtime/keeper/keeper.ts";
import { inTurn } from "../../runtime/turns.ts";
import { git, gitLine } from "./git.ts";
import { landingNote, undoHalfLanding } from "./half-landed.ts";
import { lastWords, type Keepers } from "./kept.ts";
import { hasStrayBytes } from "./names.ts";
import { findObstacles } from "./obstacles.ts";
import { boardOf, lookUp, repositoryOf, requireAtRest, type Repository } from "./repository.ts";
import { statusOf } from "./status.ts";
import { copyIndex } from "./indexes.ts";
import { changesBetween, indexInfo, isUnder, literally, treeWith } from "./trees.ts";

const lockWaitMs = 5_000;
const pathspecsMax = 200;
const mark = "clt is landing a task";

const exits = { changed: 10, refused: 11 };

/** How `read-tree` says, in any locale, that it has written nothing. A file that then differs is the person's. */
const refusals = `*' merge.' | *'untracked files in it'`;

/**
 * The part that must be all or nothing. It holds Git's own index lock, so no commit, switch or stash can fall in the
 * middle, and it works on a copy of the index, which takes the real one's place only once the branch has moved.
 * Being a process of its own, it finishes even if the daemon is killed.
 */
const script = `
index=$1 ref=$2 old=$3 new=$4 files=$5 head=$6 keeper=$7 note=$8 over= broke=
set -C; command exec 3>"$index.lock" || exit ${exits.changed}; set +C
trap 'rm -f "$over" "$index.lock" "$index.clt"' EXIT; trap 'exit 1' TERM
printf '%s\\n' '${mark}' "$new" "$keeper" >&3
cmp -s "$index" "$index.clt" || exit ${exits.changed}
read -r now <"\${index%/*}/HEAD"; [ "$now" = "$head" ] || exit ${exits.changed}
export GIT_INDEX_FILE="$index.clt"
trap '[ "$(git rev-parse HEAD)" = $new ] && mv -f "$index.clt" "$index"; exit 1' TERM
bring() { git read-tree -m -u --no-recurse-submodules "$1" "$2" </dev/null; }
try() {
  bring $old $files 2>"$keeper/said" && return
  read -r said <"$keeper/said"
  case $said in ${refusals}) ;; *) broke=1; cat "$keeper/said" >&2 ;; esac; false
}
echo $old $files $new >"$note" || exit ${exits.refused}
try || { git update-index -q --refresh >/dev/null; try; } || {
  [ "$broke" ] || { over=$note; cat "$keeper/said" >&2; }
  exit ${exits.refused}
}
git update-index -z --index-info && git -c core.filesRefLockTimeout=1000 update-ref -m 'clt: land a task' "$ref" $new $old || {
  bring $files $old
  [ "$(git rev-parse "$ref")" = $old ] && exit ${exits.refused}
  exit ${exits.changed}
}
over=$note
mv -f "$index.clt" "$index"
`;

export interface Advance {
  branch: string;
  old: string;
  commit: string;
  /** The commit's tree with the board as `old` has it, if that is known. */
  files: string | null;
  /** The paths of a task that worked in the checkout. */
  own: readonly string[];
  /** Makes the commit's move on the board of this tree, and returns the tree that results. */
  moveIn(staged: string): Promise<string>;
}

/** A lock is ours only if it says so, and is cleared only if its keeper is gone. What that had done is then completed. */
export async function clearOwnLock({ gitDir, commonDir, head, top }: Repository): Promise<void> {
  const index = join(gitDir, "index");
  const [says, commit, keeper = ""] = readText(`${index}.lock`)?.split("\n", 3) ?? [];
  if (says !== mark || sight(keeper).kind === "alive") return;
  removePath(`${index}.clt.lock`);
  // Those of its `update-ref`, which would also refuse the person's next commit.
  for (const lock of [join(gitDir, "HEAD.lock"), join(commonDir, `${head}.lock`)])
    if (["", commit].includes(readText(lock)?.trim() ?? "none")) removePath(lock);
  if (existsSync(`${index}.clt`) && (await gitLine(top, ["rev-parse", "HEAD"])) === commit)
    renameSync(`${index}.clt`, index);
  removePath(`${index}.lock`);
}

async function awaitIndex(checkout: Repository): Promise<void> {
  const lock = join(checkout.gitDir, "index.lock");
  for (const deadline = Date.now() + lockWaitMs; existsSync(lock); await sleep(25)) {
    await clearOwnLock(checkout);
    if (Date.now() > deadline)
      throw new Failure("git", `Git's index is locked by ${lock}.`, "If no Git command is running, delete that file.");
  }
}

/** The checkout that has the branch, which is nearly always the project's own. */
async function checkoutWith(root: string, branch: string): Promise<Repository | null> {
  const own = await repositoryOf(root);
  if (own.head === branch) return own;
  const { stdout } = await git(root, ["worktree", "list", "--porcelain"]);
  for (const entry of stdout.split("\n\n")) {
    const path = /^worktree (.*)/.exec(entry)?.[1];
    if (!path || !existsSync(join(path, ".git"))) continue;
    if (entry.split("\n").includes(`branch ${branch}`))
      return { ...(await lookUp(path)).repository, prefix: own.prefix };
    if (!entry.split("\n").includes("detached")) continue;
    // A rebase or a bisect detaches HEAD, but will come back to its branch.
    const other = (await lookUp(path).catch(() => null))?.repository;
    const names = other
      ? ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"].map((file) =>
          readText(join(other.gitDir, file))?.trim(),
        )
      : [];
    if (other && names.some((name) => name === branch || `refs/heads/${name}` === branch)) requireAtRest(other);
  }
  return null;
}

/** False if the branch or the index changed meanwhile. Throws a Failure that says what is in the way. */
export async function advance(root: string, wanted: Advance, keepers: Keepers): Promise<boolean> {
  const { branch, old, commit } = wanted;
  const checkout = await checkoutWith(root, branch);
  if (checkout) return inTurn(`${checkout.gitDir} index`, () => advanceCheckout(root, checkout, wanted, keepers));
  try {
    await git(root, ["update-ref", "-m", "clt: land a task", branch, commit, old]);
    return true;
  } catch (error) {
    if ((await lookUp(root, branch)).tip.base === old) throw error;
    return false;
  }
}

async function advanceCheckout(
  root: string,
  checkout: Repository,
  wanted: Advance,
  keepers: Keepers,
): Promise<boolean> {
  const { top, gitDir } = checkout;
  const { branch, old, commit } = wanted;
  const board = boardOf(checkout);
  // In any other checkout, the board's files are files like the rest.
  const isProjects = top === (await repositoryOf(root)).top;
  const isOnBoard = (path: string) => isProjects && isUnder(path, board);
  const [changes] = await Promise.all([changesBetween(top, old, commit), awaitIndex(checkout)]);
  await undoHalfLanding(checkout);
  const index = join(gitDir, "index");
  const copy = copyIndex(index, `${index}.clt`);
  try {
    requireAtRest(checkout);
    const headFile = readText(join(gitDir, "HEAD"))?.trim() ?? "";
    const code = changes.filter(({ path }) => !isOnBoard(path));
    const looksAtAll = code.length > pathspecsMax || code.some(({ path }) => hasStrayBytes(path));
    const paths = looksAtAll ? [] : ["--", ...[board, ...code.map(({ path }) => path)].map(literally)];
    const {
      head,
      branch: current,
      dirty,
    } = await statusOf(top, ["--untracked-files=no", "--ignore-submodules=all", ...paths], {
      index: copy,
    });
    if (head !== old || current !== branchName(branch)) return false;
    const { inTheWay, present } = await findObstacles(top, code, dirty, new Set(isProjects ? wanted.own : []));
    if (inTheWay.length > 0)
      throw new Failure("git", `Your own changes to ${listed(inTheWay)} are in the way.`, "Commit, move or undo them.");

    // The board's files are the person's and the worker's to write. Only the index learns of the commit's version.
    const onBoard = changes.filter(({ path }) => isOnBoard(path));
    const unwritten = [...present, ...onBoard].map(({ path, before }) => [path, before] as const);
    const files =
      (isProjects && present.length === 0 && wanted.files) || (await treeWith(root, top, commit, unwritten));
    const hasStagedBoard = onBoard.length > 0 && dirty.some(({ path, staged }) => staged !== null && isOnBoard(path));
    const staged = hasStagedBoard ? await gitLine(top, ["write-tree"], { index: copy }) : null;
    // Writing a tree changes the index that it is written from.
    if (staged && !(await isUnchanged(top, staged, copyIndex(index, copy)))) return false;
    const moved = staged ? await changesBetween(top, staged, await wanted.moveIn(staged)) : onBoard;

    const stdin = indexInfo([...present, ...moved].map(({ path, after }) => [path, after]));
    const argv = (keeper: string) => [
      "/bin/sh",
      "-c",
      script,
      "land",
      index,
      branch,
      old,
      commit,
      files,
      headFile,
      keeper,
      landingNote(gitDir),
    ];
    const ended = await keepers.run("Landing", argv, { cwd: top, stdin });
    if (ended.code === 0 || ended.code === exits.changed) return ended.code === 0;
    throw new Failure("git", `Git could not update the checkout: ${lastWords(ended)}`);
  } finally {
    await clearOwnLock(checkout);
    removePath(copy);
    // While the disk is full this fails too, and the next landing does it.
    await undoHalfLanding(checkout).catch(() => {});
  }
}

const isUnchanged = async (top: string, tree: string, index: string): Promise<boolean> =>
  (await git(top, ["diff-index", "--cached", "--quiet", "--ita-invisible-in-index", tree], { index, accept: [1] }))
    .code === 0;

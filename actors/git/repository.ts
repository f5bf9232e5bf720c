/** Where a project's repository is, and how it stands. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { branchName, type Patch } from "../../machines/rules/delivery.ts";
import { Failure } from "../../runtime/errors.ts";
import { listFolder } from "../../runtime/files.ts";
import { git } from "./git.ts";

export interface Repository {
  top: string;
  /** The project's folder in it: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
  commonDir: string;
  /** Absolute, so that hooks in an ignored folder of the checkout also run for a worktree. */
  hooks: string;
  /** The branch that is checked out, or "HEAD". */
  head: string;
}

const seen = new Map<string, Repository>();

/** Looks afresh. The patch is an empty one on `revision`. */
export async function lookUp(root: string, revision = "HEAD"): Promise<{ repository: Repository; tip: Patch }> {
  const paths = [
    "--path-format=absolute",
    "--show-toplevel",
    "--show-prefix",
    "--git-dir",
    "--git-common-dir",
    "--git-path",
    "hooks",
  ];
  const { code, stdout, stderr } = await git(
    root,
    ["rev-parse", ...paths, revision, `${revision}^{tree}`, "--symbolic-full-name", "HEAD"],
    { accept: [128] },
  );
  if (code !== 0) {
    if (stderr.includes("not a git repository"))
      throw new Failure(
        "git",
        `${root} is not a Git repository.`,
        "Run `git init` and commit, or `clt agent git-commit disable`.",
      );
    if (!stderr.includes("unknown revision")) throw new Failure("git", `Git cannot read ${root}: ${stderr.trim()}`);
    if (revision === "HEAD" || stderr.includes("'HEAD'"))
      throw new Failure("git", "The current branch has no commit yet.", "Make a first commit.");
    throw new Failure(
      "git",
      `The branch ${branchName(revision)} no longer exists.`,
      "Make it again, or move the card to Todo to start over.",
    );
  }
  const [top = "", prefix = "", gitDir = "", commonDir = "", hooks = "", base = "", tree = "", head = ""] =
    stdout.split("\n");
  const repository = { top, prefix, gitDir, commonDir, hooks, head };
  seen.set(root, repository);
  return { repository, tip: { base, from: tree, to: tree } };
}

/** As it was last seen. */
export const repositoryOf = async (root: string): Promise<Repository> =>
  seen.get(root) ?? (await lookUp(root)).repository;

/** Those that landing runs. */
export const commitHooks = ({ hooks }: Repository): string[] =>
  listFolder(hooks).filter((name) => /^((pre|post)-commit|(prepare-)?commit-msg|pre-push)$/.test(name));

export const boardOf = ({ prefix }: Repository): string => `${prefix}tasks`;

const operations = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

export function requireAtRest({ gitDir, top }: Repository): void {
  const operation = Object.entries(operations).find(([file]) => existsSync(join(gitDir, file)))?.[1];
  if (operation) throw new Failure("git", `A ${operation} is in progress in ${top}.`, "Finish or abort it.");
}

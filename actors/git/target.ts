/** Where a task's work is to go: a local branch, or its upstream. */
import { resolve } from "node:path";
import { branchName, type GitMode, type Patch, type Target } from "../../machines/rules/delivery.ts";
import { Failure } from "../../runtime/errors.ts";
import { inTurn } from "../../runtime/turns.ts";
import { digestOf } from "../state/paths.ts";
import { git, gitLine } from "./git.ts";
import { lastWords, type Keepers } from "./kept.ts";
import { dropLockNamedIn } from "./locks.ts";
import { lookUp, repositoryOf, requireAtRest, type Repository } from "./repository.ts";

const fetchMs = 120_000;

async function remoteOf({ top }: Repository, branch: string): Promise<Target["remote"]> {
  const format = "--format=%(upstream)%00%(upstream:remotename)%00%(upstream:remoteref)%00%(push:remotename)";
  const [tracking = "", upstream = "", ref = "", pushTo] = (await gitLine(top, ["for-each-ref", format, branch])).split(
    "\0",
  );
  const name = pushTo || upstream;
  if (!ref || name === ".") {
    throw new Failure(
      "git",
      `The branch ${branchName(branch)} has no upstream.`,
      `Give it one, as with \`git push -u origin ${branchName(branch)}\`.`,
    );
  }
  const urlsOf = async (...flags: string[]) =>
    (await gitLine(top, ["remote", "get-url", ...flags, "--", name])).split("\n");
  const [[url = "", ...others], [fetchUrl]] = await Promise.all([urlsOf("--push", "--all"), urlsOf()]);
  if (others.length > 0) throw new Failure("git", `The remote ${name} has several push URLs.`, "Leave it with one.");
  return {
    url: url.includes(":") ? url : resolve(top, url),
    ref,
    tracking: name === upstream && url === fetchUrl ? tracking : null,
  };
}

const mirrorOf = ({ url, ref }: NonNullable<Target["remote"]>) => `refs/clt/remote/${digestOf(`${url} ${ref}`)}`;

/** The target's tip now. For a remote, that is what it has itself, whatever the local branch holds. */
export async function tipOf(
  root: string,
  { branch, remote }: Omit<Target, "origin">,
  keepers: Keepers,
): Promise<Patch> {
  if (!remote) return (await lookUp(root, branch)).tip;
  const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
  return inTurn(`${root} fetch`, async () => {
    const argv = ["git", "fetch", ...flags, "--", remote.url, `+${remote.ref}:${mirrorOf(remote)}`];
    const fetched = await keepers.run("git fetch", argv, { cwd: root, timeoutMs: fetchMs });
    if (fetched.code === 0) return (await lookUp(root, mirrorOf(remote))).tip;
    dropLockNamedIn(fetched.output);
    throw new Failure("remote", `The remote cannot be read: ${lastWords(fetched)}`);
  });
}

/** Work can begin while the remote is out of reach, on what was last seen of it. */
export async function baseOf(root: string, target: Omit<Target, "origin">, keepers: Keepers): Promise<Patch> {
  try {
    return await tipOf(root, target, keepers);
  } catch (error) {
    const known = target.remote ? [target.remote.tracking, mirrorOf(target.remote)] : [];
    for (const ref of known) {
      const found = ref && (await lookUp(root, ref).catch(() => null));
      if (found) return found.tip;
    }
    throw error;
  }
}

/** Freezes where a task that starts now will land. */
export async function findTarget(
  root: string,
  mode: GitMode,
  keepers: Keepers,
): Promise<{ target: Target; tip: Patch }> {
  const { repository, tip: local } = await lookUp(root);
  const branch = repository.head;
  if (branch === "HEAD") {
    requireAtRest(repository);
    throw new Failure("git", "HEAD is detached, so there is no branch to land on.", "Switch to one with `git switch`.");
  }
  const remote = mode === "commit" ? null : await remoteOf(repository, branch);
  const tip = remote ? await baseOf(root, { branch, remote }, keepers) : local;
  return { target: { branch, remote, origin: tip.base }, tip };
}

/** Never by force, and never with a tag or a submodule's commits. `cwd` is the worktree, where a pre-push hook then runs. */
export async function pushCommit(
  root: string,
  cwd: string,
  url: string,
  commit: string,
  ref: string,
  keepers: Keepers,
): Promise<string | null> {
  const hooks = `core.hooksPath=${(await repositoryOf(root)).hooks}`;
  const argv = [
    "git",
    "-c",
    hooks,
    "push",
    "--quiet",
    "--no-follow-tags",
    "--recurse-submodules=no",
    "--",
    url,
    `${commit}:${ref}`,
  ];
  const pushed = await keepers.run("git push", argv, { cwd });
  return pushed.code === 0 ? null : lastWords(pushed);
}

/** So that `git status` does not call a pushed commit unpushed. */
export async function noteRemoteTip(root: string, { remote }: Target, commit: string): Promise<void> {
  if (remote?.tracking)
    await git(root, ["update-ref", "-m", "clt: update by push", remote.tracking, commit], { accept: [1, 128] });
}

/** One worktree of a project's pool. Its HEAD is always detached, so it needs no branch and can move none. */
import { existsSync, realpathSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Patch } from "../../machines/rules/delivery.ts";
import { Failure, unlessMissing } from "../../runtime/errors.ts";
import { listFolder, makePrivateFolder, readText, removePath } from "../../runtime/files.ts";
import { inTurn } from "../../runtime/turns.ts";
import { projectKey, projectPath } from "../state/paths.ts";
import { git, gitLine, type GitOptions } from "./git.ts";
import { repositoryOf, type Repository } from "./repository.ts";
import { dirtySubmodules, statusOf } from "./status.ts";
import { copyIndex } from "./indexes.ts";
import { dropIfStale } from "./locks.ts";
import { commitTree, isUnder } from "./trees.ts";

/** What an unfinished merge or rebase leaves, and would carry into our commit. */
const leftovers = [
  "MERGE_HEAD",
  "MERGE_MSG",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "SQUASH_MSG",
  "rebase-merge",
  "rebase-apply",
  "sequencer",
];

/** The tree, or commit, that each worktree is known to hold, with nothing else. Only ever a short cut. */
const pristine = new Map<string, string>();

interface Unsaved {
  head: string;
  reason: string | null;
}

/** For a moment after a worktree is left: an edit within it is like one made just after the next task starts. */
const looksAhead = new Map<string, Promise<Unsaved | null>>();
const momentMs = 50;

export const poolOf = (root: string, elsewhere: string | null): string =>
  elsewhere === null ? projectPath(root, "worktrees") : join(elsewhere, projectKey(root));

export class Worktree {
  /** Holds the worktree, and our own files about it. */
  readonly home: string;
  /** The project's folder in it. */
  readonly folder: string;

  private constructor(
    readonly root: string,
    readonly repository: Repository,
    readonly top: string,
  ) {
    this.home = dirname(top);
    this.folder = resolve(top, repository.prefix);
  }

  /** It has the checkout's name, because some tools go by that. */
  static async numbered(root: string, elsewhere: string | null, number: number): Promise<Worktree> {
    const repository = await repositoryOf(root);
    const pool = poolOf(root, elsewhere);
    if (isUnder(pool, repository.top)) {
      throw new Failure(
        "git",
        `Worktrees would lie inside the repository, in ${pool}.`,
        "Name a folder outside it: clt agent set worktrees PATH",
      );
    }
    makePrivateFolder(pool);
    return new Worktree(root, repository, join(realpathSync(pool), String(number), basename(repository.top)));
  }

  static async holding(root: string, folder: string): Promise<Worktree> {
    const repository = await repositoryOf(root);
    return new Worktree(root, repository, resolve(folder, repository.prefix.replace(/[^/]+/g, "..")));
  }

  /** What we put there ourselves is listed in this file, and so ignored. */
  get excludes(): string {
    return join(this.home, "excludes");
  }

  /** With the ceiling, Git cannot fall through to some repository above, should the link be lost. */
  get options(): GitOptions {
    // With safecrlf, Git would refuse to record work for its line endings.
    const config = {
      "core.safecrlf": "false",
      ...(existsSync(this.excludes) && { "core.excludesFile": this.excludes }),
    };
    return { ceiling: this.home, config };
  }

  git(args: readonly string[], options?: GitOptions) {
    return git(this.top, args, { ...this.options, ...options });
  }

  writeTree(): Promise<string> {
    return gitLine(this.top, ["write-tree"], this.options);
  }

  /** The tree of its files as they stand, taken without disturbing whoever is at work in it. */
  async peek(): Promise<string> {
    const index = copyIndex(join(this.gitDir() ?? this.top, "index"), join(this.home, `index-${process.pid}`));
    try {
      await this.git(["add", "--all", "--ignore-errors"], { index, accept: [1] });
      return await gitLine(this.top, ["write-tree"], { ...this.options, index });
    } finally {
      removePath(index);
    }
  }

  /** Its folder in the repository, if each still points to the other. */
  gitDir(): string | null {
    const link = join(this.top, ".git");
    if (!statSync(link, { throwIfNoEntry: false })?.isFile()) return null;
    const dir = resolve(this.top, /^gitdir: (.+)/.exec(readText(link) ?? "")?.[1] ?? "");
    const back = isUnder(dir, this.repository.commonDir) && unlessMissing(() => readText(join(dir, "gitdir")));
    return back && resolve(dir, back.trim()) === link ? dir : null;
  }

  /** Makes it if it is missing, and links it again if it has lost its link. No file in it is touched. */
  async mend({ base, to }: Patch): Promise<string> {
    const sound = this.gitDir();
    if (sound) {
      for (const name of listFolder(sound)) if (name.endsWith(".lock")) dropIfStale(join(sound, name));
      return sound;
    }
    this.touched();
    const isEmpty = listFolder(this.top).length === 0;
    const aside = join(this.home, "relinking");
    if (!isEmpty) renameSync(this.top, aside);
    else if (!existsSync(aside)) removePath(join(this.home, "state.json"));
    makePrivateFolder(this.home);
    // Several at once would trip over each other's locks. Forced twice, it takes over a registration whose folder is gone.
    await inTurn(this.repository.commonDir, () =>
      git(this.repository.top, [
        "worktree",
        "add",
        "--quiet",
        "--force",
        "--force",
        "--detach",
        "--no-checkout",
        this.top,
        base,
      ]),
    );
    const hadFiles = existsSync(aside);
    if (hadFiles) {
      if (existsSync(join(aside, ".git"))) renameSync(join(aside, ".git"), join(this.home, `old-git-${Date.now()}`));
      renameSync(join(this.top, ".git"), join(aside, ".git"));
      renameSync(aside, this.top);
    }
    await this.git(["read-tree", "--reset", ...(hadFiles ? [] : ["-u"]), to]);
    return this.mend({ base, to, from: to });
  }

  /** Call it before anything but `hold` changes its files. */
  touched(): void {
    pristine.delete(this.top);
    looksAhead.delete(this.top);
  }

  knownToHold(tree: string): void {
    pristine.set(this.top, tree);
  }

  /** Makes it hold exactly the patch, uncommitted, on its base. Ignored files stay, which is what keeps it warm. */
  async hold(patch: Patch): Promise<void> {
    const gitDir = await this.mend(patch);
    for (const name of listFolder(gitDir)) if (leftovers.includes(name)) removePath(join(gitDir, name));
    if (readText(join(gitDir, "HEAD"))?.trim() !== patch.base)
      await this.git(["update-ref", "--no-deref", "HEAD", patch.base]);
    if (pristine.get(this.top) === patch.to) return;
    this.touched();
    await this.git(["read-tree", "--reset", "-u", patch.to]);
    await this.git(["clean", "-ffdq"]);
    for (const submodule of await dirtySubmodules(this.top, this.options)) {
      await git(join(this.top, submodule), ["reset", "--quiet", "--hard"]);
      await git(join(this.top, submodule), ["clean", "-ffdq"]);
    }
    this.knownToHold(patch.to);
  }

  /** Why it holds something that exists nowhere else, if it does. */
  async unsaved(known?: string): Promise<Unsaved> {
    const { head, dirty } = await statusOf(this.top, ["--untracked-files=normal"], this.options);
    if (dirty.length > 0) return { head, reason: "it has uncommitted changes" };
    const isHeld =
      head === known || (await this.git(["for-each-ref", "--count=1", `--contains=${head}`])).stdout !== "";
    return { head, reason: isHeld ? null : "it has commits that no ref holds" };
  }

  /** Leaves it clean. The next task often follows at once, so the look that it needs is begun now. */
  async leave(patch: Patch, landed?: string | null): Promise<void> {
    const isAtLanded = !!landed && pristine.get(this.top) === landed;
    if (!isAtLanded) return this.hold({ ...patch, to: patch.from });
    looksAhead.set(
      this.top,
      this.unsaved(landed).catch(() => null),
    );
    setTimeout(() => looksAhead.delete(this.top), momentMs).unref();
  }

  /** We leave a worktree clean, so whatever is found in it is someone's, and goes on a rescue ref first. */
  take(patch: Patch): Promise<void> {
    return inTurn(this.top, async () => {
      await this.mend(patch);
      const { head, reason } = (await looksAhead.get(this.top)) ?? (await this.unsaved(patch.base));
      this.touched();
      if (reason === null && head === patch.base) this.knownToHold(patch.from);
      if (reason !== null) {
        await this.git(["add", "--all", "--ignore-errors"], { accept: [1] });
        const tree = await this.writeTree();
        const name = `refs/clt/rescue/worktree-${basename(this.home)}/${Date.now()}`;
        const isOwn = head === patch.base && tree === patch.to;
        if (!isOwn)
          await this.git([
            "update-ref",
            name,
            await commitTree(this.top, tree, "Found in a worktree of the pool", [head]),
          ]);
      }
      await this.hold(patch);
    });
  }
}

/** Makes a box's worktree hold what was sent, set up as the project asks. */
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Patch } from "../../../../machines/rules/delivery.ts";
import { Failure } from "../../../../runtime/errors.ts";
import { appendLine, makePrivateFolder, readText, removePath } from "../../../../runtime/files.ts";
import { putFile } from "../../../../runtime/parcel.ts";
import { isInstalled } from "../../../../runtime/programs.ts";
import { git } from "../../../git/git.ts";
import { bringOutputs, hideOutputs, withdrawOutputs } from "../../../git/outputs.ts";
import { takePack } from "../../../git/packs.ts";
import { afterSetup, setupNeeded } from "../../../git/provisions.ts";
import type { Worktree } from "../../../git/worktree.ts";
import type { Env } from "../../../redact.ts";
import { shellArgv } from "../../launch.ts";
import type { Order } from "../remote/terms.ts";
import type { Layout } from "./layout.ts";

const knownMax = 8;

/** A collection would drop the trees that no commit holds. What is ignored is for home to say, not the account here. */
const ownConfig = "[gc]\nauto = 0\n[core]\nexcludesFile = /dev/null";

export const knownTrees = (box: Layout): string[] => box.read<string[]>("", "known") ?? [];

export const noteKnown = (box: Layout, ...trees: string[]): void =>
  box.write("", "known", [...new Set([...trees, ...knownTrees(box)])].slice(0, knownMax));

/** Its repository has each commit that was sent, and none of their parents. */
async function receive(box: Layout, order: Order): Promise<void> {
  const { base, from, to } = order.patch;
  const top = box.top(order);
  if (!isInstalled("git", process.env)) throw new Failure("runner", "Git was not found.", "Install it there.");
  makePrivateFolder(box.root(order));
  if (!existsSync(join(top, ".git/shallow"))) {
    await git(top, ["init", "--quiet", `--object-format=${base.length === 40 ? "sha1" : "sha256"}`]);
    appendLine(join(top, ".git/config"), ownConfig);
  }
  putFile(join(top, ".git/info/exclude"), order.project.excludes);
  await takePack(top, join(box.uploads, order.pack), { strict: false });
  if (!readText(join(top, ".git/shallow"))?.includes(base)) appendLine(join(top, ".git/shallow"), base);
  await git(top, ["update-ref", "HEAD", base]);
  noteKnown(box, to, from);
}

/** Returns the set-up command that failed, if one did. */
async function setUp(worktree: Worktree, { patch, spec }: Order, env: Env, log: string) {
  const setup = spec.away?.setup ?? [];
  const commands = await setupNeeded(worktree, setup);
  if (commands.length === 0) return null;
  await withdrawOutputs(worktree);
  worktree.touched();
  let failed: { command: string; code: number } | null = null;
  for (const command of commands) {
    appendLine(log, `Setting up: ${command}`);
    const [shell = "", ...args] = shellArgv(command);
    const output = openSync(log, "a");
    const code = spawnSync(shell, args, { cwd: worktree.folder, env, stdio: ["ignore", output, output] }).status ?? 137;
    closeSync(output);
    if (code !== 0) failed = { command, code };
    if (failed) break;
  }
  await afterSetup(worktree, { setup, copy: [], link: [] }, !failed, () => worktree.hold(patch));
  return failed;
}

export async function placeTree(box: Layout, order: Order, env: Env) {
  const { patch, spec } = order;
  await receive(box, order);
  const worktree = await box.worktree(order);
  // One check may build what the next one tests.
  if (spec.away?.follows && box.read<Patch>("", "held")?.to === patch.to) return { worktree, failed: null };
  box.write("", "held", null);
  const outputs = join(box.folder, "outputs");
  // Only one process is ever at work here, so any lock is that of one that was stopped.
  removePath(join(await worktree.mend(patch), "index.lock"));
  // The tree to come may not ignore what the last one did, and holding it would then clear that away.
  if (spec.job.kind === "check") await hideOutputs(worktree, outputs);
  await worktree.hold(patch);
  const failed = await setUp(worktree, order, env, join(box.files(spec.name).folder, "setup"));
  await (spec.job.kind === "check" ? hideOutputs : bringOutputs)(worktree, outputs);
  box.write("", "held", patch);
  return { worktree, failed };
}

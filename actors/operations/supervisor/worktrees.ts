/** `clt worktree`. It runs in the daemon, which alone knows which worktree is in use. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hasTurn } from "../../../machines/rules/status.ts";
import type { Settings } from "../../../machines/rules/settings.ts";
import { explain } from "../../../runtime/errors.ts";
import { listFolder, removePath } from "../../../runtime/files.ts";
import { inTurn } from "../../../runtime/turns.ts";
import { loadSettings } from "../../config/settings.ts";
import { git } from "../../git/git.ts";
import { Keepers } from "../../git/kept.ts";
import { setUpFresh } from "../../git/provisions.ts";
import { lookUp } from "../../git/repository.ts";
import { poolOf, Worktree } from "../../git/worktree.ts";
import { environmentFor, shellArgv } from "../../guardian/launch.ts";
import { projectPath } from "../../state/paths.ts";
import type { Call } from "../operation.ts";
import { daemonOf, lookAt } from "../runs/orders.ts";

const setupTimeoutMs = 3_600_000;

export interface WorktreeRow {
  path: string;
  state: "idle" | "in use" | "kept" | "created" | "removed";
  /** Why `clean` keeps it. */
  reason: string | null;
}

const numbersIn = (root: string, { worktrees }: Settings): number[] =>
  listFolder(poolOf(root, worktrees))
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);

async function inspect(call: Call<string>, worktree: Worktree, number: number): Promise<WorktreeRow> {
  const path = worktree.top;
  const tasks = Object.values(daemonOf(call).tree.project(call.root)?.tasks ?? {});
  const user = tasks.find((task) => hasTurn(task) && task.worktree === number);
  if (user) return { path, state: "in use", reason: `"${user.title}" is using it` };
  if (!existsSync(path)) return { path, state: "idle", reason: null };
  const reason = worktree.gitDir() ? (await worktree.unsaved()).reason : "it has lost its link to the repository";
  return { path, state: reason === null ? "idle" : "kept", reason };
}

/** Git has the last word: what it declines to remove stays. */
async function remove(worktree: Worktree): Promise<WorktreeRow> {
  const { top: path, home, repository, options } = worktree;
  worktree.touched();
  const removed = await inTurn(repository.commonDir, () =>
    git(repository.top, ["worktree", "remove", path], { config: options.config, accept: [128] }),
  );
  const [complaint] = removed.stderr
    .trim()
    .replace(/^fatal: /, "")
    .split("\n");
  if (removed.code !== 0 && existsSync(path)) return { path, state: "kept", reason: `Git declined: ${complaint}` };
  for (const name of ["state.json", "excludes"]) removePath(join(home, name));
  if (listFolder(home).length === 0) removePath(home);
  return { path, state: "removed", reason: null };
}

/** Makes the next worktree of the pool and sets it up, so that no task has to wait for that. */
async function create(call: Call<string>, settings: Settings): Promise<WorktreeRow> {
  const { root, env } = call;
  const daemon = daemonOf(call);
  const { tip } = await lookUp(root);
  const taken = new Set([
    ...numbersIn(root, settings),
    ...Object.values(daemon.tree.project(root)?.tasks ?? {}).map((task) => task.worktree),
  ]);
  let number = 1;
  while (taken.has(number)) number++;
  const worktree = await Worktree.numbered(root, settings.worktrees, number);
  const keepers = new Keepers(
    projectPath(root, "calls", "worktree"),
    environmentFor(env),
    setupTimeoutMs,
    daemon.options.hidden,
  );
  return inTurn(worktree.top, async () => {
    await setUpFresh(worktree, tip, settings, (command) => {
      call.progress(command);
      return keepers.run(command, shellArgv(command), { cwd: worktree.folder });
    });
    return { path: worktree.top, state: "created", reason: null };
  });
}

/** The person's own, which `clean` never touches. */
async function others(root: string, pool: readonly WorktreeRow[]): Promise<WorktreeRow[]> {
  const { stdout } = await git(root, ["worktree", "list", "--porcelain"]);
  const paths = [...stdout.matchAll(/^worktree (.*)$/gm)].slice(1).map(([, path = ""]) => path);
  return paths
    .filter((path) => !pool.some((row) => row.path === path))
    .map((path) => ({ path, state: "kept", reason: "it is not part of this project's pool" }));
}

export async function worktree(
  { action = "list" }: { action?: "list" | "create" | "clean" },
  call: Call<string>,
): Promise<WorktreeRow[]> {
  const { root } = call;
  await lookAt(call);
  const { settings } = loadSettings(root, call.env);
  if (action === "create") return [await create(call, settings)];
  const rows: WorktreeRow[] = [];
  for (const number of numbersIn(root, settings)) {
    const one = await Worktree.numbered(root, settings.worktrees, number);
    const look = async () => {
      const row = await inspect(call, one, number);
      return action === "clean" && row.state === "idle" ? remove(one) : row;
    };
    rows.push(
      await inTurn(one.top, look).catch((error) => ({ path: one.top, state: "kept", reason: explain(error) }) as const),
    );
  }
  return [...rows, ...(await others(root, rows))];
}

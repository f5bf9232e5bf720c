/** What a worktree needs that Git does not bring: copied and linked files, submodules, and the set-up commands' work. */
import { createHash } from "node:crypto";
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix } from "node:path";
import type { Patch } from "../../machines/rules/delivery.ts";
import type { Settings } from "../../machines/rules/settings.ts";
import { Failure } from "../../runtime/errors.ts";
import { listFolder, readJson, readText, removePath, writeJson } from "../../runtime/files.ts";
import { gitLine } from "./git.ts";
import { lastWords, type Kept } from "./kept.ts";
import { boardOf } from "./repository.ts";
import { listIgnored, statusOf } from "./status.ts";
import { isUnder, literally } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

const listedOneByOneMax = 1_000;
const submodules = "git submodule update --init --recursive --force";

/** When one of these changes, so may what set-up installs. */
const manifests =
  /(^|[.-])lock(b|\.json|\.yaml|file)?$|^(package\.json|pyproject\.toml|requirements.*\.txt|go\.(mod|sum)|Cargo\.toml|pom\.xml|Gemfile|build\.gradle(\.kts)?)$/;

interface State {
  /** Of the commands and manifests with which set-up last passed. */
  key: string | null;
  /** From the top of the worktree. Neither kind is ever part of a task's work. */
  provided: string[];
  generated: string[];
  /** The ignored files and folders that set-up left. */
  installed?: string[];
}

const statePath = ({ home }: Worktree) => join(home, "state.json");

export const stateOf = (worktree: Worktree): State =>
  readJson(statePath(worktree)) ?? { key: null, provided: [], generated: [] };

/** What the person has Git ignore in every repository. */
export async function ownExcludes(root: string): Promise<string> {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const named = await gitLine(root, ["config", "--path", "--get", "core.excludesFile"], { accept: [1] });
  return readText(named || usual) ?? "";
}

/** Git reads one such file, so ours must repeat the person's. */
async function save(worktree: Worktree, state: State): Promise<void> {
  const ours = [...state.provided, ...state.generated].map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}\n`);
  if (ours.length > 0) {
    writeFileSync(worktree.excludes, `${await ownExcludes(worktree.root)}\n${ours.join("")}`);
  } else removePath(worktree.excludes);
  writeJson(statePath(worktree), state, { fsync: false });
}

/** The checkout's untracked files that a name or a pattern stands for, from the project's root. */
export async function untrackedAs(root: string, name: string): Promise<string[]> {
  const listed = await gitLine(root, ["ls-files", "-z", "--others", "--directory", "--", `:(glob)${name}`]);
  return listed.split("\0").flatMap((path) => path.replace(/\/$/, "") || []);
}

/** A tracked file is left as the commit has it, or the person's edits to it would land with the task. */
export async function provide(worktree: Worktree, { copy, link }: Pick<Settings, "copy" | "link">): Promise<void> {
  const { root, top, repository } = worktree;
  const state = stateOf(worktree);
  if (copy.length + link.length + state.provided.length === 0) return;
  const isTracked = async (path: string) => (await worktree.git(["ls-files", "--", literally(path)])).stdout !== "";
  for (const path of state.provided) if (!(await isTracked(path))) removePath(join(top, path));
  const wanted = new Map<string, { source: string; isLink: boolean }>();
  for (const name of [...copy, ...link]) {
    for (const found of await untrackedAs(root, name)) {
      const path = posix.join(repository.prefix, found);
      if (!(await isTracked(path))) wanted.set(path, { source: join(root, found), isLink: link.includes(name) });
    }
  }
  const provided = { ...state, provided: [...wanted.keys()] };
  await save(worktree, provided);
  for (const [path, { source, isLink }] of wanted) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    removePath(join(top, path));
    if (isLink) symlinkSync(source, join(top, path));
    else cpSync(source, join(top, path), { recursive: true, dereference: true });
  }
  writeJson(statePath(worktree), provided, { fsync: false });
}

/** Removes files that set-up made, and has it run again before anything else does. */
export function discardGenerated(worktree: Worktree, paths: readonly string[]): void {
  if (paths.length === 0) return;
  writeJson(statePath(worktree), { ...stateOf(worktree), key: null }, { fsync: false });
  for (const path of paths) removePath(join(worktree.top, path));
}

/** A copy that is newer than this has been changed in the worktree. */
export const providedAt = (worktree: Worktree): number => statSync(statePath(worktree)).mtimeMs;

export async function ignoredIn(worktree: Worktree): Promise<string[]> {
  const { stdout } = await worktree.git(listIgnored);
  const isOurs = (path: string) => isUnder(path, boardOf(worktree.repository));
  return stdout.split("\0").flatMap((path) => (!isOurs(path) && path.replace(/\/$/, "")) || []);
}

async function keyOf({ folder }: Worktree, setup: readonly string[]): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify(setup));
  const tracked = (await gitLine(folder, ["ls-files", "-z"])).split("\0");
  const names = [...new Set([...listFolder(folder), ...tracked])];
  for (const name of names.filter((one) => manifests.test(posix.basename(one))).sort()) {
    if (statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
      hash.update(name).update(readFileSync(join(folder, name)));
  }
  return hash.digest("hex");
}

/** The commands that must run before it can be used as it stands. */
export async function setupNeeded(worktree: Worktree, setup: readonly string[]): Promise<string[]> {
  const hasSubmodules = existsSync(join(worktree.top, ".gitmodules"));
  const isBehind =
    hasSubmodules &&
    /^[^ ]/m.test((await worktree.git(["submodule", "status", "--recursive"], { accept: [1, 128] })).stdout.trimEnd());
  const state = stateOf(worktree);
  const isCold = setup.length > 0 && (isBehind || state.key !== (await keyOf(worktree, setup)));
  if (isCold && state.key !== null) await save(worktree, { ...state, key: null });
  // Through a link, a command such as `npm ci` would empty the person's own folder.
  const links = isCold ? state.provided.map((path) => join(worktree.top, path)) : [];
  for (const path of links) if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) removePath(path);
  return [...(isBehind ? [submodules] : []), ...(isCold ? setup : [])];
}

/** Takes note of the files that set-up made and Git does not ignore. `restore` undoes what it did to tracked ones. */
export async function afterSetup(
  worktree: Worktree,
  settings: Pick<Settings, "setup" | "copy" | "link">,
  passed: boolean,
  restore: () => Promise<void>,
): Promise<void> {
  const untracked = async (how: string) =>
    (await worktree.git(["ls-files", "-z", "--others", "--exclude-standard", how])).stdout.split("\0").filter(Boolean);
  const files = await untracked("--full-name");
  const made = files.length > listedOneByOneMax ? await untracked("--directory") : files;
  const state = { ...stateOf(worktree), key: null, installed: await ignoredIn(worktree) };
  state.generated = [...new Set([...state.generated, ...made])];
  await save(worktree, state);
  await restore();
  if (passed) await save(worktree, { ...state, key: await keyOf(worktree, settings.setup) });
  if (settings.link.length > 0) await provide(worktree, settings);
}

/** The person's uncommitted files that a worktree will lack, from the project's root. */
export async function unseenFiles(
  root: string,
  prefix: string,
  { copy, link }: Pick<Settings, "copy" | "link">,
): Promise<string[]> {
  const { dirty } = await statusOf(root, ["--", ".", ":(exclude)tasks", ":(exclude)clt.toml"]);
  return dirty
    .map(({ path }) => path.slice(prefix.length))
    .filter((path) => ![...copy, ...link].includes(path.replace(/\/$/, "")));
}

/** Outside any task. Throws a Failure if a command fails. */
export async function setUpFresh(
  worktree: Worktree,
  tip: Patch,
  settings: Settings,
  run: (command: string) => Promise<Kept>,
): Promise<void> {
  await worktree.hold(tip);
  await provide(worktree, settings);
  for (const command of await setupNeeded(worktree, settings.setup)) {
    worktree.touched();
    const ended = await run(command);
    if (ended.code === 0) continue;
    await afterSetup(worktree, settings, false, () => worktree.hold(tip));
    throw new Failure(
      "setup",
      `The set-up command \`${command}\` failed: ${lastWords(ended)}`,
      "Correct `setup` in clt.toml.",
    );
  }
  await afterSetup(worktree, settings, true, () => worktree.hold(tip));
}

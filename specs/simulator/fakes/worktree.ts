/** Stands in for what actors/git does in a worktree, and for the board's mirror. The steps are the real ones. */
import { differing, hasMarker, isBoard, merge, withoutBoard, withPaths } from "../repository.ts";
import { world } from "../world.ts";
import { gitEffect, repoOf } from "./kept.ts";

export class Worktree {
  constructor(
    readonly root,
    readonly folder,
  ) {
    this.top = folder;
    this.repo = repoOf(root);
    this.repository = { top: root, prefix: "" };
    if (!this.repo.worktrees.has(folder))
      this.repo.worktrees.set(folder, { head: this.repo.branch, files: this.repo.files(this.repo.branch) });
    this.state = this.repo.worktrees.get(folder);
    this.options = this;
  }

  static numbered = async (root, _elsewhere, number) => new Worktree(root, `${root}/pool/${number}`);
  static holding = async (root, folder) => new Worktree(root, folder);

  leave = (patch) => this.hold({ ...patch, to: patch.from });

  /** The real short cut is kept, because a caller that forgets `touched` would be misled by it. */
  touched() {
    this.state.pristine = null;
  }

  knownToHold(tree) {
    this.state.pristine = { tree, life: world.life };
  }

  write(files) {
    world.invariants.git.rewriting(this.root, this.state);
    this.state.files = files;
    world.invariants.git.workIsKept(this.root);
  }

  hold({ base, to }, kind = "resetting a worktree") {
    const { state } = this;
    return gitEffect(kind, () => {
      state.head = base;
      if (state.pristine?.tree === to && state.pristine.life === world.life) return;
      this.write(this.repo.files(to));
      this.knownToHold(to);
    });
  }

  async take(patch) {
    await gitEffect("taking a worktree", () => {
      const { repo, state } = this;
      world.log("takes", `${this.folder} ${JSON.stringify(patch)}`);
      repo.refs.set(`rescue/${repo.refs.size}`, repo.tree(state.files));
      this.touched();
    });
    await this.hold(patch, "taking a worktree");
  }
}

export const sweepIgnored = async () => {};
export const bringDependencies = async () => {};
export const bringOutputs = async () => {};
export const hideOutputs = async () => {};
export const withdrawOutputs = async () => {};
export const thinOutputs = () => {};
export const untrackedAs = async () => [];
export const provide = async () => {};
export const unseenFiles = async () => [];
export const setupNeeded = async ({ state }, setup) => (state.warm ? [] : [...setup]);

export async function afterSetup({ state }, _setup, passed, restore) {
  await restore();
  state.warm = passed;
}

export const capture = (worktree, patch) =>
  gitEffect("capturing", () => {
    const { repo, state } = worktree;
    const from = repo.files(patch.from);
    const files = differing(from, state.files).filter((path) => !isBoard(path));
    const to = repo.tree(withPaths(from, state.files, files));
    if (to === repo.tree(state.files)) worktree.knownToHold(to);
    return { patch: { ...patch, to }, files };
  });

export const stillInConflict = ({ state }, files) => files.filter((path) => hasMarker(state.files[path] ?? ""));

async function replay(worktree, spans, tip) {
  const { repo, state } = worktree;
  const work = spans.filter(({ from, to }) => from !== to);
  if (work.length === 0) return { patch: tip, conflicts: [] };
  await worktree.hold(tip, "rebasing");
  worktree.touched();
  return gitEffect("rebasing", () => {
    const conflicts = work.flatMap(({ from, to }) => {
      const merged = merge(repo.files(from), state.files, repo.files(to));
      worktree.write(merged.files);
      return merged.conflicts;
    });
    const to = repo.tree(state.files);
    world.log(conflicts.length > 0 ? "rebase conflicts" : "rebase is clean", `${to} on ${tip.base}`);
    worktree.knownToHold(to);
    return { patch: { ...tip, to }, conflicts: [...new Set(conflicts)] };
  });
}

export async function rebase(worktree, patch, tip) {
  const { files } = worktree.repo;
  const moved = await replay(worktree, [patch], tip);
  return { ...moved, differs: !differing(files(patch.to), files(moved.patch.to)).every(isBoard) };
}

export async function harvest(worktree, patch, spans, claimed) {
  const { repo } = worktree;
  const own = spans.map(({ from, to }) => {
    const paths = differing(repo.files(from), repo.files(to)).filter((path) => claimed?.includes(path) ?? true);
    return { from, to: repo.tree(withPaths(repo.files(from), repo.files(to), paths)) };
  });
  const made = await replay(worktree, own, { ...patch, to: patch.from });
  return { ...made, files: differing(repo.files(patch.from), repo.files(made.patch.to)) };
}

export async function mirrorMove(folder, { title }, _fingerprint, { status }) {
  const { repo, boardTracked } = [...world.projects.values()].find(({ repo }) => repo.worktrees.has(folder));
  const state = repo.worktrees.get(folder);
  if (!boardTracked || state.files[`tasks/${title}`] === status) return false;
  world.write(() => (state.files = { ...state.files, [`tasks/${title}`]: status }));
  return true;
}

/** Returns whether it lets the commit through. Like a formatter, it leaves alone what it has been over. */
function runHook({ root, repo, state }) {
  const { hook } = world.projects.get(root);
  if (hook === "refuses") return !world.faulty || world.chance(0.5);
  const changed = differing(withoutBoard(repo.files(state.head)), withoutBoard(state.files));
  const untidy = hook === null ? [] : changed.filter((path) => state.files[path]?.endsWith(";") === false);
  if (untidy.length === 0) return true;
  world.log("hook rewrites", untidy.join());
  state.files = { ...state.files, ...Object.fromEntries(untidy.map((path) => [path, `${state.files[path]};`])) };
  return hook === "rewrites";
}

export async function commit(worktree, patch, message, move, keepers) {
  const { root, repo, state } = worktree;
  await worktree.hold(patch);
  worktree.touched();
  if (!(await move(worktree.folder)) && patch.from === patch.to) return { kind: "empty" };
  const run = () => {
    const passed = runHook(worktree);
    if (passed) state.head = repo.commit(state.head, state.files, "clt", message);
    world.log(passed ? "commits" : "hook refuses", state.head);
    return passed;
  };
  const passed = await keepers.keep(root, "committing", run, state);
  const before = repo.files(patch.to);
  const rewritten = differing(before, state.files).filter((path) => !isBoard(path));
  const tree = repo.tree(withPaths(before, state.files, rewritten));
  return passed ? { kind: "made", commit: state.head, tree } : { kind: "refused", output: "Not like that.", tree };
}

export function movedIn() {
  throw new Error("The simulated person stages nothing");
}

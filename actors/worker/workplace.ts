/** A task's worktree, from taking it out of the pool to handing it back. */
import { join, relative } from "node:path";
import { listed, type Delivery } from "../../machines/rules/delivery.ts";
import type { Settings } from "../../machines/rules/settings.ts";
import { beneath } from "../../machines/rules/stack.ts";
import type { Card } from "../../machines/rules/task.ts";
import type { Delivering, Work } from "../../machines/rules/work.ts";
import { runnerOf } from "../../machines/worker/away.ts";
import type { Measurement } from "../../machines/worker/landing.ts";
import { listFolder, removePath } from "../../runtime/files.ts";
import { Keepers } from "../git/kept.ts";
import { sweepIgnored } from "../git/left-behind.ts";
import { bringDependencies, bringOutputs, hideOutputs, thinOutputs, withdrawOutputs } from "../git/outputs.ts";
import { capture, harvest, stillInConflict } from "../git/patches.ts";
import { afterSetup, provide, setupNeeded } from "../git/provisions.ts";
import { commitHooks } from "../git/repository.ts";
import { baseOf, findTarget } from "../git/target.ts";
import { statusOf } from "../git/status.ts";
import { keepCommit, keepWork } from "../git/refs.ts";
import { commitOfTask, isAncestor } from "../git/trees.ts";
import { Worktree } from "../git/worktree.ts";
import { environmentFor } from "../guardian/launch.ts";
import { floorOf, joinLane } from "../lanes/stacking.ts";
import { projectPath, runFolder } from "../state/paths.ts";
import { readFinished } from "../state/published.ts";
import { requireEnv, type Surroundings } from "../surroundings.ts";

const usualTimeoutSeconds = 600;

export function keepersFor(work: Work, around: Surroundings): Keepers {
  const timeoutMs = (work.run?.plan.settings.gitTimeout ?? usualTimeoutSeconds) * 1_000;
  return new Keepers(
    projectPath(work.root, "calls", work.id),
    environmentFor(requireEnv(around, work)),
    timeoutMs,
    around.hidden,
  );
}

export function worktreeOf({ root, id, delivery }: Delivering): Promise<Worktree> {
  if (delivery.folder === null) throw new Error(`Task ${id} holds no worktree`);
  return Worktree.holding(root, delivery.folder);
}

/** Where the task lands, and what it starts from: its work so far, or else its lane's, or else the tip. */
export async function findStart(work: Work, around: Surroundings): Promise<Pick<Delivery, "target" | "patch">> {
  const { root, delivery, placement, run } = work;
  const keepers = keepersFor(work, around);
  if (!delivery && placement.stacks && placement.lane !== undefined)
    return joinLane(work, placement.lane, around.tasksOf(root), keepers);
  if (!delivery) return findTarget(root, placement.git, keepers).then(({ target, tip }) => ({ target, patch: tip }));
  const { target, patch, lane } = delivery;
  const isChecked = !work.fresh && run?.landing;
  if (!work.startOver && (patch.from !== patch.to || isChecked)) return { target, patch };
  const floor = lane && (await floorOf(root, beneath(around.tasksOf(root), lane)));
  return { target, patch: floor ?? (await baseOf(root, target, keepers)) };
}

/** A dependency whose commit the base lacks, though its card is Done. After a rebase the trailer still finds it. */
export async function missingDependency(
  root: string,
  card: Card,
  cards: readonly Card[],
  base: string,
): Promise<Card | undefined> {
  const commits = new Map(readFinished(root).map(({ id, commit }) => [id, commit]));
  for (const other of cards.filter(({ names }) => names.some((name) => card.dependencies.includes(name)))) {
    const commit = commits.get(other.id ?? "");
    if (commit && !(await isAncestor(root, commit, base)) && !(await commitOfTask(root, base, other.id ?? "")))
      return other;
  }
  return undefined;
}

/** Where a task's outputs are while no step needs them. They outlast a run, since the next may go on from its steps. */
const outputsOf = ({ root, id }: Work) => projectPath(root, "runs", id, "outputs");

const keepsOutputs = ({ run, placement }: Delivering) => run.plan.workflow.name !== undefined && !placement.inPlace;

export async function takeWorktree(work: Work, settings: Settings, start: Pick<Delivery, "target" | "patch">) {
  const worktree = await Worktree.numbered(work.root, settings.worktrees, work.worktree ?? 1);
  await worktree.take(start.patch);
  await withdrawOutputs(worktree);
  if (work.startOver || !work.run) removePath(outputsOf(work));
  await provide(worktree, settings);
  await bringDependencies(worktree, outputsOf(work));
  return { ...start, folder: worktree.folder, takenAt: Date.now() };
}

/** A runner does its own. Then only Git's hooks need it here, and it never runs on what a box has sent back. */
function isSetUpHere(work: Delivering, { repository }: Worktree): boolean {
  const { from, to } = work.delivery.patch;
  if (runnerOf(work) === null) return true;
  return from === to && commitHooks(repository).length > 0;
}

/** Puts the right tree in the worktree for the next process. Returns the set-up commands that must run first. */
export async function readyWorktree(work: Delivering): Promise<string[]> {
  const { run, delivery, placement } = work;
  const { settings, workflow } = run.plan;
  const kind = workflow.steps[run.step]?.kind;
  if (placement.inPlace && (kind === "agent" || kind === "command")) return [];
  const worktree = await worktreeOf(work);
  const hold = () =>
    worktree.hold(kind === "baseline" ? { ...delivery.patch, to: delivery.patch.from } : delivery.patch);
  const isCheck = kind === "checks" || kind === "baseline";
  if (run.setup?.left.length === 0) await afterSetup(worktree, settings, run.setup.ok, hold);
  else if (!run.setup && run.item === 0) {
    // The base may not ignore what the work does, and then holding it would clear that away.
    if (keepsOutputs(work) && kind === "baseline") await hideOutputs(worktree, outputsOf(work));
    await hold();
    const commands = isSetUpHere(work, worktree) ? await setupNeeded(worktree, settings.setup) : [];
    if (commands.length > 0) {
      // Whatever is there after set-up is taken for set-up's own.
      await withdrawOutputs(worktree);
      return commands;
    }
  }
  if (keepsOutputs(work) && !run.setup?.left.length && run.item === 0)
    await (isCheck ? hideOutputs : bringOutputs)(worktree, outputsOf(work));
  worktree.touched();
  return [];
}

/** A sandboxed agent cannot stage anything, so what is staged then is the person's. */
async function claimedPaths(
  { root, run, delivery }: Delivering,
  { repository }: Worktree,
  named: readonly string[],
): Promise<string[] | null> {
  if (run.plan.type !== "agent") return null;
  const { dirty } =
    run.plan.settings.access === "full" ? await statusOf(root, ["--untracked-files=no"]) : { dirty: [] };
  const staged = dirty.flatMap(({ path, staged }) =>
    staged === null ? [] : relative(root, join(repository.top, path)),
  );
  return [...delivery.named, ...named, ...staged];
}

/** `spans` are those of a task that works in place. */
export async function measurePatch(work: Delivering, spans: Work["spans"], named: readonly string[]) {
  const { root, id, generation, delivery, placement, next, run } = work;
  const worktree = await worktreeOf(work);
  if (placement.inPlace) {
    const whole = delivery.inherited ? spans.slice(-1).map(({ to }) => ({ from: delivery.patch.from, to })) : spans;
    return {
      ...(await harvest(worktree, delivery.patch, whole, await claimedPaths(work, worktree, named))),
      stranded: null,
    };
  }
  const keep = join(runFolder(root, id, generation), "stranded");
  const captured = await capture(worktree, delivery.patch, delivery.takenAt, keep);
  // Between two turns of the agent its scratch files stay.
  const goesOn = next.kind === "step" && run.plan.workflow.steps[run.step]?.kind === "agent";
  if (!goesOn && !keepsOutputs(work) && run.plan.settings.verify.length > 0)
    await sweepIgnored(worktree, delivery.takenAt, join(runFolder(root, id, generation), "ignored"));
  const kept = listFolder(keep);
  const stranded: Measurement["stranded"] =
    kept.length === 0
      ? null
      : `Its changes under ${listed(kept)} are left out of its commit: they are in another repository, in the board's folder, of your own untracked files, or of files that set-up made. They are kept in ${keep}.`;
  return { ...captured, conflicts: stillInConflict(worktree, delivery.conflicts), stranded };
}

/** Work that has not landed goes on a ref before its worktree is used for anything else. */
export async function pinWork({
  root,
  id,
  generation,
  delivery: { patch, made, landed, folder },
}: Delivering): Promise<void> {
  // What landed may be an earlier run's commit, which reached the remote unseen.
  const hasLanded = landed && (landed.commit === null || (made?.commit === landed.commit && made.tree === patch.to));
  if (hasLanded || folder === null) return;
  if (patch.from !== patch.to) await keepWork(root, `${id}/${generation}`, patch);
  if (made) await keepCommit(root, `${id}/${generation}.commit`, made.commit);
}

/** It goes back clean, so that anything found in it later is known to be someone else's. */
export async function returnWorktree(work: Delivering): Promise<void> {
  const { patch, folder, landed } = work.delivery;
  if (folder === null) return;
  const worktree = await worktreeOf(work);
  await withdrawOutputs(worktree);
  if (work.next.kind === "finish" && keepsOutputs(work)) thinOutputs(outputsOf(work));
  await worktree.leave(patch, landed?.commit);
}

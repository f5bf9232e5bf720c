/** Where a lane's task starts, and how its checked work becomes a provisional commit. */
import type { Answer, Delivery, InLane, Patch } from "../../machines/rules/delivery.ts";
import { beneath, footingOf, hasOutrunGate, headOf, placeOn, topOf } from "../../machines/rules/stack.ts";
import type { TaskStatus } from "../../machines/rules/status.ts";
import type { Delivering, Work } from "../../machines/rules/work.ts";
import { concernsOf } from "../../machines/worker/review.ts";
import { Failure } from "../../runtime/errors.ts";
import type { Keepers } from "../git/kept.ts";
import { showOnBranch } from "../git/lane-branch.ts";
import { keepCommit } from "../git/refs.ts";
import { lookUp } from "../git/repository.ts";
import { findTarget } from "../git/target.ts";
import { commitTree, isAncestor } from "../git/trees.ts";
import { readFinished } from "../state/published.ts";
import { readCheckpoint } from "../state/runs.ts";
import { branchOf } from "./branch.ts";
import { readLanes } from "./settings.ts";

/** An empty patch on the topmost provisional commit of these; null if they hold none. */
export async function floorOf(root: string, layers: readonly { lane: InLane }[]): Promise<Patch | null> {
  const head = headOf(layers);
  return head === null ? null : (await lookUp(root, head)).tip;
}

const restingOn = (layers: readonly (TaskStatus & { lane: InLane })[]): InLane["under"] => {
  const top = topOf(layers);
  return top ? { id: top.id, title: top.title } : null;
};

/** A task lands where those beneath it will, whichever branch is checked out by now. */
export async function joinLane(
  { root, id, placement }: Work,
  name: string,
  tasks: readonly TaskStatus[],
  keepers: Keepers,
): Promise<Pick<Delivery, "target" | "patch" | "lane">> {
  const others = tasks.filter((task) => task.id !== id);
  const footing = footingOf(others, readLanes(root), name);
  const branch = branchOf(name);
  const lane = { name, branch, ...placeOn(others, footing, name), under: restingOn(footing) };
  const inherited = footing[0] && readCheckpoint(root, footing[0].id)?.work.delivery?.target;
  const floor = await floorOf(root, footing);
  if (inherited && floor) return { target: inherited, patch: floor, lane };
  const { target, tip } = await findTarget(root, placement.git, keepers);
  if (target.branch === `refs/heads/${branch}`)
    throw new Failure("git", `${branch} is checked out, and a lane cannot land on itself.`, "Switch to another.");
  return { target, patch: floor ?? tip, lane };
}

export interface Footing {
  lane: InLane;
  /** Null for the target's tip. */
  floor: Patch | null;
  since: string | null;
}

/** What the task's provisional commit goes on; null if it is to land instead. Ask before looking at the target. */
export async function footingFor(work: Delivering, tasks: readonly TaskStatus[]): Promise<Footing | null> {
  const { root, delivery, generation, run } = work;
  if (!delivery.lane) return null;
  const { cleared, under, ...rest } = delivery.lane;
  const layers = beneath(tasks, delivery.lane);
  const finished = readFinished(root);
  const isGone = under !== null && ![...layers, ...finished].some(({ id }) => id === under.id);
  const lane: InLane = {
    ...rest,
    under: restingOn(layers),
    ...(isGone && { lacks: under.title }),
    gate: run.plan.type === "gate" || undefined,
  };
  // A landing that has got as far as a commit goes on, though a lost store has forgotten who allowed it.
  const mayLand = cleared === true || delivery.made?.generation === generation;
  const isUnseen = !run.approved && hasOutrunGate(tasks, work.id, revisionNow(work));
  if (mayLand && layers.length === 0 && !isUnseen && concernsOf(work, lane).length === 0) return null;
  return { lane, floor: await floorOf(root, layers), since: finished.at(-1)?.id ?? null };
}

/** It changes whenever an agent or a command has had another go at the work. */
function revisionNow({ generation, run }: Delivering): string {
  const isCheck = (step: string) => ["checks", "baseline"].includes(run.plan.workflow.steps[step]?.kind ?? "");
  return `${generation}.${run.processes.filter(({ step }) => !isCheck(step)).length}`;
}

/** Its provisional commit, if a person has merged that themselves and the work has not changed since. */
export async function mergedByHand(work: Delivering, tip: Patch): Promise<string | null> {
  const { commit, revision } = work.delivery.lane?.stacked ?? {};
  if (!commit || revision !== revisionNow(work) || tip.base === work.delivery.target.origin) return null;
  return (await isAncestor(work.root, commit, tip.base)) ? commit : null;
}

/** Hooks, signing and the `CLT-Run` trailer, which proves that a task has landed, are for the commit that lands. */
export async function stack(work: Delivering, patch: Patch, footing: Footing, description: string): Promise<Answer> {
  const { root, id, generation } = work;
  const { lane, floor, since } = footing;
  const text = `${description}\n\nCLT-Lane: ${lane.branch}\nCLT-Stacked: ${id}/${generation}\n`;
  const commit = patch.from === patch.to ? null : await commitTree(root, patch.to, text, [patch.base]);
  if (commit) await keepCommit(root, `${id}/${generation}.lane`, commit);
  const stacked = {
    commit,
    on: floor?.base ?? null,
    since,
    revision: revisionNow(work),
    concerns: concernsOf(work, lane),
  };
  return { kind: "stacked", lane: { ...lane, stacked } };
}

/**
 * Goes by the checkpoints, which are ahead of the statuses when two tasks of a lane end together. Nothing rests on the
 * branch, so one that Git will not move holds nothing up; `clt lane list` says how it stands.
 */
export async function showLane(root: string, { name, branch }: InLane, tasks: () => TaskStatus[]): Promise<void> {
  const head = () => {
    const ids = tasks().flatMap(({ id, placement }) => (placement.lane === name ? id : []));
    const places = ids.flatMap((id) => readCheckpoint(root, id)?.work.delivery?.lane ?? []);
    return headOf(places.sort((a, b) => a.position - b.position).map((lane) => ({ lane })));
  };
  await showOnBranch(root, branch, head).catch((error: unknown) => {
    if (!(error instanceof Failure)) throw error;
  });
}

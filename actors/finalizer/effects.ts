import type { FinalizerEffects, FinalizerResult } from "../../machines/finalizer.ts";
import { branchName, type Answer, type Patch } from "../../machines/rules/delivery.ts";
import type { TaskStatus } from "../../machines/rules/status.ts";
import { sightingOf } from "../../machines/rules/survey.ts";
import type { Card } from "../../machines/rules/task.ts";
import type { Delivering } from "../../machines/rules/work.ts";
import { canMend } from "../../machines/rules/workflow.ts";
import { explain, Failure, isTrouble } from "../../runtime/errors.ts";
import { readBoard } from "../board/board.ts";
import { mirrorMove } from "../board/mirror.ts";
import { hasBoard } from "../board/root.ts";
import { advance, clearOwnLock } from "../git/advance.ts";
import { commit, movedIn, type BoardMove } from "../git/commit.ts";
import type { Keepers } from "../git/kept.ts";
import { rebase } from "../git/patches.ts";
import { boardOf, lookUp, repositoryOf } from "../git/repository.ts";
import { baseOf, noteRemoteTip, pushCommit, tipOf } from "../git/target.ts";
import { changesBetween, commitOfTask, commitsIn, isAncestor, literally } from "../git/trees.ts";
import { footingFor, mergedByHand, stack } from "../lanes/stacking.ts";
import { redactor } from "../redact.ts";
import { readFinished } from "../state/published.ts";
import { requireEnv, type Performers, type Surroundings } from "../surroundings.ts";
import { asksOtherwise, cardToFinish, finalChange, requestedHalt } from "../worker/cards.ts";
import { keepersFor, worktreeOf } from "../worker/workplace.ts";
import { commitMessage, describeWork } from "./message.ts";
import { openPullRequest } from "./pull-request.ts";

/** A hook that fixes files and then refuses, as many do, is given this many goes before the agent is told. */
const rewritesMax = 3;

type Result = Omit<FinalizerResult, "type">;
type Effect = (
  work: Delivering,
  keepers: Keepers,
  redact: (text: string) => string,
  tasks: () => TaskStatus[],
) => Promise<Result>;

const liveCard = (work: Delivering): Card | undefined =>
  hasBoard(work.root) ? cardToFinish(readBoard(work.root), work) : undefined;

/** Asked just before each step that cannot be taken back. */
function objection(work: Delivering): Answer | null {
  const card = liveCard(work);
  const sighting = sightingOf(card);
  if (requestedHalt(work) || sighting === "taken") return { kind: "withdrawn" };
  if (sighting === "vanished" && !work.run.approved) return { kind: "vanished" };
  return card && asksOtherwise(work, card) ? { kind: "edited" } : null;
}

/** A pull request holds no board change, or any two of them would conflict. */
const boardMove =
  (work: Delivering): BoardMove =>
  async (folder) => {
    const card = work.placement.git === "pr" ? undefined : liveCard(work);
    return card !== undefined && mirrorMove(folder, card, work.fingerprint, finalChange(work, card));
  };

/** With a waived check, or none, there is nothing that checking again could tell. */
const mustRecheck = ({ run }: Delivering): boolean => run.checks?.result === "passed";

const fits = ({ delivery: { made }, generation }: Delivering, patch: Patch): boolean =>
  made?.base === patch.base && made.tree === patch.to && made.generation === generation;

function madeCommit({ delivery: { made }, id }: Delivering): string {
  if (!made) throw new Error(`Task ${id} has no commit to publish`);
  return made.commit;
}

async function advanceBranch(work: Delivering, old: string, to: string, keepers: Keepers): Promise<boolean> {
  const { root, delivery, placement } = work;
  const { target, patch } = delivery;
  const own = placement.inPlace ? (await changesBetween(root, patch.from, patch.to)).map(({ path }) => path) : [];
  const files = old === patch.base && to === delivery.made?.commit ? patch.to : null;
  const moveIn = async (staged: string) => movedIn(await worktreeOf(work), to, staged, boardMove(work));
  return advance(root, { branch: target.branch, old, commit: to, files, own, moveIn }, keepers);
}

/** After a push, the local branch follows if it can. Returns why it could not. */
async function catchUp(work: Delivering, pushed: string, keepers: Keepers): Promise<string | null> {
  const { root, id, delivery } = work;
  const { repository, tip } = await lookUp(root, delivery.target.branch);
  if (await isAncestor(root, pushed, tip.base)) return null;
  if (!(await isAncestor(root, tip.base, pushed))) return "It has commits that the remote lacks.";
  // Only our own moves are on the live board already.
  const ours = new Set([id, ...readFinished(root).map((task) => task.id)]);
  const onBoard = await commitsIn(root, [`${tip.base}..${pushed}`, "--", literally(boardOf(repository))]);
  if (onBoard.some(({ task }) => !ours.has(task ?? ""))) return "Someone else has changed the board there.";
  for (let tries = 0; tries < 3; tries++) if (await advanceBranch(work, tip.base, pushed, keepers)) return null;
  return "It was in use.";
}

async function landedAs(work: Delivering, found: string, tip: Patch, keepers: Keepers): Promise<Result> {
  const { id, generation, delivery } = work;
  const { target, made, patch } = delivery;
  const isOvertaken = made?.commit === found && made.generation < generation && made.tree !== patch.to;
  const overtaken =
    isOvertaken && `That commit is an earlier run's. The later work is only on refs/clt/work/${id}/${generation}.`;
  if (!target.remote) return { next: { kind: "landed", commit: found, remark: overtaken || null } };
  await noteRemoteTip(work.root, target, tip.base);
  const behind = await catchUp(work, found, keepers).catch(explain);
  const left = behind && `Your branch ${branchName(target.branch)} was left as it is, to be pulled. ${behind}`;
  return { next: { kind: "landed", commit: found, remark: [overtaken, left].filter(Boolean).join(" ") || null } };
}

/** A commit of this task's on the tip, whichever daemon put it there, is the proof that it has landed. */
async function findLanded(
  { root, id, delivery: { target, made, runsBefore } }: Delivering,
  tip: Patch,
): Promise<string | null> {
  if (tip.base === target.origin || tip.base === made?.commit) return tip.base === made?.commit ? tip.base : null;
  return commitOfTask(root, `${target.origin}..${tip.base}`, id, made?.commit, runsBefore);
}

const look: Effect = async (work, keepers, redact, tasks) => {
  const { root, delivery, placement } = work;
  await keepers.settle();
  const footing = await footingFor(work, tasks());
  // A lane goes on while its remote is out of reach, unless a push may have got there.
  const tip = await (footing && !delivery.made ? baseOf : tipOf)(root, delivery.target, keepers);
  await clearOwnLock(await repositoryOf(root));
  const found = (await findLanded(work, tip)) ?? (await mergedByHand(work, tip));
  if (found) return landedAs(work, found, tip, keepers);
  const onto = footing?.floor ?? tip;
  const isCurrent = onto.base === delivery.patch.base;
  if (!footing && fits(work, delivery.patch) && (isCurrent || placement.git === "pr")) return { next: "publish" };
  const commitAs = async (patch: Patch) =>
    footing ? (objection(work) ?? stack(work, patch, footing, describeWork(work, redact))) : "commit";
  if (isCurrent) return { next: await commitAs(delivery.patch) };
  const { patch, conflicts, differs } = await rebase(await worktreeOf(work), delivery.patch, onto);
  // Only an agent in a worktree can be left with conflict markers to resolve.
  const keepsMarkers = !placement.inPlace && canMend(work.run.plan.workflow);
  if (conflicts.length > 0) return { ...(keepsMarkers && { patch }), next: { kind: "conflict", files: conflicts } };
  return { patch, next: differs && mustRecheck(work) ? { kind: "stale", byHook: false } : await commitAs(patch) };
};

const makeCommit: Effect = async (work, keepers, redact) => {
  const { delivery, generation } = work;
  await keepers.settle();
  const objected = objection(work);
  if (objected) return { next: objected };
  const ended = await commit(
    await worktreeOf(work),
    delivery.patch,
    commitMessage(work, redact),
    boardMove(work),
    keepers,
  );
  if (ended.kind === "empty") return { next: { kind: "landed", commit: null, remark: null } };
  const patch = { ...delivery.patch, to: ended.tree };
  const isRewritten = patch.to !== delivery.patch.to;
  if (ended.kind === "refused") {
    const again = isRewritten && delivery.rewrites < rewritesMax;
    return { patch, next: again ? { kind: "stale", byHook: true } : { kind: "rejected", output: ended.output } };
  }
  const made = { commit: ended.commit, base: patch.base, tree: patch.to, generation };
  return { patch, made, next: isRewritten && mustRecheck(work) ? { kind: "stale", byHook: true } : "publish" };
};

const land: Effect = async (work, keepers) => {
  await keepers.settle();
  const made = madeCommit(work);
  // After a crash it may have landed already, and then a person's word comes too late.
  const objected = objection(work);
  if (objected) {
    const tip = await tipOf(work.root, work.delivery.target, keepers);
    return { next: (await findLanded(work, tip)) ? "look" : objected };
  }
  const moved = await advanceBranch(work, work.delivery.patch.base, made, keepers);
  return { next: moved ? { kind: "landed", commit: made, remark: null } : "look" };
};

/** From the worktree, with the commit checked out, so that a pre-push hook tests what is pushed. */
async function pushTo(work: Delivering, ref: string, keepers: Keepers): Promise<string | null> {
  const worktree = await worktreeOf(work);
  const { tip } = await lookUp(work.root, madeCommit(work));
  await worktree.hold(tip);
  worktree.touched();
  return pushCommit(work.root, worktree.top, work.delivery.target.remote?.url ?? "", tip.base, ref, keepers);
}

/** Whatever the push says, the remote itself is asked. */
const push: Effect = async (work, keepers) => {
  const { root, delivery } = work;
  await keepers.settle();
  const objected = objection(work);
  const refusal = objected ? null : await pushTo(work, delivery.target.remote?.ref ?? "", keepers).catch(explain);
  const tip = await tipOf(root, delivery.target, keepers);
  const found = await findLanded(work, tip);
  if (found) return landedAs(work, found, tip, keepers);
  if (objected || tip.base !== delivery.patch.base) return { next: objected ?? "look" };
  throw new Failure("remote", `The push did not go through: ${refusal ?? "the remote does not have the commit."}`);
};

const propose: Effect = async (work, keepers, redact) => {
  await keepers.settle();
  const objected = objection(work);
  if (objected) return { next: objected };
  const branch = `clt/${work.id}-${madeCommit(work).slice(0, 7)}`;
  const refusal = await pushTo(work, `refs/heads/${branch}`, keepers);
  if (refusal) throw new Failure("remote", `The push did not go through: ${refusal}`);
  return { next: { kind: "proposed", url: await openPullRequest(work, branch, describeWork(work, redact), keepers) } };
};

export function finalizerEffects(around: Surroundings): Performers<FinalizerEffects, FinalizerResult> {
  /** Whatever the world puts in the way is an answer, so that the merge queue moves on. */
  const performer = (effect: Effect) => async (work: Delivering) => {
    const redact = redactor(requireEnv(around, work));
    try {
      return {
        type: "done",
        ...(await effect(work, keepersFor(work, around), redact, () => around.tasksOf(work.root))),
      } as const;
    } catch (error) {
      if (!isTrouble(error)) throw error;
      const lead = error instanceof Failure && error.code === "remote" ? "PUSH-PENDING." : "It cannot land yet.";
      return { type: "done", next: { kind: "waiting", reason: `${lead} ${redact(explain(error))}` } } as const;
    }
  };
  return {
    look: performer(look),
    commit: performer(makeCommit),
    land: performer(land),
    push: performer(push),
    propose: performer(propose),
  };
}

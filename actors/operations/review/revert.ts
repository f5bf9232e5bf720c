import { branchName } from "../../../machines/rules/delivery.ts";
import { reverted } from "../../../machines/rules/readiness.ts";
import { hasTurn, isActive } from "../../../machines/rules/status.ts";
import type { Work } from "../../../machines/rules/work.ts";
import { Failure } from "../../../runtime/errors.ts";
import { changeBoard } from "../../board/board.ts";
import { lookUp } from "../../git/repository.ts";
import { requireReversible, takeBack } from "../../git/diffs.ts";
import { rescue } from "../../git/refs.ts";
import { forgetFinished, readFinished } from "../../state/published.ts";
import { leaveRequest } from "../../state/requests.ts";
import { latestRun, writeRun } from "../../state/runs.ts";
import { ownCard, reopening } from "../../worker/cards.ts";
import { daemonOf, findOrder, follow, lookAt, place, summarise, type OrderCall, type Summary } from "../runs/orders.ts";
import { refusal, type Standing } from "../runs/standing.ts";
import type { InputOf } from "./index.ts";

/** For work that lies uncommitted in the checkout, which is recorded on a rescue ref first. */
export async function takeBackFromCheckout(
  { root, status }: Standing,
  { id, generation, spans, placement }: Work,
): Promise<void> {
  if (!placement.inPlace) return;
  if (spans.length === 0)
    throw new Failure(
      "no-repository",
      "It ran outside a Git repository, so its changes were not recorded.",
      "Undo them by hand.",
    );
  if (spans.every(({ from, to }) => from === to)) return;
  const busy = status.tasks.find((task) => hasTurn(task) && task.placement.inPlace);
  if (busy)
    throw new Failure("busy", `"${busy.title}" is at work in the checkout.`, "Let it finish, or stop it first.");
  await rescue(root, `${id}/${generation}.reverted`);
  await takeBack(root, spans);
}

/** Its work is in no commit: it is taken out of the checkout, or simply left on its ref. */
async function revertUnlanded(standing: Standing, work: Work, call: OrderCall): Promise<void> {
  const { root, id } = work;
  await takeBackFromCheckout(standing, work);
  await changeBoard(root, ({ board, change }) => {
    if (standing.status.tasks.some((task) => task.id === id)) leaveRequest(root, { task: id, action: "release" });
    const card = ownCard(board, id);
    if (card) change(card, card.error ? { status: "todo" } : reopening(`${reverted}.`, standing.status.working));
  });
  forgetFinished(root, id);
  const daemon = daemonOf(call);
  await lookAt(call);
  await daemon.until(() => !daemon.tree.isHalting(root) && daemon.tree.hasLooked(root), call.signal);
  const ended = latestRun(root, id)?.work;
  if (ended) writeRun({ ...ended, takenBack: true });
}

/** The new commit goes where the old one went, so that branch must be the one checked out. */
async function requireSameBranch(root: string, work: Work | undefined): Promise<void> {
  const branch = work?.delivery?.target.branch;
  if (branch === undefined || (await lookUp(root)).repository.head === branch) return;
  throw new Failure("git", `Its commit landed on ${branchName(branch)}.`, "Switch to that branch first.");
}

export async function revert({ task }: InputOf<"revert">, call: OrderCall): Promise<Summary> {
  const { root } = call;
  if (findOrder(daemonOf(call).tree.project(root), call.id)) return follow(call, false);
  const standing = await lookAt(call);
  const target = standing.find(task);
  const { id, card, readiness } = target;
  const { started } = readiness;
  if (started && isActive(started))
    throw new Failure("busy", `"${target.title}" is running.`, `Stop it first: clt stop ${id}`);
  if (card?.subtasks)
    throw new Failure("not-possible", `"${target.title}" is a goal.`, "Revert its subtasks, each by itself.");
  const work = id === null ? undefined : latestRun(root, id)?.work;
  // The list of finished tasks outlasts their run folders.
  const finished = started ? undefined : readFinished(root).find((one) => one.id === id);
  const commit = finished?.commit;
  if (id === null || !card || !(started ?? finished) || !(commit ?? work))
    throw refusal(target, "has no change on record to take back");
  call.progress({ repeatWith: { task: { id } } });

  if (commit) {
    await requireSameBranch(root, work);
    await requireReversible(root, commit);
    const options = { git: work?.placement.git ?? "commit", isolation: "worktree" } as const;
    await place(call, { id: call.id, task: id, options, reverts: { commit, stop: standing.status.working } });
    return follow(call, false);
  }
  if (work) await revertUnlanded(standing, work, call);
  call.progress({
    kind: "task",
    id,
    title: target.title,
    phase: "done",
    reason: `${work?.changed === 0 ? "It had changed nothing" : "Its change is taken back"}, and its card is in Todo again.`,
    until: null,
  });
  return summarise(call, { task: id, worked: [id], ended: 0 });
}

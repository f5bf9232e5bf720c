import type { Span } from "../../../machines/rules/delivery.ts";
import { beneath } from "../../../machines/rules/stack.ts";
import { hasTurn } from "../../../machines/rules/status.ts";
import { changesOf, type Work } from "../../../machines/rules/work.ts";
import { Failure } from "../../../runtime/errors.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { dropIndexes, snapshot } from "../../git/snapshots.ts";
import { Worktree } from "../../git/worktree.ts";
import { latestRun } from "../../state/runs.ts";
import { diffOf } from "../lanes/diff.ts";
import type { Call } from "../operation.ts";
import { ranAs, Standing, type Target } from "../runs/standing.ts";
import type { InputOf } from "./index.ts";
import { shownPatch } from "./revision.ts";

/** What a task that is still at work has changed up to this moment. */
async function changesSoFar(work: Work, call: Call): Promise<Span[]> {
  const { root, spans, delivery, placement, run } = work;
  const last = spans.at(-1);
  if (!placement.inPlace && delivery?.folder && run?.plan.workflow.steps[run.step]?.kind !== "baseline") {
    return [{ from: delivery.patch.from, to: await (await Worktree.holding(root, delivery.folder)).peek() }];
  }
  if (!last || delivery) return changesOf(work);
  try {
    return [...spans.slice(0, -1), { from: last.from, to: (await snapshot(root)) ?? last.to }];
  } finally {
    if (!call.daemon) dropIndexes(root);
  }
}

async function spansOf({ card, readiness: { started } }: Target, work: Work, call: Call): Promise<Span[]> {
  // With Git on, a goal's work is its subtasks' commits.
  if (work.delivery && card?.subtasks) {
    const done = card.subtasks.flatMap(({ id }) => (id && latestRun(work.root, id)) || []);
    return done.sort((a, b) => a.at - b.at).flatMap((record) => changesOf(record.work));
  }
  const isAtWork = started && (hasTurn(started) || started.phase === "subtasks") && work.next.kind === "step";
  return isAtWork ? changesSoFar(work, call) : changesOf(work);
}

export async function diff({ task, stat, sinceApproval }: InputOf<"diff">, call: Call) {
  const { root } = call;
  await reviveDaemon(call);
  const standing = new Standing(call);
  const target = standing.find(task);
  const id = ranAs(target, root);
  const work = latestRun(root, id)?.work;
  if (!work || changesOf(work).length === 0) {
    const message = `"${target.title}" ran outside a Git repository, so its changes were not recorded.`;
    throw new Failure("no-repository", message, "`git init` makes that possible for later tasks.");
  }
  // A gate has no work of its own, and is about all that its lane holds.
  const lane = work.run?.plan.type === "gate" && !sinceApproval && target.readiness.started?.lane;
  if (lane) return { id, ...(await diffOf(beneath(standing.status.tasks, lane), stat, call)) };
  const spans = sinceApproval ? work.delivery?.repairs : await spansOf(target, work, call);
  if (!spans)
    throw new Failure(
      "not-found",
      `"${target.title}" has not been repaired since an approval.`,
      "Leave out --since-approval.",
    );
  return { id, ...(await shownPatch(spans, [work], stat, call)) };
}

import { delivering, type Work } from "../../machines/rules/work.ts";
import { runnerOf } from "../../machines/worker/away.ts";
import type { WorkerEffects, WorkerResult } from "../../machines/worker/events.ts";
import type { PendingEffect } from "../../runtime/actor.ts";
import { explain, Failure } from "../../runtime/errors.ts";
import { removePath } from "../../runtime/files.ts";
import { changeBoard, readBoard } from "../board/board.ts";
import { hasBoard } from "../board/root.ts";
import { viewPullRequest } from "../finalizer/pull-request.ts";
import { checkOutCopy } from "../git/base-copy.ts";
import { changedFiles } from "../git/diffs.ts";
import { keepWork } from "../git/refs.ts";
import { expectChanges, snapshot } from "../git/snapshots.ts";
import { showLane } from "../lanes/stacking.ts";
import { noteTurn } from "../lanes/turns.ts";
import { remember, rememberRun } from "../memory/worker.ts";
import { redactor } from "../redact.ts";
import { runFolder } from "../state/paths.ts";
import { forgetFinished, rememberFinished } from "../state/published.ts";
import { checkpointPath } from "../state/requests.ts";
import { baseFolder, leftOutOf, setBaseRoot, writeCheckpoint, writeRun } from "../state/runs.ts";
import { closeLedger } from "../state/vouching.ts";
import type { Performers, Surroundings } from "../surroundings.ts";
import { completeCard, isAccepted, markCard, postAll, requestedHalt } from "./cards.ts";
import { findTampering, findTamperingInPatch } from "./guard.ts";
import { stopChangedCards } from "./guard-cards.ts";
import { open } from "./open.ts";
import { keepersFor, measurePatch, pinWork, readyWorktree, returnWorktree } from "./workplace.ts";

const folderOf = ({ root, id, generation }: Work) => runFolder(root, id, generation);

async function openInTurn(work: Work, around: Surroundings): Promise<WorkerResult> {
  const { root, placement } = work;
  const result = await open(work, around);
  if (result.type === "opened" && result.plan && placement.lane !== undefined) noteTurn(root, placement.lane);
  return result;
}

async function prepare(work: Work): Promise<WorkerResult> {
  const { root, run, spans, delivery, next } = work;
  if (delivery && next.kind === "step") {
    const commands = await readyWorktree(delivering(work));
    if (commands.length > 0) return { type: "needsSetup", commands };
  } else if (
    !delivery &&
    run?.plan.workflow.steps[run.step]?.kind === "baseline" &&
    run.item === 0 &&
    spans[0] &&
    runnerOf(work) === null
  ) {
    setBaseRoot(
      folderOf(work),
      await checkOutCopy(root, spans[0].from, baseFolder(folderOf(work)), run.plan.settings.setup.length === 0),
    );
  }
  const halt = requestedHalt(work);
  if (halt) return { type: "taken", halt };
  writeCheckpoint(work);
  expectChanges(root);
  return { type: "prepared" };
}

async function measure(work: Work): Promise<WorkerResult> {
  const { root, id, run, delivery, placement } = work;
  const last = work.spans.at(-1);
  const tree = last ? await snapshot(root) : null;
  const span = last && { from: last.from, to: tree ?? last.to };
  const spans = span ? [...work.spans.slice(0, -1), span] : [];
  if (span && span.to !== last.to) await keepWork(root, `${id}/${work.generation}.${spans.length}`, span);
  const inCheckout = await changedFiles(root, spans);
  const byCommand =
    run?.plan.type === "agent" && run.plan.workflow.steps[run.processes.at(-1)?.step ?? ""]?.kind === "command";
  const named = delivery && span && byCommand ? await changedFiles(root, [{ from: last.to, to: span.to }]) : [];
  const { files, ...found } = delivery
    ? await measurePatch(delivering(work), spans, named)
    : { files: inCheckout, patch: null, conflicts: [], stranded: null };
  const tampered = placement.inPlace
    ? findTampering(work, inCheckout, run?.plan.type === "agent" ? cardsOf(root) : [])
    : await findTamperingInPatch(work, files, found.patch);
  const stranded = found.stranded ?? leftOutOf(folderOf(work));
  return { type: "measured", tree, changed: files.length, tampered, named, ...found, stranded };
}

const cardsOf = (root: string) => (hasBoard(root) ? readBoard(root).all() : []);

/** The board is written first, and the checkpoint goes last, so that a crash in between only repeats this. */
async function record(work: Work, around: Surroundings): Promise<WorkerResult> {
  const { root, id, fingerprint, next, run, delivery, reverts } = work;
  if (run && delivery) await pinWork(delivering(work));
  if (work.tampered.length > 0 && !isAccepted(work) && hasBoard(root))
    await changeBoard(root, (edit) => stopChangedCards(edit, work));
  let result: WorkerResult = { type: "recorded" };
  if (run && next.kind !== "release") {
    result = await onBoard(work, next.kind === "finish" ? completeCard : markCard);
    if (result.type !== "recorded") return result;
  }
  if (next.kind === "finish" && reverts) forgetFinished(root, id);
  else if (next.kind === "finish")
    rememberFinished(root, { id, fingerprint, commit: delivery?.landed?.commit ?? undefined });
  if (run) {
    writeRun(work);
    await rememberRun(work, around.envOf(root, work.order) ?? {});
    removePath(baseFolder(folderOf(work)));
  }
  if (next.kind === "finish" || next.kind === "release") removePath(checkpointPath(root, id));
  else if (run) writeCheckpoint({ ...work, worktree: null, delivery: delivery && { ...delivery, folder: null } });
  if (next.kind === "finish" || next.kind === "release") closeLedger(root, id);
  around.runners.settle(work);
  if (delivery?.lane) await showLane(root, delivery.lane, () => around.tasksOf(root));
  // Failing that, the next task to take the worktree rescues what is in it.
  if (run && delivery) await returnWorktree(delivering(work)).catch(() => {});
  return result;
}

/** `git clean`, or a branch switch, can take the whole board away. That is a vanished card, not a fault to wait out. */
function onBoard(work: Work, write: typeof markCard): Promise<WorkerResult> | WorkerResult {
  if (!hasBoard(work.root))
    return work.next.kind === "finish" && !isAccepted(work)
      ? { type: "vanished" }
      : { type: "recorded", unmarked: true };
  return changeBoard(work.root, (edit) => {
    const halt = requestedHalt(work);
    return halt ? { type: "taken", halt } : write(edit, work);
  });
}

/** When Git refuses, the machine is told, so that the task can say so and still be stopped. */
const unlessUnfit = (effect: (work: Work) => Promise<WorkerResult>, around: Surroundings) => (work: Work) =>
  effect(work).catch((error: unknown): WorkerResult => {
    if (!(error instanceof Failure) || (error.code !== "git" && error.code !== "remote")) throw error;
    return { type: "unfit", reason: redactor(around.envOf(work.root, work.order) ?? {})(explain(error)), alone: false };
  });

export const workerOnlyLooks = ({ type }: PendingEffect): boolean => type === "measure" || type === "prepare";

export const workerEffects = (around: Surroundings): Performers<WorkerEffects, WorkerResult> => ({
  open: unlessUnfit((work) => openInTurn(work, around), around),
  prepare: unlessUnfit(prepare, around),
  measure: unlessUnfit(measure, around),
  record: (work) => record(work, around),
  async poll(work) {
    const url = work.delivery?.pullRequest ?? "";
    // Without an answer it is as good as open, and is asked about again.
    const ask = async () => viewPullRequest(work.root, url, keepersFor(work, around));
    return { type: "polled", url, found: await ask().catch(() => ({ state: "open" }) as const) };
  },
  async post({ root, task, postings }) {
    const forBoard = postings.filter(({ kind }) => kind !== "remember");
    if (forBoard.length > 0 && hasBoard(root)) await changeBoard(root, (edit) => postAll(edit, root, task, forBoard));
    await remember(
      root,
      postings.filter((posting) => posting.kind === "remember"),
    );
    return { type: "posted" };
  },
});

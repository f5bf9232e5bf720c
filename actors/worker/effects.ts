import type { Work } from "../../machines/rules/work.ts";
import type { WorkerEffects, WorkerResult } from "../../machines/worker/machine.ts";
import type { PendingEffect } from "../../runtime/actor.ts";
import { removePath } from "../../runtime/files.ts";
import { changeBoard, readBoard } from "../board/board.ts";
import { hasBoard } from "../board/root.ts";
import { changedFiles, checkOutCopy, keepWork, snapshot } from "../git/snapshots.ts";
import { runFolder } from "../state/paths.ts";
import { rememberFinished } from "../state/published.ts";
import { checkpointPath } from "../state/requests.ts";
import { baseFolder, setBaseRoot, writeCheckpoint, writeRun } from "../state/runs.ts";
import type { Performers, Surroundings } from "../surroundings.ts";
import { completeCard, markCard, postAll, requestedHalt } from "./cards.ts";
import { findTampering } from "./guard.ts";
import { open } from "./open.ts";

const folderOf = ({ root, id, generation }: Work) => runFolder(root, id, generation);

async function prepare(work: Work): Promise<WorkerResult> {
  const { root, run, spans } = work;
  if (run?.plan.workflow.steps[run.step]?.kind === "baseline" && run.item === 0 && spans[0]) {
    setBaseRoot(folderOf(work), await checkOutCopy(root, spans[0].from, baseFolder(folderOf(work))));
  }
  const halt = requestedHalt(work);
  if (halt) return { type: "taken", halt };
  writeCheckpoint(work);
  return { type: "prepared" };
}

async function measure(work: Work): Promise<WorkerResult> {
  const { root, id, run } = work;
  const last = work.spans.at(-1);
  const tree = last ? await snapshot(root) : null;
  const span = last && { from: last.from, to: tree ?? last.to };
  const changed = await changedFiles(root, span ? [...work.spans.slice(0, -1), span] : []);
  if (span && span.to !== last.to) await keepWork(root, `${id}/${work.generation}.${work.spans.length}`, span);
  const cards = run?.plan.type === "agent" ? cardsOf(root) : [];
  return { type: "measured", tree, changed: changed.length, tampered: findTampering(work, changed, cards) };
}

const cardsOf = (root: string) => (hasBoard(root) ? readBoard(root).all() : []);

/** The board is written first, and the checkpoint goes last, so that a crash in between only repeats this. */
async function record(work: Work): Promise<WorkerResult> {
  const { root, id, fingerprint, next, run } = work;
  let result: WorkerResult = { type: "recorded" };
  if (run && next.kind !== "release") {
    result = await onBoard(work, next.kind === "finish" ? completeCard : markCard);
    if (result.type !== "recorded") return result;
  }
  if (next.kind === "finish") rememberFinished(root, { id, fingerprint });
  if (run) {
    writeRun(work);
    removePath(baseFolder(folderOf(work)));
  }
  if (next.kind === "finish" || next.kind === "release") removePath(checkpointPath(root, id));
  else if (run) writeCheckpoint(work);
  return result;
}

/** `git clean`, or a branch switch, can take the whole board away. That is a vanished card, not a fault to wait out. */
function onBoard(work: Work, write: typeof markCard): Promise<WorkerResult> | WorkerResult {
  if (!hasBoard(work.root))
    return work.next.kind === "finish" && !work.run?.approved
      ? { type: "vanished" }
      : { type: "recorded", unmarked: true };
  return changeBoard(work.root, (edit) => {
    const halt = requestedHalt(work);
    return halt ? { type: "taken", halt } : write(edit, work);
  });
}

export const workerOnlyLooks = ({ type }: PendingEffect): boolean => type === "measure" || type === "prepare";

export const workerEffects = (around: Surroundings): Performers<WorkerEffects, WorkerResult> => ({
  open: (work) => open(work, around),
  prepare,
  measure,
  record,
  async post({ root, task, postings }) {
    if (hasBoard(root)) await changeBoard(root, (edit) => postAll(edit, task, postings));
    return { type: "posted" };
  },
});

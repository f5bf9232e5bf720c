/** The start of a run: the card moves to Doing, the plan is frozen, and the checkout is recorded. */
import { branchName } from "../../machines/rules/delivery.ts";
import { mayStart, sightingOf, survey } from "../../machines/rules/survey.ts";
import type { Card } from "../../machines/rules/task.ts";
import type { Plan, Work } from "../../machines/rules/work.ts";
import type { WorkerResult } from "../../machines/worker/events.ts";
import { changeBoard, readBoard, type BoardEdit } from "../board/board.ts";
import { loadSettings } from "../config/settings.ts";
import { rescue } from "../git/refs.ts";
import { snapshotWhile } from "../git/snapshots.ts";
import { readLanes, withLaneOptions } from "../lanes/settings.ts";
import { watchMemory, withMemory } from "../memory/worker.ts";
import { redactor, type Env } from "../redact.ts";
import { readFinished } from "../state/published.ts";
import { indexRun, readRun, writeCheckpoint } from "../state/runs.ts";
import { requireEnv, type Surroundings } from "../surroundings.ts";
import { cardToFinish, derivedId, isEdited, oneLine, ownCard, requestedHalt } from "./cards.ts";
import { takeGuard } from "./guard.ts";
import { lineupOf, planFor } from "./plan.ts";
import { findStart, missingDependency, takeWorktree } from "./workplace.ts";

/** A task that has changed what it is judged by goes on being judged by what stood before. */
function planOfNewRun(work: Work, card: Card | undefined, env: Env): Plan | null {
  const earlier = work.run?.plan ?? null;
  if (!card || card.error) return earlier;
  const plan = planFor(card, work, env);
  if (!earlier || work.tampered.length === 0 || !work.placement.inPlace) return plan;
  const { verify, setup, review } = earlier.settings;
  return {
    ...plan,
    type: earlier.type,
    directory: earlier.directory,
    workflow: earlier.workflow,
    casts: earlier.casts,
    files: earlier.files,
    settings: { ...plan.settings, verify, setup, review },
  };
}

/** The board has been unlocked since the card was picked, so it must still be there, and still ready. */
function startCard({ board, change }: BoardEdit, work: Work, around: Surroundings): Card | undefined {
  const { root, id, fingerprint } = work;
  const own = ownCard(board, id);
  if (own?.status === "doing" && !own.claim) return own;
  if (work.reverts) return own && change(own, { status: "doing" });
  const started = around.tasksOf(root).filter((task) => task.id !== id);
  const { judge } = survey({
    cards: board.all(),
    started,
    finished: readFinished(root),
    lanes: readLanes(root),
    now: Date.now(),
  });
  const sameText = (card: Card) => card.id === null && card.fingerprint === fingerprint;
  const card = (own ? [own] : board.all().filter(sameText)).find((one) => mayStart(one, judge(one), work.named));
  return card && change(card, { id, status: "doing", claim: null });
}

/** A rejected goal has nothing of its own to run again, so the reason becomes its next subtask. */
function backToWork({ board, add, change }: BoardEdit, work: Work, card: Card): Card {
  if (card.error) return card;
  const subtask = derivedId(`${work.id} ${work.generation}`);
  if (card.subtasks && work.run && work.said && !ownCard(board, subtask))
    add("todo", { id: subtask, text: work.said }, card);
  const held = card.note?.kind === "BLOCKED" || (card.note?.kind === "REVIEW" && work.fresh);
  if (!held && !card.stopped) return card;
  const text = oneLine(work.said ? `${card.note?.kind === "REVIEW" ? "Rejected: " : ""}${work.said}` : "Back at work.");
  return change(ownCard(board, work.id) ?? card, {
    stopped: false,
    ...(held && { note: { kind: "UNBLOCKED", text } }),
  });
}

function takeCard(work: Work, around: Surroundings) {
  return changeBoard(work.root, (edit) => {
    const halt = requestedHalt(work);
    if (halt) return { halt };
    const card = work.run ? ownCard(edit.board, work.id) : startCard(edit, work, around);
    if (!card && !work.run) return { halt: { kind: "release" } as const };
    const blocker = card?.note?.kind === "BLOCKED" ? card.note.text : null;
    const inPlace = card && sightingOf(card) === "inDoing";
    return { card: inPlace ? backToWork(edit, work, card) : card, blocker };
  });
}

export async function open(work: Work, around: Surroundings): Promise<WorkerResult> {
  const env = requireEnv(around, work);
  const { root, id, placement } = work;
  const start = placement.git === "off" ? null : await findStart(work, around);
  if (start && !work.run && !work.reverts) {
    const board = readBoard(root);
    const card = cardToFinish(board, work);
    const missing = card?.dependencies.length
      ? await missingDependency(root, card, board.all(), start.patch.base)
      : undefined;
    const reason = `It depends on "${missing?.title}", whose commit is not in ${branchName(start.target.remote?.ref ?? start.target.branch)}. Bring it there.`;
    if (missing) return { type: "unfit", reason, alone: true };
  }
  // From here on, a person's command on this card leaves a request.
  if (!work.run) writeCheckpoint(work);
  const take = () => takeCard({ ...work, said: work.said && redactor(env)(work.said) }, around);
  const exact = work.agent !== null || work.run !== null;
  const [tree, found] = placement.inPlace ? await snapshotWhile(root, exact, take) : [null, await take()];
  if (found.halt) return { type: "taken", halt: found.halt };

  const { card } = found;
  // A workflow's finished steps are not repeated for an edit: its work waits in Review at the end instead.
  const isFar = work.run?.plan.workflow.name !== undefined && !!work.run.trail?.length;
  const planned = work.fresh || (card && !isFar && isEdited(work, card)) ? planOfNewRun(work, card, env) : null;
  const fresh = planned && (await withMemory(work, planned, env));
  const plan = fresh ?? work.run?.plan;
  if (!plan) return { type: "taken", halt: { kind: "release" } };
  const agentInPlace = plan.type === "agent" && placement.inPlace;
  const guard = agentInPlace ? await changeBoard(root, ({ board }) => takeGuard(work, plan, board.all())) : {};
  const generation = work.generation + (fresh ? 1 : 0);
  const resumedAt = fresh ? "" : `.${work.run?.processes.length}`;
  if (agentInPlace && (fresh || !work.run?.approved)) await rescue(root, `${id}/${generation}${resumedAt}`);
  if (agentInPlace) await watchMemory(work, generation, plan);
  const worktree = start && (await takeWorktree(work, plan.settings, start));
  if (fresh) indexRun(root, id, generation);
  const session = work.reverts ? null : (found.card?.session ?? null);
  const earlier = session && !work.run ? readRun(root, id, work.generation)?.work : undefined;
  const begunBy = earlier?.session?.id === session?.id ? earlier?.using : undefined;
  const shown = card && !card.error ? { title: card.title, text: card.text } : null;
  // A card that is edited while its run waits is judged only when the next run begins, so until then it is not asked.
  const now = card && !card.error ? (fresh ?? planFor(card, work, env)) : null;
  const asks = plan.type === "agent" && card && now && (fresh || !now.refusal);
  const lineup = asks
    ? lineupOf(withLaneOptions(root, card), work.options, loadSettings(root, env).settings, env)
    : work.lineup;
  return {
    type: "opened",
    plan: fresh,
    card: shown,
    session,
    lineup,
    runner: now?.refusal ? undefined : now?.settings.runner,
    begunBy,
    blocker: found.blocker,
    tree,
    guard,
    worktree,
  };
}

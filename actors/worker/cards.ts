/** What a worker writes on the board, once its run is open. Each write first looks whether it has been made. */
import { reverted } from "../../machines/rules/readiness.ts";
import { nudge } from "../../machines/rules/stack.ts";
import { sightingOf } from "../../machines/rules/survey.ts";
import { isBuiltIn, isDone, type Card } from "../../machines/rules/task.ts";
import { completionNote, type Halt, type Work } from "../../machines/rules/work.ts";
import type { Posting } from "../../machines/worker/postings.ts";
import type { WorkerResult } from "../../machines/worker/events.ts";
import { errnoOf, Failure } from "../../runtime/errors.ts";
import type { Board, BoardEdit, Change } from "../board/board.ts";
import { makeForkOfRun } from "../lanes/fork.ts";
import { withLaneOptions } from "../lanes/settings.ts";
import { digestOf } from "../state/paths.ts";
import { haltOf, readRequests } from "../state/requests.ts";
import { signatureOf } from "./plan.ts";

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim().slice(0, 2_000);

/** The same key always gives the same id, which is how a repeated `add` finds its own card. */
export const derivedId = (key: string): string => `f${digestOf(key).slice(-6)}0`;

/** Should a person have copied the card, the one in Doing is ours. */
export function ownCard(board: Board, id: string): Card | undefined {
  return board.cards("doing").find((card) => card.id === id) ?? board.all().find((card) => card.id === id);
}

/** What a person has asked for and the worker has not yet taken in. */
export function requestedHalt({ root, id, next }: Work): Halt | null {
  const halts = readRequests(root)
    .filter(({ task }) => task === id)
    .map(haltOf);
  const isNew = (halt: Halt) => halt.kind !== "block" || next.kind !== "wait" || next.reason !== halt.reason;
  return halts.find(({ kind }) => kind === "release") ?? halts.slice(-1).find(isNew) ?? null;
}

/** A card has no marker for the session of a template agent, and would read one as part of its text. */
const markerOf = (session: Work["session"]): Change => (session && isBuiltIn(session.agent) ? { session } : {});

function marksOf({ next, session }: Work, card: Card): Change {
  const marks = card.session?.id === session?.id ? {} : markerOf(session);
  if (next.kind !== "wait" || next.reason === nudge) return marks;
  if (next.phase === "stopped") return card.stopped ? marks : { ...marks, stopped: true };
  const kind = next.phase === "review" ? "REVIEW" : "BLOCKED";
  const text = oneLine(next.reason);
  const noted = card.note?.kind === kind && (kind === "BLOCKED" || card.note.text === text);
  return noted ? marks : { ...marks, note: { kind, text } };
}

/** Makes the card say that the task waits. A card that is elsewhere, or that cannot be read, is left alone. */
export function markCard({ board, change }: BoardEdit, work: Work): WorkerResult {
  const card = ownCard(board, work.id);
  const sighting = sightingOf(card);
  if (sighting === "taken") return { type: "taken", halt: { kind: "release" } };
  const marks = card && sighting === "inDoing" && !card.error ? marksOf(work, card) : {};
  if (card && Object.keys(marks).length > 0) change(card, marks);
  return sighting === "inDoing" ? { type: "recorded" } : { type: "recorded", unmarked: true };
}

/** With its id, or else by its text, as Git may have put it back. */
export const cardToFinish = (board: Board, { id, fingerprint }: Work): Card | undefined =>
  ownCard(board, id) ?? board.all().find((one) => one.id === null && !isDone(one) && one.fingerprint === fingerprint);

/** What makes a card's text and markers those of a task that is open again. */
export const reopening = (text: string, stopped: boolean): Change => ({
  status: "todo",
  note: { kind: "UNBLOCKED", text },
  session: null,
  stopped,
});

/** The card's last move. A task's commit holds the very same one. */
export function finalChange({ id, run, session, reverts }: Work, card: Card): Change {
  if (!run) throw new Error(`Task ${id} cannot finish without a run`);
  if (card.error) return { status: reverts ? "todo" : "done" };
  if (reverts) return reopening(`${reverted} ${reverts.commit.slice(0, 7)}.`, reverts.stop);
  const note = { kind: "COMPLETED", text: oneLine(completionNote(run)) } as const;
  return { status: "done", id, note, stopped: false, ...markerOf(session) };
}

export function completeCard({ board, change }: BoardEdit, work: Work): WorkerResult {
  const card = cardToFinish(board, work);
  if (card && isDone(card)) return { type: "recorded" };
  const sighting = sightingOf(card);
  if (sighting === "taken")
    return work.delivery?.landed ? { type: "recorded" } : { type: "taken", halt: { kind: "release" } };
  if (sighting === "vanished" && !isAccepted(work)) return { type: "vanished" };
  if (card && isEdited(work, card)) return { type: "edited" };
  if (card) change(card, finalChange(work, card));
  return { type: "recorded" };
}

/** Whether the card asks for something other than the run set out to do. A person's approval settles that. */
export const asksOtherwise = (work: Work, card: Card): boolean =>
  work.run !== null &&
  !card.error &&
  !isAccepted(work) &&
  !work.reverts &&
  ![card, withLaneOptions(work.root, card)].map(signatureOf).includes(work.run.plan.signature);

/** Whether going on means a new run. A lane wakes its finished tasks unasked, so for those the finalizer objects. */
export const isEdited = (work: Work, card: Card): boolean =>
  !(work.delivery?.lane && work.run?.landing) && asksOtherwise(work, card);

/** Then it is done wherever its card is. */
export const isAccepted = ({ run, delivery }: Work): boolean => run?.approved === true || !!delivery?.landed;

function postOne({ board, add, change }: BoardEdit, root: string, task: string, posting: Posting): void {
  if (posting.kind === "add") {
    const { key, text, criteria, blocked, fork, depth, status } = posting;
    const id = derivedId(key);
    // Only an open card makes a follow-up needless: the same trouble can come back after it was dealt with.
    const earlier = ownCard(board, id);
    const fresh = earlier && isDone(earlier) && earlier.options.from !== task ? derivedId(`${key} ${task}`) : id;
    if (ownCard(board, fresh)) return;
    const note = blocked === undefined ? undefined : ({ kind: "BLOCKED", text: oneLine(blocked) } as const);
    const lane = fork === undefined ? undefined : makeForkOfRun(root, board, task, fork);
    return void add(status, { id: fresh, text, criteria, note, options: { from: task, depth, lane } });
  }
  const card = ownCard(board, task);
  if (!card || card.error || sightingOf(card) !== "inDoing") return;
  if (posting.kind === "session") change(card, { session: posting.session });
  else if (!card.text.includes(oneLine(posting.text))) change(card, { note: { text: oneLine(posting.text) } });
}

export function postAll(edit: BoardEdit, root: string, task: string, postings: readonly Posting[]): void {
  for (const posting of postings) {
    try {
      postOne(edit, root, task, posting);
    } catch (error) {
      // A message that the board refuses, as too long say, stays in the inbox and must not hold up its task.
      if (!(error instanceof Failure) || errnoOf(error)) throw error;
    }
  }
}

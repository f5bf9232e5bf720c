/** A person's change to the board, with all that it owes the daemon and `undo`. Every writing command goes through it. */
import type { Card, Place } from "../../../machines/rules/task.ts";
import { Failure, messageOf } from "../../../runtime/errors.ts";
import type { Change, Draft } from "../../board/board.ts";
import type { StoredCard } from "../../board/card.ts";
import type { Editor } from "../../board/editor.ts";
import { newTaskId } from "../../board/id.ts";
import { readStoredBoard } from "../../board/read.ts";
import { recordUndo } from "../../board/undo-record.ts";
import { editBoard } from "../../board/write.ts";
import { forgetFinished, readStatus } from "../../state/published.ts";
import { isStarted, leaveRequest, removeRequest, type Request } from "../../state/requests.ts";
import type { Call, TaskRef } from "../operation.ts";
import { finishedTasks, judgeOf, Shown, type Judge } from "./task-view.ts";

/** `command` names the change for `undo`; null records none. */
export async function asPerson<T>(call: Call, command: string | null, work: (edit: PersonEdit) => T): Promise<T> {
  let edit: PersonEdit | undefined;
  try {
    return await editBoard(call.root, (editor) => {
      edit = new PersonEdit(call, editor);
      const result = edit.attempt(work);
      const { steps } = editor.journal;
      if (command !== null && steps.length > 0) recordUndo(call.root, `${command} ${edit.subject}`.trim(), steps);
      return result;
    });
  } finally {
    if (edit?.hasLeftRequest) await (await import("../../daemon/wake.ts")).wakeDaemon(call);
  }
}

/** A position as people count it, as one that counts from 0. */
export function offsetOf(position: number): number {
  if (position < 1) throw new Failure("usage", "A position must be 1 or greater.", "1 is the top of the list.");
  return position - 1;
}

const withSubtasks = (card: Card): Card[] => [card, ...(card.subtasks ?? []).flatMap(withSubtasks)];

const keyOf = ({ id, status, text }: Card): string => `${id} ${status} ${text}`;

export class PersonEdit {
  hasLeftRequest = false;
  /** What the change was about, in a few words. */
  subject = "";
  private readonly root: string;
  private readonly judge: Judge;
  /** By name, each with its card as it stood. */
  private readonly requests = new Map<string, string>();
  private readonly givenIds = new Set<string>();

  constructor(
    private readonly call: Call,
    readonly editor: Editor,
  ) {
    this.root = call.root;
    this.judge = judgeOf(call.root, editor.board);
  }

  /** A change that could not be written, as on a full disk, must not end a run either. */
  attempt<T>(work: (edit: PersonEdit) => T): T {
    try {
      return work(this);
    } catch (error) {
      if (this.requests.size > 0) this.bookkeep(() => this.withdrawRequests());
      throw error;
    }
  }

  find(ref: TaskRef): StoredCard {
    return this.editor.board.find(ref);
  }

  shown(card: Card): Shown {
    return new Shown(card, this.judge);
  }

  newId(): string {
    for (;;) {
      const id = newTaskId();
      if (this.givenIds.has(id) || this.editor.board.byId(id)) continue;
      this.givenIds.add(id);
      return id;
    }
  }

  /** The card's id, which it gets now if it has none. */
  idOf(given: Card): string {
    const card = this.editor.current(given);
    const id = card.id ?? this.newId();
    if (card.id === null) this.change(card, { id });
    return id;
  }

  add(status: Place, drafts: readonly Draft[], parent?: Card, position?: number): StoredCard[] {
    // Without an id of its own, the same text as a finished task would be taken for that task put back by Git.
    const finished = new Set(finishedTasks(this.root).map((task) => task.fingerprint));
    const hasRun = (draft: Draft) => finished.size > 0 && finished.has(this.editor.fingerprintOf(draft));
    const named = drafts.map((draft) => (!draft.id && hasRun(draft) ? { ...draft, id: this.newId() } : draft));
    const cards = this.editor.addAll(status, named, parent, position);
    this.subject = cards.length === 1 ? quoted(cards[0]) : `of ${cards.length} tasks`;
    return cards;
  }

  addOne(status: Place, draft: Draft): StoredCard {
    return this.add(status, [draft])[0] as StoredCard;
  }

  change(card: Card, change: Change): StoredCard {
    const changed = this.editor.change(card, change);
    this.subject = quoted(changed);
    return changed;
  }

  move(card: StoredCard, status: Place, extra: Change = {}): StoredCard {
    const change: Change = { status, ...(status === "todo" && { claim: null }), ...extra };
    // The supervisor resumes a Doing card that has a session and no id, taking it for one that the original left.
    if (status === "doing" && card.status !== "doing" && card.session && card.id === null && !card.error) {
      change.id ??= this.newId();
    }
    if (status !== card.status || "claim" in extra) this.release(card);
    return this.change(card, change);
  }

  reorder(card: Card, position: number): StoredCard {
    this.subject = quoted(card);
    return this.editor.reorder(card, position);
  }

  remove(card: StoredCard): void {
    const ids = withSubtasks(card).flatMap((one) => one.id ?? []);
    this.subject = quoted(card);
    this.release(card);
    this.editor.remove(card);
    const finished = finishedTasks(this.root).filter(({ id, fingerprint }) => {
      return ids.includes(id) || (card.id === null && fingerprint === card.fingerprint && !this.editor.board.byId(id));
    });
    for (const { id } of finished) this.bookkeep(() => forgetFinished(this.root, id));
  }

  /** Ends the runs of this card and its subtasks. */
  release(card: Card): void {
    for (const one of withSubtasks(card)) this.request(one, { action: "release" });
  }

  /** Whether there was such a task. */
  releaseById(id: string): boolean {
    if (/^[\w-]+$/.test(id)) this.leave(id, { action: "release" });
    return this.hasLeftRequest;
  }

  request(card: Card, request: Omit<Request, "task">): void {
    this.leave(card.id ?? this.lostId(card), request, card);
  }

  /** Those whose cards are still as they stood. */
  private withdrawRequests(): void {
    const now = new Set(readStoredBoard(this.root).all().map(keyOf));
    for (const [name, was] of this.requests) if (now.has(was)) removeRequest(this.root, name);
  }

  private leave(task: string | undefined, request: Omit<Request, "task">, card?: Card): void {
    if (task === undefined || !isStarted(this.root, task)) return;
    this.bookkeep(() => {
      const name = leaveRequest(this.root, { task, ...request });
      if (card) this.requests.set(name, keyOf(card));
      this.hasLeftRequest = true;
    });
  }

  /** The id of the started task that this card is, if Git has put the card back as it was before it had one. */
  private lostId(card: Card): string | undefined {
    const mayBe = readStatus(this.root).tasks.some((task) => task.fingerprint === card.fingerprint);
    return mayBe ? judgeOf(this.root, this.editor.board)(card).started?.id : undefined;
  }

  /** Our bookkeeping never refuses a person's change. */
  private bookkeep(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.call.warn?.(`The supervisor could not be told of this change: ${messageOf(error)}`);
    }
  }
}

const quoted = (card: Card | undefined): string => `"${card?.title}"`;

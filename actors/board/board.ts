import type { Card, CardOptions, Claim, Note, Place, Session } from "../../machines/rules/task.ts";
import type { TaskRef } from "../operations/operation.ts";

export interface Board {
  /** The top-level cards of one status. */
  cards(status: Place): readonly Card[];
  /** Every card, nested and archived ones too: todo, doing, done, backlog, archived, each goal before its subtasks. */
  all(): readonly Card[];
  /** Throws a Failure that says what is there instead. */
  find(ref: TaskRef): Card;
  byId(id: string): Card | undefined;
}

export interface Draft {
  text: string;
  id?: string;
  criteria?: readonly string[];
  options?: CardOptions;
  note?: Pick<Note, "kind" | "text">;
}

export interface Change {
  status?: Place;
  id?: string;
  /** Appended with today's date. With no kind it is a plain note, which changes no state. */
  note?: { kind?: Note["kind"]; text: string };
  session?: Session | null;
  stopped?: boolean;
  claim?: Claim | null;
}

export interface BoardEdit {
  /** As it stands now, with this edit's earlier changes. */
  readonly board: Board;
  add(status: Place, draft: Draft, parent?: Card): Card;
  /** Rewrites and moves in one step, and returns the card as it is afterwards. */
  change(card: Card, change: Change): Card;
}

/** Throws a Failure if there is no board or it cannot be read. Writes nothing. */
export declare function readBoard(root: string): Board;

/** Waits for the board's lock, reads afresh and runs `edit`. */
export declare function changeBoard<T>(root: string, edit: (edit: BoardEdit) => T): Promise<T>;

export declare function newTaskId(): string;

import type { Card } from "../../../machines/rules/task.ts";
import { readStoredBoard } from "../../board/read.ts";
import { addressOf } from "../../board/shelf.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { judgeOf, Shown, taskView, type TaskView } from "./task-view.ts";

export interface Details
  extends
    TaskView,
    Pick<Card, "body" | "criteria" | "options" | "note" | "session" | "claim" | "dependencies" | "error"> {
  address: string;
  reason: string;
  /** The command that would move it on. */
  next: string | null;
  /** `file:line`, relative to the project. */
  file: string;
  /** For `edit --expect`. */
  revision: string;
  subtasks: Shown[] | null;
}

export function show({ task }: InputOf<"task">, { root }: Call): Details {
  const board = readStoredBoard(root);
  const card = board.find(task);
  const judge = judgeOf(root, board);
  const { state, reason, next } = judge(card);
  const { body, criteria, options, note, session, claim, dependencies, error, revision } = card;
  const address = addressOf(card);
  return {
    ...taskView(card, state),
    address,
    reason,
    next: next?.replaceAll("TASK", card.id ?? address) ?? null,
    ...{ body, criteria, options, note, session, claim, dependencies, error, revision },
    file: card.where(),
    subtasks: card.subtasks?.map((subtask) => new Shown(subtask, judge)) ?? null,
  };
}

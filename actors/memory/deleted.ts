/** Tasks that a person deleted before their work landed. What their runs noted is about work that does not exist. */
import { isTrouble } from "../../runtime/errors.ts";
import { readBoard } from "../board/board.ts";
import { taskOf, unlanded, type Draft } from "./note.ts";

/** It goes by the board as it is now, so `clt undo` brings the notes back with the card. */
export function deletedTasks(root: string, notes: readonly Draft[]): Set<string> {
  const latest = new Map(notes.flatMap((note) => (note.type === "summary" ? [[taskOf(note), note.text]] : [])));
  const dropped = [...latest].flatMap(([task, text]) => (task !== undefined && text.includes(unlanded) ? task : []));
  if (dropped.length === 0) return new Set();
  try {
    const board = readBoard(root);
    return new Set(dropped.filter((task) => !board.byId(task)));
  } catch (error) {
    if (!isTrouble(error)) throw error;
    return new Set();
  }
}

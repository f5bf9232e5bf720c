import { undo as undoLast } from "../../board/undo.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { asPerson } from "./person.ts";
import type { Shown } from "./task-view.ts";

export const undo = (_: InputOf<"undo">, call: Call): Promise<{ undone: string; tasks: Shown[] }> =>
  asPerson(call, null, (edit) => {
    const { summary, cards } = undoLast(edit.editor, (card) => edit.release(card));
    return { undone: summary, tasks: cards.map((card) => edit.shown(card)) };
  });

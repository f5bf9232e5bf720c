import type { Place } from "../../../machines/rules/task.ts";
import { readStatus } from "../../state/published.ts";
import type { Call, TaskRef } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { asPerson, offsetOf } from "./person.ts";
import type { Shown } from "./task-view.ts";

export class Moved {
  constructor(
    readonly task: Shown,
    readonly from: { status: Place; index: number },
    /** Where its work is kept, if it was taken from clt before that could land. */
    readonly unlanded: string | null,
  ) {}

  toJSON(): object {
    return this.task.toJSON();
  }
}

const moveTo = (call: Call, command: string, ref: TaskRef, to: Place, position?: number): Promise<Moved> =>
  asPerson(call, command, (edit) => {
    const offset = position === undefined ? undefined : offsetOf(position);
    const card = edit.find(ref);
    const started = card.status === "doing" ? readStatus(call.root).tasks.find(({ id }) => id === card.id) : undefined;
    const inWorktree = started && started.placement.git !== "off" && !started.placement.inPlace && !started.proposed;
    const moved = edit.move(card, to);
    return new Moved(
      edit.shown(offset === undefined ? moved : edit.reorder(moved, offset)),
      card,
      inWorktree ? `refs/clt/work/${started.id}/` : null,
    );
  });

export const status = ({ task, to, position }: InputOf<"status">, call: Call) =>
  moveTo(call, "the move of", task, to, position);

export const done = ({ task }: InputOf<"task">, call: Call) => moveTo(call, "done", task, "done");

export const archive = ({ task }: InputOf<"task">, call: Call) => moveTo(call, "archive", task, "archived");

export const reorder = ({ task, position }: InputOf<"reorder">, call: Call): Promise<Shown> =>
  asPerson(call, "the reordering of", (edit) => edit.shown(edit.reorder(edit.find(task), offsetOf(position))));

export const remove = ({ task }: InputOf<"task">, call: Call): Promise<Shown | { released: string }> =>
  asPerson(call, "delete", (edit) => {
    // A started task can outlive its card.
    if ("id" in task && !edit.editor.board.byId(task.id) && edit.releaseById(task.id)) return { released: task.id };
    const card = edit.find(task);
    edit.remove(card);
    return edit.shown(card);
  });

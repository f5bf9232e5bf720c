/** The commands that are about one task, and that a run may use for its own. */
import { isDone } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import { requireText } from "../../board/compose.ts";
import { usageError } from "../input.ts";
import type { Call, TaskRef } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { requireOwnTask, send, type Posted } from "./in-run.ts";
import { asPerson } from "./person.ts";
import type { Shown } from "./task-view.ts";

function required(task: TaskRef | undefined, command: string): TaskRef {
  if (!task) throw usageError(command, "Give both the task and the text.");
  return task;
}

export async function note({ task, text }: InputOf<"note">, call: Call): Promise<Shown | Posted> {
  requireText(text, "A note");
  if (call.run) {
    requireOwnTask(call.root, call.run, task);
    return send(call.run, [{ kind: "note", text }]);
  }
  const ref = required(task, "note");
  return asPerson(call, "note on", (edit) => edit.shown(edit.change(edit.find(ref), { note: { text } })));
}

export async function block({ task, text }: InputOf<"block">, call: Call): Promise<Shown | Posted> {
  requireText(text, "The reason");
  if (call.run) {
    requireOwnTask(call.root, call.run, task);
    return send(call.run, [{ kind: "block", text }]);
  }
  const ref = required(task, "block");
  return asPerson(call, "block", (edit) => {
    const card = edit.find(ref);
    if (isDone(card)) throw new Failure("done", `"${card.title}" is done.`, "Move it to Todo first, with clt status.");
    edit.request(card, { action: "block", reason: text });
    return edit.shown(edit.change(card, { id: card.id ?? edit.newId(), note: { kind: "BLOCKED", text } }));
  });
}

export async function followUp(input: InputOf<"followUp">, call: Call): Promise<Shown | Posted> {
  const { task, evidence, blocked } = input;
  const description = requireText(input.text, "Task description").trim();
  if (evidence === undefined && blocked === undefined) {
    throw usageError("follow-up", "A follow-up needs --evidence, --blocked or both.");
  }
  if (evidence !== undefined) requireText(evidence, "The evidence");
  if (blocked !== undefined) requireText(blocked, "The reason");
  const text = blocked ? description : `${description} — Follow-up evidence: ${evidence}`;
  const reason = blocked && (evidence && evidence !== blocked ? `${blocked} Evidence: ${evidence}` : blocked);
  if (call.run) {
    requireOwnTask(call.root, call.run, task);
    return send(call.run, [{ kind: "add", text, criteria: [], blocked: reason }]);
  }

  const ref = required(task, "follow-up");
  return asPerson(call, "follow-up", (edit) => {
    const from = edit.idOf(edit.find(ref));
    const earlier = edit.editor.board.all().find((card) => card.options.from === from && card.body === text);
    if (earlier) return edit.shown(earlier);
    const note = reason ? { kind: "BLOCKED" as const, text: reason } : undefined;
    return edit.shown(edit.addOne(reason ? "doing" : "todo", { text, options: { from }, note }));
  });
}

/** Answering what a run has asked. */
import type { TaskStatus } from "../../../actors/operations/terms.ts";
import type { Listed } from "../../../actors/operations/threads/show.ts";
import { fieldOf } from "../../terminal/field.ts";
import type { App } from "../app.ts";
import type { State } from "../state.ts";
import { quoted } from "../views/words.ts";
import { ask } from "./dialogs.ts";

export type Question = Pick<Listed, "root" | "title" | "thread" | "question" | "options">;

export const questionOf = (
  root: string,
  task: Pick<TaskStatus, "title" | "question"> | undefined,
): Question | undefined =>
  task?.question && { ...task.question, root, title: task.title, question: task.question.text };

/** The reply goes to the thread that was shown, and so never to a later one. */
export function reply(app: App, asked: Question): void {
  const { root, thread, question, options } = asked;
  const send = async (text: string): Promise<void> => {
    await app.request("Answering", "threads reply", { thread, text }, root);
    app.say(`Answered ${quoted(asked)}.`);
  };
  ask(app, `Answer ${quoted(asked)}`, send, { question, options });
}

/** Not over text of the person's own, which picking would replace. */
export const canPick = ({ dialog }: State): boolean =>
  dialog?.kind === "prompt" && !!dialog.options?.length && ["", ...dialog.options].includes(dialog.field.text);

export function pick({ dialog }: State, by: number): void {
  if (dialog?.kind !== "prompt") return;
  const all = ["", ...new Set(dialog.options)];
  const text = all.at((all.indexOf(dialog.field.text) + by) % all.length);
  dialog.field = { ...fieldOf(text), killed: dialog.field.killed };
}

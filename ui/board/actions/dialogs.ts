/** Asking the person something, and what the keys do while the question is open. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../../../actors/operations/terms.ts";
import { explain } from "../../calls.ts";
import { fieldOf, type Field } from "../../terminal/field.ts";
import type { App } from "../app.ts";
import { arrange } from "../columns.ts";
import { keepingSelections } from "../lists.ts";
import type { Prompt, State } from "../state.ts";

type Asking = Pick<Prompt, "question" | "options" | "tip" | "problem"> & { text?: string };

export function ask(app: App, title: string, submit: Prompt["submit"], { text, ...more }: Asking = {}): void {
  app.state.dialog = { kind: "prompt", title, submit, ...more, field: { ...fieldOf(text), killed: app.cancelled } };
}

export function confirm({ state }: App, question: string, yes: () => unknown, no?: () => unknown): void {
  state.dialog = { kind: "confirm", question, yes, no };
}

export function answer({ state }: App, isYes: boolean): unknown {
  const { dialog } = state;
  state.dialog = null;
  return dialog?.kind === "confirm" && (isYes ? dialog.yes() : dialog.no?.());
}

export function setField(state: State, field: Field): void {
  const { dialog } = state;
  if (!dialog || dialog.kind === "confirm") return;
  dialog.field = field;
  if (dialog.kind === "help") state.offsets.help = 0;
  if (dialog.kind === "search") search(state, field.text);
}

/** The selection goes to the first match unless it is on one. */
export function search(state: State, query: string): void {
  if (state.page === "models") return keepingSelections(state, () => (state.modelQuery = query));
  state.query = query;
  if (arrange(state) || state.columns[state.column].length > 0) return;
  const names = state.column === "archived" ? [] : (["todo", "doing", "review", "done"] as const);
  const [first] = names.flatMap((name) => state.columns[name][0] ?? []);
  if (first) arrange(state, first);
}

export async function submit(app: App): Promise<void> {
  const { state } = app;
  const prompt = state.dialog;
  if (prompt?.kind !== "prompt") return;
  try {
    await prompt.submit(prompt.field.text);
    if (state.dialog === prompt) state.dialog = null;
  } catch (error) {
    prompt.problem = explain(error);
    app.reread();
  }
}

export function cancel(app: App): void {
  const { state } = app;
  if (state.dialog?.kind === "search") search(state, "");
  if (state.dialog?.kind === "prompt" && state.dialog.field.text.trim()) {
    app.cancelled = state.dialog.field.text;
    app.say("Cancelled. In the next prompt, Ctrl-Y brings that text back.");
  }
  state.dialog = null;
}

/** Returns whether the editor ended well. As for Git, the variable is shell code, and the path is only its argument. */
export async function runEditor({ screen }: App, path: string): Promise<boolean> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const { code } = await screen.run("/bin/sh", ["-c", `trap : INT QUIT; ${editor} "$@"`, "editor", path]);
  if (code !== 126 && code !== 127) return code === 0;
  throw new Failure("editor", `The editor '${editor}' cannot be started.`, "Set $EDITOR to one that is installed.");
}

/** Has the open prompt's text edited in the person's editor, and submits what they save. */
export async function finishInEditor(app: App): Promise<void> {
  const prompt = app.state.dialog;
  if (prompt?.kind !== "prompt") return;
  const folder = mkdtempSync(join(tmpdir(), "clt-edit-"));
  const path = join(folder, "task.md");
  try {
    writeFileSync(path, `${prompt.field.text}\n`);
    const isSaved = await runEditor(app, path);
    prompt.field = fieldOf(readFileSync(path, "utf8").replaceAll("\r\n", "\n").trimEnd());
    if (isSaved) return await submit(app);
    prompt.problem = "The editor ended with an error, so nothing was saved. Enter saves this text.";
  } catch (error) {
    prompt.problem = explain(error);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

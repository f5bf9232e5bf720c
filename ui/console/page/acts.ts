/** Calling an operation that changes something, and telling the person how it went. */
import { useState } from "preact/hooks";
import type { Summary } from "../../../actors/operations/runs/orders.ts";
import { explain, Failure } from "../../../actors/operations/terms.ts";
import { call } from "../../web/page/console.ts";
import { shortened } from "../../wording.ts";
import type { CallInput, CallName, CallResult } from "../terms.ts";
import { codeOf, redraw, touch } from "./live.ts";

export interface Toast {
  text: string;
  tone: "news" | "warn" | "bad";
  /** The project whose last change it offers to take back. */
  undoes?: string;
}

const toastMs = 7_000;
const toastsMax = 3;

export let toasts: Toast[] = [];

export function dismiss(toast: Toast): void {
  toasts = toasts.filter((one) => one !== toast);
  redraw();
}

/** News gives way to whatever follows, so Undo is only ever offered for the last change. Trouble stays until it is read. */
export function say(text: string, tone: Toast["tone"] = "news", undoes?: string): void {
  const toast = { text, tone, undoes };
  toasts = [...toasts.filter((one) => one.tone !== "news" && one.text !== text), toast].slice(-toastsMax);
  if (tone === "news") setTimeout(() => dismiss(toast), toastMs);
  redraw();
}

export async function act<N extends CallName>(project: string, name: N, input: CallInput<N>): Promise<CallResult<N>> {
  toasts = toasts.filter(({ tone }) => tone === "warn");
  try {
    return await call(name, input, { project, warn: (text) => say(text, "warn") });
  } catch (error) {
    if (codeOf(error) !== "closed") throw error;
    const hint = "Once the page is back, see whether it was done before you try again.";
    throw new Failure("closed", "The server could not be reached.", hint);
  } finally {
    touch(project);
  }
}

/** For an action with no form of its own to show a failure in. */
export const attempt = (work: () => unknown): Promise<unknown> =>
  Promise.resolve()
    .then(work)
    .catch((error: unknown) => say(explain(error), "bad"));

/** For a form: one attempt at a time, whose failure it shows. */
export function useAttempt() {
  const [{ busy, problem }, set] = useState({ busy: false, problem: "" });
  function run(work: () => Promise<unknown>): void {
    if (busy) return;
    set({ busy: true, problem: "" });
    work().then(
      () => set({ busy: false, problem: "" }),
      (error: unknown) => set({ busy: false, problem: explain(error) }),
    );
  }
  return { busy, problem, run };
}

export const quoted = ({ title }: { title: string }): string => `“${shortened(title, 48)}”`;

export function sayHowItStands({ underWay, obstacle, tasks: [task] }: Summary, started: string): void {
  if (underWay) say(started);
  else if (obstacle) say(obstacle.reason, "warn");
  else say(task ? `${quoted(task)}: ${task.reason}` : "No task is ready.");
}

export function sayHowItEnded({ tasks, failed, obstacle }: Summary, done: string): void {
  // One that had lost its card is idle once it has landed.
  const open = tasks.find(({ state, status }) => state !== (status === null ? "idle" : "done"));
  const cause = open ? `${quoted(open)}: ${open.reason}` : failed && obstacle?.reason;
  say(cause || done, failed ? "warn" : "news");
}

export async function undo(project: string, how: "undo" | "console.undo" = "undo"): Promise<void> {
  say(`Undid ${(await act(project, how, {})).undone}.`);
}

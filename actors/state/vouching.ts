/** Which changes to a board's terms clt itself made, so that an agent in the checkout is not blamed for them. */
import { existsSync } from "node:fs";
import type { Card } from "../../machines/rules/task.ts";
import { appendLine, listFolder, makePrivateFolder, readText, removePath } from "../../runtime/files.ts";
import { termsOf, traceOf, type Trace } from "./card-terms.ts";
import { projectPath } from "./paths.ts";

/** A key with its term, or with null for one that went. */
export type Vouch = [key: string, trace: Trace | null];

const textMark = "card:text";

const ledgerPath = (root: string, task: string) => projectPath(root, "vouched", task);

/** From now on, clt's changes are listed for this task. Call it under the board lock. */
export function openLedger(root: string, task: string, withText: boolean): void {
  makePrivateFolder(projectPath(root, "vouched"));
  if (!existsSync(ledgerPath(root, task))) appendLine(ledgerPath(root, task), "[]");
  if (withText) appendLine(ledgerPath(root, task), JSON.stringify([[textMark, null]]));
}

export const closeLedger = (root: string, task: string): void => removePath(ledgerPath(root, task));

/** Oldest first. A line that a crash tore vouches for nothing. */
export const readLedger = (root: string, task: string): Vouch[] =>
  (readText(ledgerPath(root, task)) ?? "").split("\n").flatMap((line) => {
    try {
      return JSON.parse(line) as Vouch[];
    } catch {
      return [];
    }
  });

/**
 * Runs an edit of the board, under its lock, and tells each task whose agent works in the checkout that this change
 * was not that agent's. Only the difference is vouched for, so a note on a planted card does not clear it.
 */
export function vouching<T>(root: string, board: { all(): readonly Card[] }, edit: () => T): T {
  const tasks = unlessFailing(() => listFolder(projectPath(root, "vouched"))) ?? [];
  const withText = tasks.some((task) => unlessFailing(() => readLedger(root, task).some(([key]) => key === textMark)));
  const before = tasks.length > 0 && unlessFailing(() => termsOf(board.all(), withText));
  if (!before) return edit();
  const result = edit();
  unlessFailing(() => {
    const after = termsOf(board.all(), withText);
    const gone = [...before.keys()].flatMap((key): Vouch[] => (after.has(key) ? [] : [[key, null]]));
    const come = [...after].flatMap(([key, term]): Vouch[] => (before.has(key) ? [] : [[key, traceOf(term)]]));
    if (gone.length + come.length === 0) return;
    for (const task of tasks) appendLine(ledgerPath(root, task), JSON.stringify([...gone, ...come]));
  });
  return result;
}

/** Our bookkeeping never refuses a change. One that is not vouched for costs no more than a review. */
function unlessFailing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

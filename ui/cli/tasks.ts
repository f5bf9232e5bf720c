/** Reads statuses and tasks as people type them. The messages are the original clt's. */
import { Failure, places, type Place } from "../../actors/operations/terms.ts";
import type { TaskRef } from "../../actors/operations/operation.ts";

const aliases = new Map<string, Place>([
  ["0", "backlog"],
  ["1", "todo"],
  ["2", "doing"],
  ["3", "done"],
]);

export const taskHint = "Name a task as `todo 1`, by its id, or as `doing 1.todo.2` for a subtask.";

export const statusOf = (word: string): Place | undefined =>
  aliases.get(word) ?? places.find((place) => place === word.toLowerCase());

export function parseStatus(word: string): Place {
  const status = statusOf(word);
  if (!status) throw new Failure("invalid", "Invalid status. Use 'backlog', 'todo', 'doing', or 'done'.");
  return status;
}

function parseIndex(word = ""): number {
  if (!/^\d{1,15}$/.test(word)) throw new Failure("invalid", "Invalid task index. Please provide a number.", taskHint);
  if (Number(word) === 0) throw new Failure("invalid", "Task index must be 1 or greater.");
  return Number(word);
}

/** `k3f9x2`, `todo 1` or `todo.1`, then a `.<status>.<index>` for each level of nesting. */
export function parseTask(text: string): TaskRef {
  const parts = text.trim().split(/[\s.]+/);
  const first = parts[0] ?? "";
  if (first === "") throw new Failure("usage", "The task cannot be empty.", taskHint);
  const startsWithId = !statusOf(first) && parts.length % 2 === 1;
  let task: TaskRef | undefined = startsWithId ? { id: first } : undefined;
  for (let at = startsWithId ? 1 : 0; at < parts.length || !task; at += 2) {
    const place = { status: parseStatus(parts[at] ?? ""), index: parseIndex(parts[at + 1]) };
    task = task ? { ...place, parent: task } : place;
  }
  return task;
}

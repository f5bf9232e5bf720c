/** What the daemon leaves in files for commands that run without it. */
import type { Facts } from "../../machines/rules/readiness.ts";
import type { Finished, ProjectStatus } from "../../machines/rules/status.ts";
import type { Card } from "../../machines/rules/task.ts";
import { readJson, writeJson } from "../../runtime/files.ts";
import { projectPath } from "./paths.ts";

const finishedMax = 1_000;

/** A copy of what the store holds, so an unreadable one only means "not published yet". */
export function readStatus(root: string): ProjectStatus {
  let status: ProjectStatus | null;
  try {
    status = readJson<ProjectStatus>(projectPath(root, "status.json"));
  } catch {
    status = null;
  }
  return status ?? { tasks: [], working: false, problem: null };
}

export function publishStatus(root: string, status: ProjectStatus): void {
  writeJson(projectPath(root, "status.json"), status, { fsync: false });
}

export const readFinished = (root: string): Finished[] => readJson(projectPath(root, "finished.json")) ?? [];

export function rememberFinished(root: string, task: Finished): void {
  const others = readFinished(root).filter(({ id }) => id !== task.id);
  writeJson(projectPath(root, "finished.json"), [...others, task].slice(-finishedMax));
}

/** For a card that a person deleted: a later card with the same text is a new task. */
export function forgetFinished(root: string, id: string): void {
  const finished = readFinished(root);
  const others = finished.filter((task) => task.id !== id);
  if (others.length < finished.length) writeJson(projectPath(root, "finished.json"), others);
}

export const readFacts = (root: string, cards: readonly Card[]): Facts => ({
  cards,
  started: readStatus(root).tasks,
  finished: readFinished(root),
  now: Date.now(),
});

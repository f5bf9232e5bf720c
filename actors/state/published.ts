/** What the daemon leaves in files for commands that run without it. */
import type { Finished, ProjectStatus } from "../../machines/rules/status.ts";
import { appendLine, readJson, readText, writeJson } from "../../runtime/files.ts";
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

/** A line for each task marked Done, `<id> <fingerprint> [<commit>]`, and one with the id alone when it is forgotten. */
export const finishedPath = (root: string): string => projectPath(root, "finished.log");

export function readFinished(root: string): Finished[] {
  const finished = new Map<string, Finished>();
  for (const line of readText(finishedPath(root))
    ?.split("\n")
    .slice(-finishedMax - 1) ?? []) {
    const [id = "", fingerprint, commit] = line.split(" ");
    if (fingerprint) finished.set(id, { id, fingerprint, commit });
    else finished.delete(id);
  }
  return [...finished.values()];
}

export const finishedLine = ({ id, fingerprint, commit }: Finished): string =>
  [id, fingerprint, commit].filter(Boolean).join(" ");

export const rememberFinished = (root: string, task: Finished): void =>
  appendLine(finishedPath(root), finishedLine(task));

/** For a card that a person deleted: a later card with the same text is a new task. */
export const forgetFinished = (root: string, id: string): void => appendLine(finishedPath(root), id);

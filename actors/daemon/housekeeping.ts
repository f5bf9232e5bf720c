/** Retention: what a task that has ended leaves behind does not stay for ever. */
import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readText, removePath } from "../../runtime/files.ts";
import { stageFile } from "../../runtime/replace.ts";
import { dropRefs } from "../git/refs.ts";
import { dropIndexes } from "../git/snapshots.ts";
import { daemonLogPath, projectPath, runFolder } from "../state/paths.ts";
import { finishedLine, finishedPath, readFinished } from "../state/published.ts";
import { checkpointedTasks, generationsOf, runIndexPath } from "../state/runs.ts";

const logBytesMax = 4 << 20;

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Removes the run folders of tasks that ended before `time`, and returns how many runs that was. */
export function dropRuns(root: string, time: number): number {
  const started = checkpointedTasks(root);
  const old = listFolder(projectPath(root, "runs")).filter(
    (task) => !started.includes(task) && changedAt(runFolder(root, task, generationsOf(root, task).at(-1) ?? 0)) < time,
  );
  const runs = old.reduce((sum, task) => sum + generationsOf(root, task).length, 0);
  for (const task of old) removePath(projectPath(root, "runs", task));
  if (old.length > 0) {
    const gone = new Set(old);
    const kept = (readText(runIndexPath(root)) ?? "")
      .split(/(?<=\n)/)
      .filter((line) => !gone.has(line.split("/")[0] ?? ""));
    stageFile(runIndexPath(root), kept.join(""), { mode: 0o600 }).commit();
  }
  const vouched = projectPath(root, "vouched");
  if (started.length === 0) for (const name of listFolder(vouched)) removePath(join(vouched, name));
  return runs;
}

/** Only for a project in which nothing is running. */
export async function tidyProject(root: string, time: number): Promise<void> {
  if (changedAt(runIndexPath(root)) === 0) return;
  dropRuns(root, time);
  const finished = readFinished(root).map((task) => `${finishedLine(task)}\n`);
  stageFile(finishedPath(root), finished.join(""), { mode: 0o600 }).commit();
  dropIndexes(root, { others: true });
  const started = checkpointedTasks(root);
  await dropRefs(
    root,
    time,
    readFinished(root).flatMap(({ id }) => (started.includes(id) ? [] : id)),
  );
}

export function trimLog(bytesMax = logBytesMax): void {
  if ((statSync(daemonLogPath(), { throwIfNoEntry: false })?.size ?? 0) > bytesMax) truncateSync(daemonLogPath());
}

/** When a project tells its person something, and when it stops starting tasks. */
import { isActive, type TaskStatus } from "../rules/status.ts";
import type { ProjectContext } from "./schedule.ts";

const futileTasksMax = 2;

export interface Notice {
  root: string;
  order: string | null;
  event: "review" | "blocked" | "waiting" | "idle";
  task: string | null;
  title: string | null;
  message: string;
}

/** Numbers and ids differ from one occurrence of a failure to the next. */
const kindOf = (cause: string): string => cause.replace(/[\da-f-]{8,}|\d+/gi, "");

export function afterFutile(context: ProjectContext, task: string, cause: string): ProjectContext {
  const kind = kindOf(cause);
  const tasks = [...new Set([...(context.futile?.cause === kind ? context.futile.tasks : []), task])];
  const halted = `${tasks.length} tasks in a row failed in the same way and changed nothing, so no more are started. ${cause}`;
  return {
    ...context,
    futile: { cause: kind, tasks },
    halted: tasks.length >= futileTasksMax ? halted : context.halted,
  };
}

/** A task that tries again and meets the same obstacle is no news. */
export function noticeOf(
  context: ProjectContext,
  task: TaskStatus,
): { notice: Notice; told: ProjectContext["told"] } | null {
  const { id, title, phase, reason, generation, order } = task;
  const event =
    phase === "review" || phase === "blocked" ? phase : phase === "paused" || phase === "held" ? "waiting" : null;
  const key = `${generation} ${kindOf(reason)}`;
  if (event === null || context.told[id] === key) return null;
  return {
    notice: { root: context.root, order, event, task: id, title, message: reason },
    told: { ...context.told, [id]: key },
  };
}

export function idleNotice({ root, tasks, worked, halted, again }: ProjectContext): Notice | null {
  const all = Object.values(tasks);
  if (!worked || again || all.some(isActive)) return null;
  const left = all.length === 0 ? "" : ` ${all.length} ${all.length === 1 ? "task waits" : "tasks wait"} for you.`;
  return {
    root,
    order: null,
    event: "idle",
    task: null,
    title: null,
    message: halted ?? `Nothing is left to run.${left}`,
  };
}

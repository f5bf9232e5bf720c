import type { ProjectContext } from "../../../machines/project/schedule.ts";
import { isActive } from "../../../machines/rules/status.ts";
import type { InputOf } from "./index.ts";
import { daemonOf, idOf, lookAt, watch, type OrderCall } from "./orders.ts";
import { explained, gone, Standing, type Explained } from "./standing.ts";

/** Node fires a longer timer at once. */
const timerMsMax = 2 ** 31 - 1;

export interface Waited {
  tasks: Explained[];
  timedOut: boolean;
}

export async function wait(input: InputOf<"wait">, call: OrderCall): Promise<Waited> {
  const { tree } = daemonOf(call);
  const standing = await lookAt(call);
  const named: string[] = [];
  const project = tree.project(call.root);
  // With nothing under way there is nothing to wait for, and so no need to give any card an id.
  if (input.tasks && !(project && tree.isBusy(project)))
    return { tasks: input.tasks.map((ref) => explained(standing.find(ref))), timedOut: false };
  for (const ref of input.tasks ?? []) named.push(await idOf(call.root, ref, standing.find(ref)));
  const titles = input.tasks?.map((ref) => standing.find(ref).title) ?? [];
  if (named.length > 0) call.progress({ repeatWith: { ...input, tasks: named.map((id) => ({ id })) } });

  // With no task named, the answer covers each task that was started at any time during the wait.
  const seen = new Set<string>();
  const ended = new Set(named.filter((id) => standing.byId(id)?.readiness.state === "done"));
  const isOver = (project: ProjectContext) => {
    for (const id of seen) if (!Object.hasOwn(project.tasks, id)) ended.add(id);
    for (const id of Object.keys(project.tasks)) seen.add(id);
    const hasSettled = (id: string) => {
      const task = project.tasks[id];
      return task ? !isActive(task) && task.phase !== "subtasks" : ended.has(id);
    };
    return !tree.isBusy(project) || (named.length > 0 && named.every(hasSettled));
  };
  const timeout = input.timeout === undefined ? null : AbortSignal.timeout(Math.min(input.timeout * 1_000, timerMsMax));
  let over = false;
  await watch(
    call,
    (project) => (over = isOver(project)),
    AbortSignal.any(timeout ? [call.signal, timeout] : [call.signal]),
  );

  const after = new Standing(call);
  // Leaving out a named task that was deleted before it ever ran would read as success.
  const tasks =
    named.length > 0
      ? named.map((id, at) => after.byId(id) ?? gone(id, titles[at] ?? id))
      : [...seen].flatMap((id) => after.byId(id) ?? []);
  return { tasks: tasks.map(explained), timedOut: !over && timeout?.aborted === true };
}

/** Places an order with a project, and follows it. */
import { workerId } from "../../../machines/actions.ts";
import { beingRestored, type ProjectContext } from "../../../machines/project/schedule.ts";
import { isStacked } from "../../../machines/rules/stack.ts";
import { isActive, type Order, type Phase, type TaskStatus } from "../../../machines/rules/status.ts";
import { outcomeNote, type Work } from "../../../machines/rules/work.ts";
import type { WorkerRequest } from "../../../machines/worker/events.ts";
import { changeBoard, newTaskId } from "../../board/board.ts";
import { requireBoard } from "../../board/root.ts";
import { ensureProject } from "../../config/registry.ts";
import type { RepeatWith } from "../../daemon/client.ts";
import type { Daemon } from "../../daemon/daemon.ts";
import { projectKey } from "../../state/paths.ts";
import { readRun } from "../../state/runs.ts";
import type { Call, TaskRef } from "../operation.ts";
import { explained, Standing, type Explained, type Obstacle, type Target } from "./standing.ts";

const listedMax = 20;

export type Update =
  | {
      kind: "task";
      id: string;
      title: string;
      phase: Phase | "done" | "released";
      reason: string;
      until: number | null;
    }
  | { kind: "activity"; id: string; text: string }
  | { kind: "notice"; text: string };

export type OrderCall = Call<Update | RepeatWith>;

export interface Summary {
  detached: boolean;
  /** Whether work goes on in the project. */
  underWay: boolean;
  /** The tasks that it worked on, as they stand now; of a very long run, the last ones. */
  tasks: Explained[];
  /** How many tasks it saw done. */
  ended: number;
  /** Other tasks that will not go on by themselves, and how many more there are. */
  waiting: Explained[];
  more: number;
  /** How many ready tasks are left, and what keeps them from starting. */
  ready: number;
  obstacle: Obstacle | null;
  failed: boolean;
}

export function daemonOf({ daemon }: Pick<Call, "daemon">): Daemon {
  if (!daemon) throw new Error("This operation runs only in the daemon");
  return daemon;
}

/** What the task's worker holds just now. */
export const workOf = (call: Pick<Call, "root" | "daemon">, id: string) =>
  daemonOf(call).tree.host.rows.get(workerId(projectKey(call.root), id))?.snapshot.context as Work | undefined;

/** Whether a restored task has yet to say that it waits for a person, which takes it a moment. */
function isRestoring({ tree }: Daemon, root: string): boolean {
  const project = tree.project(root);
  return Object.values(project?.tasks ?? {}).some(({ id, reason }) => {
    const worker = `${project?.id}/${id}`;
    const row = reason === beingRestored && !tree.host.troubles.has(worker) && tree.host.rows.get(worker);
    return !!row && row.setAside === null && (row.snapshot.context as Work).next.kind === "wait";
  });
}

/** Has the project take in its board, and restore any task that the store has lost, before anything is decided. */
export async function lookAt(call: Pick<Call, "root" | "daemon" | "signal">): Promise<Standing> {
  const daemon = daemonOf(call);
  requireBoard(call.root);
  ensureProject(call.root);
  await daemon.tree.tell(call.root, { type: "wake" });
  await daemon.until(() => daemon.tree.hasLooked(call.root) && !isRestoring(daemon, call.root), call.signal);
  return new Standing(call);
}

/** A position can mean another card a moment later, so a task is given its id before anything refers to it. */
export async function idOf(root: string, ref: TaskRef, { id, card }: Target): Promise<string> {
  if (id !== null) return id;
  const fresh = newTaskId();
  return changeBoard(root, ({ board, change }) => {
    const same = (other: NonNullable<Target["card"]>) =>
      other.status === card?.status && other.fingerprint === card.fingerprint;
    const now = [board.find(ref), ...board.all()].find(same) ?? board.find(ref);
    return now.id ?? (change(now, { id: fresh }), fresh);
  });
}

export const findOrder = (project: ProjectContext | undefined, id: string): Order | undefined =>
  project && [...project.orders, ...project.closed].find((order) => order.id === id);

export async function place(
  call: Pick<Call, "root" | "env" | "daemon">,
  fields: Partial<Order> & Pick<Order, "id">,
  request?: WorkerRequest,
) {
  const daemon = daemonOf(call);
  const defaults = {
    task: null,
    lane: null,
    once: false,
    force: false,
    options: {},
    message: null,
    begun: false,
    worked: [],
    ended: 0,
  };
  daemon.configure(call.env);
  daemon.environments.lend(call.root, call.env, fields.id);
  await daemon.tree.tell(call.root, { type: "order", order: { ...defaults, ...fields }, request });
}

/** Reports what happens in the project until `isOver`, or until the caller leaves. */
export async function watch(
  call: OrderCall,
  isOver: (project: ProjectContext) => boolean,
  signal = call.signal,
): Promise<void> {
  const { tree, activity } = daemonOf(call);
  const { root } = call;
  const atStart = Object.values(tree.project(root)?.tasks ?? {});
  // What already waited for a person is no news.
  let known = new Map(atStart.filter((task) => !isActive(task)).map((task) => [task.id, task]));
  let problem: string | null = null;
  const warned = new Set<string>();
  const report = (project: ProjectContext) => {
    const status = tree.statusOf(project);
    const now = new Map(status.tasks.map((task) => [task.id, task]));
    for (const task of known.values()) if (!now.has(task.id)) call.progress(ending(root, task));
    for (const task of now.values()) {
      const { id, title, phase, reason, until } = task;
      const earlier = known.get(id);
      if (earlier?.phase !== phase || earlier.reason !== reason)
        call.progress({ kind: "task", id, title, phase: isStacked(task) ? "queued" : phase, reason, until });
    }
    if (status.problem !== null && status.problem !== problem && !isOver(project))
      call.progress({ kind: "notice", text: status.problem });
    for (const text of status.warnings ?? []) {
      if (!warned.has(text)) call.progress({ kind: "notice", text });
      warned.add(text);
    }
    [known, problem] = [now, status.problem];
  };
  const showLine = (where: string, id: string, text: string) =>
    where === root && call.progress({ kind: "activity", id, text });
  activity.on("line", showLine);
  try {
    await daemonOf(call).until(() => {
      const project = tree.project(root);
      if (project) report(project);
      return !project || tree.host.rows.get(project.id)?.setAside !== null || isOver(project);
    }, signal);
  } finally {
    activity.off("line", showLine);
  }
}

function ending(root: string, { id, title, generation }: TaskStatus): Update {
  // A run with no process, such as a gate's, ends before its generation is ever published.
  const work = (readRun(root, id, generation + 1) ?? readRun(root, id, generation))?.work;
  const done = work?.next.kind === "finish";
  const kept = work?.placement.inPlace ? "stays in the checkout" : `is kept under refs/clt/work/${id}/`;
  const reason = done
    ? outcomeNote(work)
    : generation === 0 && work?.next.kind !== "release"
      ? "It did not start."
      : `Its card was taken away. Any work ${kept}.`;
  return { kind: "task", id, title, phase: done ? "done" : "released", reason, until: null };
}

export const isClosed = (id: string) => (project: ProjectContext) => !project.orders.some((order) => order.id === id);

/** Whether these tasks have no process left. One that waits out some trouble has none. */
export function haveStopped(daemon: Daemon, project: ProjectContext, isMeant: (task: TaskStatus) => boolean): boolean {
  const inTrouble = (task: TaskStatus) => daemon.tree.host.troubles.has(`${project.id}/${task.id}`);
  return Object.values(project.tasks).every(
    (task) =>
      !isMeant(task) || !(isActive(task) || ["subtasks", "held", "paused"].includes(task.phase)) || inTrouble(task),
  );
}

/** Ctrl-C cancels the order. A client that merely goes away leaves it running. */
export async function follow(call: OrderCall, detached: boolean): Promise<Summary> {
  const daemon = daemonOf(call);
  const { id, root, signal } = call;
  daemon.environments.lend(root, call.env, id);
  if (detached) await daemon.until(() => daemon.tree.hasLooked(root), signal);
  else await watch(call, isClosed(id));
  if (signal.reason === "interrupt") {
    const stopped = watch(
      call,
      (project) => isClosed(id)(project) && haveStopped(daemon, project, (task) => task.order === id),
      new AbortController().signal,
    );
    await Promise.all([daemon.tree.tell(root, { type: "order.cancel", id }), stopped]);
  }
  return summarise(call, findOrder(daemon.tree.project(root), id), detached);
}

export function summarise(
  call: Pick<Call, "root" | "daemon">,
  order: Pick<Order, "task" | "worked" | "ended"> | undefined,
  detached = false,
): Summary {
  const standing = new Standing(call);
  const worked = new Set([...(order?.worked ?? []), ...(order?.task ? [order.task] : [])]);
  const tasks = [...worked].flatMap((id) => standing.byId(id) ?? []);
  const others = [...standing.open(), ...standing.started().filter(({ card }) => !card)];
  const isStuck = ({ id, readiness: { state } }: Target) =>
    !worked.has(id ?? "") && !["ready", "done", "idle", "running"].includes(state);
  const waiting = order?.task ? [] : others.filter(isStuck);
  const obstacle = standing.obstacle();
  const hasFailed = ({ readiness: { state, started } }: Target) =>
    state === "blocked" || started?.phase === "paused" || started?.phase === "held";
  return {
    detached,
    underWay: standing.status.tasks.some(isActive),
    tasks: tasks.map(explained),
    ended: order?.ended ?? 0,
    waiting: waiting.slice(0, listedMax).map(explained),
    more: Math.max(waiting.length - listedMax, 0),
    ready: others.filter(({ readiness }) => readiness.state === "ready").length,
    obstacle,
    failed: tasks.some(hasFailed) || standing.status.problem !== null,
  };
}

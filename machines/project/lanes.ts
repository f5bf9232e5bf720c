/** How a project moves the work of its lanes on: rebuilds what has gone stale, and lands it from the bottom up. */
import type { Move } from "../rules/lanes.ts";
import { beneath, coveredAt, isLayer, isStacked, nudge, revisionOf, type Layer } from "../rules/stack.ts";
import type { Order, TaskStatus } from "../rules/status.ts";
import type { Work } from "../rules/work.ts";
import type { WorkerRequest } from "../worker/events.ts";
import type { ProjectContext, Scan, Schedule } from "./schedule.ts";

const without = <T>(byTask: Record<string, T> | undefined, isGone: (id: string) => boolean) =>
  byTask && Object.fromEntries(Object.entries(byTask).filter(([id]) => !isGone(id)));

const covers = ({ task, lane, once }: Order, name: string): boolean =>
  lane === null ? task === null && !once : lane === name;

function moveOn(plan: Schedule, task: Layer, order: Order | null, how: Move["kind"] | "approve", at: number): Schedule {
  const { context } = plan;
  // A worker takes no second approval under one order. A gate that is stacked has been approved before.
  const fresh = order && order.id !== task.order ? order.id : `lane.${at}`;
  const event: WorkerRequest =
    how === "approve" || task.lane.gate
      ? { type: "approve", order: fresh }
      : { type: "halt", halt: { kind: "block", reason: nudge } };
  const moving: TaskStatus = { ...task, phase: "waiting", reason: nudge, order: order?.id ?? null };
  const others = (context.cleared ?? []).filter((id) => id !== task.id);
  return {
    ...plan,
    tell: [{ task: task.id, event }],
    context: {
      ...context,
      tasks: { ...context.tasks, [task.id]: moving },
      cleared: how === "restack" ? others : [...others, task.id],
      approvals: without(context.approvals, (id) => id === task.id && how === "approve"),
    },
  };
}

export function moveLane(plan: Schedule, scan: Scan, at: number): Schedule | null {
  const { tasks, orders, approvals = {}, served, halted } = plan.context;
  const layers = Object.values(tasks).filter(isLayer);
  const orderFor = (name: string) =>
    orders.findLast((order) => covers(order, name) && (!scan.paused || order.force || order.lands));
  for (const task of layers) {
    const isApproved = isStacked(task) && approvals[task.id] === revisionOf(task.lane);
    if (isApproved && beneath(layers, task.lane).length === 0 && (!scan.paused || orderFor(task.lane.name)))
      return moveOn(plan, task, orderFor(task.lane.name) ?? null, "approve", at);
  }
  if (halted !== null || scan.problem !== null) return null;
  for (const { kind, lane, task: id } of scan.moves ?? []) {
    const [order = null, task] = [orderFor(lane), tasks[id]];
    if (kind !== "review" && task && isLayer(task) && (order || served)) return moveOn(plan, task, order, kind, at);
  }
  return null;
}

/** Only a person's own approval says what it covers. Those by which `moveOn` takes a gate along leave that as it was. */
export function withCover({ tasks }: ProjectContext, id: string, request: WorkerRequest): WorkerRequest {
  const lane = tasks[id]?.lane;
  return request.type === "approve" && lane ? { ...request, covers: coveredAt(Object.values(tasks), lane) } : request;
}

/** A finalizer lands a lane's task only with the project's leave, and otherwise stacks it. */
export function withLeave({ cleared }: ProjectContext, work: Work): Work {
  const { delivery } = work;
  if (!delivery?.lane || !cleared?.includes(work.id)) return work;
  return { ...work, delivery: { ...delivery, lane: { ...delivery.lane, cleared: true } } };
}

/** Leave to land lasts until the task is in Review again. */
export function afterStatus(context: ProjectContext, { id, phase }: TaskStatus): ProjectContext {
  return phase === "review" && context.cleared?.includes(id)
    ? { ...context, cleared: context.cleared.filter((other) => other !== id) }
    : context;
}

/** Ctrl-C also takes back the approval of the tasks that have not begun to land. */
export function afterCancel(context: ProjectContext, order: string): ProjectContext {
  const lands = context.orders.find(({ id }) => id === order)?.lands;
  return lands ? { ...context, approvals: without(context.approvals, (id) => Object.hasOwn(lands, id)) } : context;
}

/** A person approved the tasks above it along with its work. If that has not landed, they must look again. */
export function afterEnd(context: ProjectContext, id: string, done: boolean): ProjectContext {
  const all = Object.values(context.tasks);
  if (!context.tasks[id]?.lane) return context;
  const isAbove = ({ lane }: Partial<TaskStatus> = {}) => !!lane && beneath(all, lane).some((task) => task.id === id);
  return {
    ...context,
    cleared: context.cleared?.filter((other) => other !== id),
    approvals: without(context.approvals, (other) => other === id || (!done && isAbove(context.tasks[other]))),
  };
}

/** One board: watches it, takes orders for it, and decides whose turn it is in the checkout. */
import { assign, enqueueActions, setup } from "xstate";
import { daemonId, effect, hostActions, workerId, type ChildFailed, type Stamped } from "../actions.ts";
import type { Order, TaskStatus } from "../rules/status.ts";
import type { WorkerRequest } from "../worker/machine.ts";
import { closeOrders, coversBoard, replaceOrder, schedule, withoutTask, workedOn } from "./schedule.ts";
import type { ProjectContext, Scan } from "./schedule.ts";

const futileTasksMax = 2;

export type ProjectRequest =
  /** The board, the settings or a request file may have changed. */
  | { type: "wake" }
  /** `request` is for the order's task, if that has been started. */
  | { type: "order"; order: Order; request?: WorkerRequest }
  | { type: "order.cancel"; id: string }
  | { type: "stop"; task: string }
  /** A person has put something right: try now whatever was waiting to be tried again. */
  | { type: "retry" }
  /** Ends the actor if it has nothing to remember. */
  | { type: "retire" };

export type ProjectResult = { type: "scanned"; scan: Scan };

type ProjectEvent = Stamped<
  | ProjectRequest
  | ProjectResult
  | ChildFailed
  | { type: "task.status"; task: TaskStatus; futile: string | null }
  | { type: "task.ended"; id: string }
>;

export interface ProjectEffects {
  scan: Pick<ProjectContext, "root" | "tasks" | "orders" | "applied" | "dismissed">;
}

const machine = setup({
  types: { context: {} as ProjectContext, events: {} as ProjectEvent, input: {} as { id: string; root: string } },
  actions: { ...hostActions, scan: effect<ProjectEffects["scan"]>() },
});

const toWorker = (context: ProjectContext, task: string, event: WorkerRequest) =>
  ({ type: "send", params: { to: workerId(context.id, task), event } }) as const;

const stop: WorkerRequest = { type: "halt", halt: { kind: "stop" } };

/** Numbers and ids differ from one occurrence of a failure to the next. */
function afterFutile(context: ProjectContext, task: string, cause: string): ProjectContext {
  const kind = cause.replace(/[\da-f-]{8,}|\d+/gi, "");
  const tasks = [...new Set([...(context.futile?.cause === kind ? context.futile.tasks : []), task])];
  const halted = `${tasks.length} tasks in a row failed in the same way and changed nothing, so no more are started. ${cause}`;
  return {
    ...context,
    futile: { cause: kind, tasks },
    halted: tasks.length >= futileTasksMax ? halted : context.halted,
  };
}

const takeOrder = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "order") return;
  const { order, request } = event;
  if ([...context.orders, ...context.closed].some(({ id }) => id === order.id)) return;
  let next: ProjectContext = { ...context, stale: true };
  const begun = order.task !== null && order.task in context.tasks;
  if (order.task !== null && context.setAside.includes(order.task)) {
    // The next scan restores it from its checkpoint.
    enqueue({ type: "dismiss", params: { id: workerId(context.id, order.task) } });
    next = withoutTask(next, order.task);
  } else if (order.task !== null && begun) {
    enqueue(toWorker(context, order.task, request ?? { type: "resume", order: order.id, message: order.message }));
  } else if (order.task === null) {
    next = { ...next, halted: null, futile: null };
    const paused = Object.values(context.tasks).filter(({ phase }) => phase === "paused");
    for (const { id } of paused) enqueue(toWorker(context, id, { type: "wake", order: order.id }));
  }
  // An approval or a rejection must never start the task afresh.
  enqueue.assign({ ...next, orders: [...next.orders, { ...order, begun: begun || request !== undefined }] });
});

const applyScan = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "scanned") return;
  const plan = schedule(context, event.scan, event.at);
  for (const task of plan.dismiss) enqueue({ type: "dismiss", params: { id: workerId(context.id, task) } });
  for (const work of plan.spawn)
    enqueue({ type: "spawn", params: { id: workerId(context.id, work.id), kind: "worker", input: work } });
  for (const { task, event } of plan.tell) enqueue(toWorker(context, task, event));

  const { tasks, served, orders } = plan.context;
  const rechecks = Object.values(tasks).flatMap(({ phase, until }) =>
    phase === "blocked" && until !== null && until > event.at ? until : [],
  );
  if (event.scan.claimEndsAt !== undefined) rechecks.push(event.scan.claimEndsAt);
  if (rechecks.length > 0 && (served || orders.some(coversBoard))) {
    enqueue({ type: "arm", params: { name: "recheck", at: Math.min(...rechecks), event: { type: "wake" } } });
  } else enqueue({ type: "disarm", params: { name: "recheck" } });
  enqueue.assign(plan.context);
});

const setAside = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "child.failed") return;
  const task = Object.values(context.tasks).find(({ id }) => workerId(context.id, id) === event.child);
  if (!task) return;
  for (const child of event.children) enqueue({ type: "send", params: { to: child, event: { type: "stop" } } });
  enqueue({ type: "send", params: { to: daemonId, event: { type: "slot.freed", worker: event.child } } });
  // If it was the guardian that failed, its process may still be at work in the checkout.
  const reason = `clt failed while handling it: ${event.cause}`;
  const blocked: TaskStatus = { ...task, phase: "blocked", reason, until: null, holds: event.escalated || task.holds };
  enqueue.assign({
    tasks: { ...context.tasks, [task.id]: blocked },
    setAside: [...context.setAside, task.id],
    stale: true,
  });
});

export const projectMachine = machine.createMachine({
  id: "project",
  context: ({ input }) => ({
    ...input,
    tasks: {},
    setAside: [],
    orders: [],
    closed: [],
    served: false,
    problem: null,
    futile: null,
    halted: null,
    applied: [],
    dismissed: [],
    again: false,
    stale: false,
  }),
  initial: "idle",
  on: {
    wake: { guard: ({ context }) => !context.again, actions: assign({ again: true }) },
    order: { actions: takeOrder },
    "order.cancel": {
      actions: enqueueActions(({ context, event, enqueue }) => {
        const own = Object.values(context.tasks).filter(({ order }) => order === event.id);
        for (const { id, phase } of own)
          if (phase !== "review" && phase !== "blocked") enqueue(toWorker(context, id, stop));
        enqueue.assign({ ...closeOrders(context, ({ id }) => id === event.id), stale: true });
      }),
    },
    stop: { actions: enqueueActions(({ context, event, enqueue }) => enqueue(toWorker(context, event.task, stop))) },
    retry: {
      actions: enqueueActions(({ context, event, enqueue }) => {
        const tasks = Object.values(context.tasks);
        for (const { id, phase } of tasks)
          if (phase === "resting" || phase === "paused") enqueue(toWorker(context, id, { type: "wake" }));
        const hurried = tasks.map((task) =>
          task.phase === "blocked" && task.until !== null ? { ...task, until: event.at } : task,
        );
        enqueue.assign({
          tasks: Object.fromEntries(hurried.map((task) => [task.id, task])),
          halted: null,
          futile: null,
          stale: true,
        });
      }),
    },
    "task.status": {
      actions: assign(({ context, event: { task, futile } }) => {
        // A task that only moves from one step to the next changes nothing that a scan would find.
        const stale = context.stale || !(task.phase === "running" || task.phase === "waiting");
        let next = replaceOrder(
          { ...context, tasks: { ...context.tasks, [task.id]: task }, stale },
          task.order,
          (order) => workedOn(order, task.id),
        );
        if (task.phase === "review") next = { ...next, futile: null };
        return futile === null ? next : afterFutile(next, task.id, futile);
      }),
    },
    "task.ended": {
      actions: assign(({ context, event }) => {
        const next = { ...withoutTask(context, event.id), futile: null, stale: true };
        return replaceOrder(next, context.tasks[event.id]?.order ?? null, (order) => ({
          ...workedOn(order, event.id),
          ended: order.ended + 1,
        }));
      }),
    },
    "child.failed": { actions: setAside },
  },
  states: {
    idle: {
      always: { guard: ({ context }) => context.again || context.stale, target: "scanning" },
      on: {
        retire: {
          guard: ({ context }) => Object.keys(context.tasks).length + context.orders.length === 0,
          target: "retired",
        },
      },
    },
    scanning: {
      entry: [
        assign({ again: false, stale: false }),
        {
          type: "scan",
          params: ({ context: { root, tasks, orders, applied, dismissed } }) => ({
            root,
            tasks,
            orders,
            applied,
            dismissed,
          }),
        },
      ],
      on: {
        scanned: [
          { guard: ({ context }) => context.stale, target: "idle" },
          { target: "idle", actions: applyScan },
        ],
      },
    },
    retired: { type: "final" },
  },
});

/** One board: watches it, takes orders for it, and decides whose turn it is to work, and to land. */
import { assign, enqueueActions, setup } from "xstate";
import {
  arm,
  daemonId,
  disarm,
  effect,
  finalizerId,
  hostActions,
  send,
  workerId,
  type ChildFailed,
  type Stamped,
} from "../actions.ts";
import { nudge } from "../rules/stack.ts";
import { hasTurn, type Order, type TaskStatus } from "../rules/status.ts";
import type { Work } from "../rules/work.ts";
import type { WorkerRequest } from "../worker/events.ts";
import { afterCancel, afterStatus, withCover, withLeave } from "./lanes.ts";
import { afterFutile, idleNotice, laneNotice, noticeOf, sound, type Notice } from "./notices.ts";
import { closeOrders, coversBoard, replaceOrder, schedule, withoutTask, withTask, workedOn } from "./schedule.ts";
import type { ProjectContext, Scan } from "./schedule.ts";

const compareEveryMs = 2_000;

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

export type ProjectResult =
  { type: "scanned"; scan: Scan } | { type: "notified" } | { type: "compared"; warnings: string[]; tookMs: number };

type ProjectEvent = Stamped<
  | ProjectRequest
  | ProjectResult
  | ChildFailed
  | { type: "task.status"; task: TaskStatus; futile: string | null; landing: boolean }
  | ({ type: "task.spent" } & Pick<TaskStatus, "id" | "spent">)
  | { type: "task.ended"; id: string; done: boolean }
  | { type: "landing.wanted"; id: string }
  | { type: "landing.begun"; work: Work }
  | { type: "compare" }
>;

export interface ProjectEffects {
  scan: Pick<ProjectContext, "root" | "tasks" | "orders" | "applied" | "dismissed" | "suspects">;
  notify: Notice;
  /** Finds files that more than one of these tasks is changing. */
  compare: { root: string; tasks: TaskStatus[] };
}

const machine = setup({
  types: { context: {} as ProjectContext, events: {} as ProjectEvent, input: {} as { id: string; root: string } },
  actions: {
    ...hostActions,
    scan: effect<ProjectEffects["scan"]>(),
    notify: effect<ProjectEffects["notify"]>(),
    compare: effect<ProjectEffects["compare"]>(),
  },
});

const toWorker = (context: ProjectContext, task: string, event: WorkerRequest) =>
  send(workerId(context.id, task), event);

const stop: WorkerRequest = { type: "halt", halt: { kind: "stop" } };

const grantLanding = (context: ProjectContext, task: string) =>
  send(workerId(context.id, task), { type: "landing.granted" });

/** Takes a task out of the merge queue unless it says that it is landing, and lets the next one land. */
const leaveMergeQueue = machine.enqueueActions(({ context, event, enqueue }) => {
  const gone = (task: string) => {
    if (event.type === "task.status") return task === event.task.id && !event.landing;
    return !Object.hasOwn(context.tasks, task) || context.setAside.includes(task);
  };
  const landers = context.landers.filter((task) => !gone(task));
  if (landers[0] !== undefined && landers[0] !== context.landers[0]) enqueue(grantLanding(context, landers[0]));
  if (landers.length < context.landers.length) enqueue.assign({ landers });
});

const inWorktrees = ({ tasks }: ProjectContext) =>
  Object.values(tasks).filter(({ phase, worktree }) => phase === "running" && worktree !== null);

const takeStatus = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "task.status") return;
  const { task, futile } = event;
  const before = context.tasks[task.id];
  if (task.phase === "blocked" && task.reason === nudge) {
    enqueue(toWorker(context, task.id, { type: "recheck", order: before?.order ?? null }));
    return;
  }
  // A task that only moves from one step to the next changes nothing that a scan would find.
  const stale = context.stale || !hasTurn(task);
  let next = replaceOrder(withTask({ ...context, stale }, task), task.order, (order) => workedOn(order, task.id));
  next = afterStatus(next, task);
  if (task.phase === "review") next = { ...next, ...(before?.phase === "running" ? sound : { futile: null }) };
  if (task.phase === "blocked" && before?.phase === "running")
    next = { ...next, suspects: [...(next.suspects ?? []), task.id] };
  if (futile !== null) next = afterFutile(next, task.id, futile);
  const news = noticeOf(next, task);
  if (news) enqueue({ type: "notify", params: news.notice });
  if (inWorktrees(next).length > 1 && inWorktrees(context).length <= 1)
    enqueue(arm("compare", event.at + compareEveryMs));
  enqueue.assign({ ...next, told: news?.told ?? next.told });
});

const takeOrder = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "order") return;
  const { order, request } = event;
  if ([...context.orders, ...context.closed].some(({ id }) => id === order.id)) return;
  let next: ProjectContext = { ...context, stale: true };
  // The options of a call that has returned must not outlive it in a task that never began.
  const leftOver = Object.values(context.tasks).filter(
    (task) =>
      (task.phase === "paused" || task.phase === "held") &&
      task.generation === 0 &&
      !request &&
      (order.task ?? task.id) === task.id &&
      context.closed.some(({ id, options }) => id === task.order && options.git !== undefined),
  );
  for (const task of leftOver) {
    enqueue(toWorker(context, task.id, { type: "halt", halt: { kind: "release" } }));
    next = withTask(next, { ...task, phase: "waiting" });
  }
  const begun = order.task !== null && Object.hasOwn(context.tasks, order.task) && leftOver.length === 0;
  if (order.task !== null && context.setAside.includes(order.task)) {
    // The next scan restores it from its checkpoint.
    enqueue({ type: "dismiss", params: { id: workerId(context.id, order.task) } });
    next = withoutTask(next, order.task);
  } else if (order.task !== null && begun) {
    const asked = request ?? { type: "resume", order: order.id, message: order.message };
    enqueue(toWorker(context, order.task, withCover(context, order.task, asked)));
  } else if (order.task === null) {
    next = { ...next, ...sound, halted: null };
    const paused = Object.values(next.tasks).filter(
      ({ phase, proposed }) => phase === "paused" || phase === "held" || proposed,
    );
    for (const { id } of paused)
      enqueue(toWorker(context, id, { type: "wake", order: order.id, options: order.options }));
  }
  // An approval or a rejection must never start the task afresh.
  const lane = order.lane ?? context.tasks[order.task ?? ""]?.placement.lane ?? null;
  enqueue.assign({
    ...next,
    ...(order.lands && { approvals: { ...next.approvals, ...order.lands } }),
    orders: [...next.orders, { ...order, lane, begun: begun || request !== undefined }],
  });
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
  const times = [...(served || orders.some(coversBoard) ? rechecks : []), event.scan.opensAt ?? []].flat();
  enqueue(times.length > 0 ? arm("recheck", Math.min(...times), "wake") : disarm("recheck"));
  const idle = idleNotice(plan.context);
  if (idle) enqueue({ type: "notify", params: { ...idle, order: context.orders[0]?.id ?? null } });
  let { told } = plan.context;
  for (const move of event.scan.moves ?? []) {
    const news = plan.context.approvals?.[move.task] ? null : laneNotice({ ...plan.context, told }, move);
    if (news) enqueue({ type: "notify", params: news.notice });
    told = news?.told ?? told;
  }
  enqueue.assign({ ...plan.context, told, worked: plan.context.worked && !idle });
});

const setAside = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "child.failed") return;
  const landing = Object.keys(context.tasks).find((id) => finalizerId(context.id, id) === event.child);
  if (landing !== undefined) {
    // A finalizer first looks for what an earlier one did, so its worker can simply ask for another later.
    const answer = { kind: "waiting", reason: `clt failed while landing it: ${event.cause}` };
    enqueue({ type: "dismiss", params: { id: event.child } });
    enqueue(send(workerId(context.id, landing), { type: "landing.answered", answer }));
  }
  const task = Object.values(context.tasks).find(({ id }) => workerId(context.id, id) === event.child);
  if (!task) return;
  for (const child of event.children) enqueue(send(child, { type: "stop" }));
  enqueue(send(daemonId, { type: "slot.freed", worker: event.child }));
  // If it was the guardian that failed, its process may still be at work in the checkout.
  const reason = `clt failed while handling it: ${event.cause}`;
  const blocked: TaskStatus = {
    ...task,
    phase: "blocked",
    reason,
    until: null,
    holds: (event.escalated && task.placement.inPlace) || task.holds,
  };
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
    parallel: 1,
    landers: [],
    warnings: [],
    told: {},
    worked: false,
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
        enqueue.assign({ ...closeOrders(afterCancel(context, event.id), ({ id }) => id === event.id), stale: true });
      }),
    },
    stop: { actions: enqueueActions(({ context, event, enqueue }) => enqueue(toWorker(context, event.task, stop))) },
    retry: {
      actions: enqueueActions(({ context, event, enqueue }) => {
        const tasks = Object.values(context.tasks);
        for (const { id, phase } of tasks)
          if (phase === "resting" || phase === "paused" || phase === "held")
            enqueue(toWorker(context, id, { type: "wake" }));
        const hurried = tasks.map((task) =>
          task.phase === "blocked" && task.until !== null ? { ...task, until: event.at } : task,
        );
        enqueue.assign({
          tasks: Object.fromEntries(hurried.map((task) => [task.id, task])),
          ...sound,
          halted: null,
          stale: true,
        });
      }),
    },
    "task.status": { actions: [takeStatus, leaveMergeQueue] },
    "task.spent": {
      actions: assign(({ context: { tasks }, event: { id, spent } }) =>
        tasks[id] ? { tasks: { ...tasks, [id]: { ...tasks[id], spent } } } : {},
      ),
    },
    "landing.wanted": {
      actions: enqueueActions(({ context, event, enqueue }) => {
        const landers = [...new Set([...context.landers, event.id])];
        if (landers[0] === event.id) enqueue(grantLanding(context, event.id));
        enqueue.assign({ landers });
      }),
    },
    "landing.begun": {
      actions: {
        type: "spawn",
        params: ({ context, event: { work } }) => ({
          id: finalizerId(context.id, work.id),
          kind: "finalizer",
          input: { worker: workerId(context.id, work.id), work: withLeave(context, work) },
        }),
      },
    },
    compare: {
      actions: { type: "compare", params: ({ context }) => ({ root: context.root, tasks: inWorktrees(context) }) },
    },
    compared: {
      actions: enqueueActions(({ context, event, enqueue }) => {
        // In a large repository, looking is slow, and so is done less often.
        const at = event.at + Math.max(compareEveryMs, event.tookMs * 50);
        const goesOn = inWorktrees(context).length > 1;
        if (goesOn) enqueue(arm("compare", at));
        enqueue.assign({ warnings: goesOn ? event.warnings : [] });
      }),
    },
    "task.ended": {
      actions: [
        assign(({ context, event }) => {
          const next = {
            ...withoutTask(context, event.id, event.done),
            ...(event.done ? sound : { futile: null }),
            stale: true,
          };
          return replaceOrder(next, context.tasks[event.id]?.order ?? null, (order) => ({
            ...workedOn(order, event.id),
            ended: order.ended + Number(event.done),
          }));
        }),
        leaveMergeQueue,
      ],
    },
    "child.failed": { actions: [setAside, leaveMergeQueue] },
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
          params: ({ context: { root, tasks, orders, applied, dismissed, suspects } }) => ({
            root,
            tasks,
            orders,
            applied,
            dismissed,
            suspects,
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

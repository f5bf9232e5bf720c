/** What a project does with a fresh look at its board. */
import { firstToFit, freeWorktree, hasRoom, isAlone, takesMore } from "../rules/admission.ts";
import type { Move } from "../rules/lanes.ts";
import { hasTurn, isActive, type Order, type TaskStatus } from "../rules/status.ts";
import { holderOf, type Sighting } from "../rules/survey.ts";
import type { Halt, Work } from "../rules/work.ts";
import { newWork, statusOf, type Assignment } from "../worker/course.ts";
import type { WorkerRequest } from "../worker/events.ts";
import { afterEnd, moveLane } from "./lanes.ts";
import { afterFailures } from "./notices.ts";

const closedOrdersMax = 20;
const workedMax = 200;

export const beingRestored = "It is being restored.";

export interface ProjectContext {
  id: string;
  root: string;
  tasks: Record<string, TaskStatus>;
  /** Tasks whose worker kept crashing. */
  setAside: string[];
  orders: Order[];
  /** Remembered so that a client which asks again, having lost the daemon, starts nothing twice. */
  closed: Order[];
  /** The daemon works through this project with no order. */
  served: boolean;
  parallel: number;
  /** The merge queue. Only its head may land. */
  landers: string[];
  warnings: string[];
  /** What the person was last told of each task, and whether anything has run since they were told that nothing does. */
  told: Record<string, string>;
  worked: boolean;
  problem: string | null;
  /** The same failure has used up task after task without a change to any file. */
  futile: { cause: string; tasks: string[] } | null;
  /** The tasks that have failed since one last got through, and those newly blocked, which the next scan judges. */
  streak?: string[];
  suspects?: string[];
  halted: string | null;
  /** Tasks of lanes that a person has approved, with the revision that they saw, and those whose turn it is to land. */
  approvals?: Record<string, string>;
  cleared?: string[];
  /** For the next scan to clear away: applied requests, and the checkpoints of dismissed tasks. */
  applied: string[];
  dismissed: string[];
  /** Since the scan under way began: `again` if the board may have changed, `stale` if we have. */
  again: boolean;
  stale: boolean;
}

export type Choice = Pick<Assignment, "id" | "title" | "fingerprint" | "agent" | "lineup" | "generation" | "placement">;

export interface Scan {
  served: boolean;
  paused: boolean;
  parallel: number;
  problem: string | null;
  requests: { name: string; task: string; halt: Halt }[];
  /** Applied requests that stay on the disk until their workers have acted on them. */
  kept: string[];
  /** Checkpoints of tasks that the store has lost. */
  lost: Work[];
  sightings: Record<string, Sighting>;
  /** What each order would start next, by its id, and the daemon under "". Null if no task could start anyway. */
  picks: Record<string, Choice | null> | null;
  moves?: Move[];
  /** Which of the suspects failed, and how many may in a row. */
  failures?: { failed: string[]; limit: number };
  /** Tasks that wait for the day's budget, which has been raised. */
  affordable?: string[];
  /** When the next claim on a Todo card runs out. */
  claimEndsAt?: number;
  /** When the project's working hours begin, if that is all that the daemon waits for. */
  opensAt?: number;
}

export interface Schedule {
  context: ProjectContext;
  spawn: Work[];
  tell: { task: string; event: WorkerRequest }[];
  dismiss: string[];
}

export const replaceOrder = (context: ProjectContext, id: string | null, change: (order: Order) => Order) => ({
  ...context,
  orders: context.orders.map((order) => (order.id === id ? change(order) : order)),
});

export const workedOn = (order: Order, task: string): Order =>
  order.worked.includes(task) ? order : { ...order, worked: [...order.worked, task].slice(-workedMax) };

export function closeOrders(context: ProjectContext, isOver: (order: Order) => boolean): ProjectContext {
  const over = context.orders.filter(isOver);
  const orders = context.orders.filter((order) => !over.includes(order));
  return { ...context, orders, closed: [...context.closed, ...over].slice(-closedOrdersMax) };
}

export function withoutTask(context: ProjectContext, id: string, done = false): ProjectContext {
  const others = <T>(byTask: Record<string, T>) =>
    Object.fromEntries(Object.entries(byTask).filter(([key]) => key !== id));
  return {
    ...afterEnd(context, id, done),
    tasks: others(context.tasks),
    told: others(context.told),
    setAside: context.setAside.filter((other) => other !== id),
  };
}

export const withTask = (context: ProjectContext, task: TaskStatus): ProjectContext => ({
  ...context,
  tasks: { ...context.tasks, [task.id]: task },
});

/** Each stage acts alone. After one has, the board is scanned again, so no decision rests on an outdated picture. */
export function schedule(before: ProjectContext, scan: Scan, at: number): Schedule {
  const context = {
    ...(scan.failures ? afterFailures(before, scan.failures.failed, scan.failures.limit) : before),
    served: scan.served && !scan.paused,
    parallel: scan.parallel,
    problem: scan.problem,
    applied: scan.kept,
    dismissed: [],
  };
  const nothing: Schedule = { context, spawn: [], tell: [], dismiss: [] };
  const acted = restore(nothing, scan) ?? obey(nothing, scan);
  if (acted) return { ...acted, context: { ...acted.context, again: true } };
  const moved = giveTurn(nothing) ?? moveLane(nothing, scan, at);
  const begun = moved ?? start(nothing, scan, at);
  if (!begun) return { ...nothing, context: closeOrders(context, (order) => isOver(context, order, scan)) };
  const again = context.again || hasRoom(Object.values(begun.context.tasks), scan.parallel);
  // With no room left, no scan may find nothing to start for a long time. An order for one task does not wait for that.
  const isServed = (order: Order) => !moved && order.task !== null && isOver(begun.context, order, scan);
  return { ...begun, context: { ...closeOrders(begun.context, isServed), again, worked: true } };
}

function restore(plan: Schedule, { lost }: Scan): Schedule | null {
  if (lost.length === 0) return null;
  const context = lost.reduce((sum, work) => withTask(sum, statusOf(work, "waiting", beingRestored)), plan.context);
  // Those that have a job slot and ports must say so before another is given them.
  return { ...plan, context, spawn: lost.toSorted((a, b) => Number(!a.run) - Number(!b.run)) };
}

/** The person wins: what they did to a started card is applied before anything else. */
function obey(plan: Schedule, { requests, sightings, affordable = [] }: Scan): Schedule | null {
  let context = { ...plan.context, applied: [...plan.context.applied, ...requests.map(({ name }) => name)] };
  const wanted: Schedule["tell"] = requests.map(({ task, halt }) => ({ task, event: { type: "halt", halt } }));
  for (const [task, sighting] of Object.entries(sightings)) {
    if (sighting === "taken") wanted.push({ task, event: { type: "halt", halt: { kind: "release" } } });
    if (sighting === "subtasksDone") wanted.push({ task, event: { type: "subtasks.done" } });
  }
  for (const task of affordable)
    if (context.tasks[task]?.phase === "paused") wanted.push({ task, event: { type: "wake" } });
  if (wanted.length === 0) return null;

  const releases = wanted.filter(({ event }) => event.type === "halt" && event.halt.kind === "release");
  const dismiss = context.setAside.filter((id) => releases.some(({ task }) => task === id));
  context = { ...dismiss.reduce((sum, id) => withoutTask(sum, id), context), dismissed: dismiss };
  const tell = wanted.filter(({ task }) => Object.hasOwn(context.tasks, task));
  // Until each has answered, it counts as busy, so that it is not told again.
  for (const { task } of tell) {
    const status = context.tasks[task];
    if (status && !hasTurn(status) && !context.setAside.includes(task))
      context = withTask(context, { ...status, phase: "waiting" });
  }
  return { ...plan, context, tell, dismiss };
}

const worktreeFor = ({ placement }: Pick<Choice, "placement">, { tasks }: ProjectContext): number | null =>
  placement.git === "off" ? null : freeWorktree(Object.values(tasks));

function giveTurn(plan: Schedule): Schedule | null {
  const tasks = Object.values(plan.context.tasks);
  const queued = tasks.filter(({ phase }) => phase === "queued");
  const firstOf = (line: TaskStatus[], parallel: number) =>
    firstToFit(line, ({ placement }) => placement, tasks, parallel);
  // A person at a terminal waits for the checkout or a mutex, but not for room.
  const next =
    firstOf(
      queued.filter(({ attended }) => attended),
      Infinity,
    ) ?? firstOf(queued, plan.context.parallel);
  if (!next) return null;
  const worktree = worktreeFor(next, plan.context);
  const context = withTask(plan.context, { ...next, worktree, phase: "waiting", reason: "It is starting." });
  return { ...plan, context, tell: [{ task: next.id, event: { type: "turn", worktree } }] };
}

function start(plan: Schedule, scan: Scan, at: number): Schedule | null {
  const { context } = plan;
  const awaitsQuiet = Object.values(context.tasks).some(
    ({ phase, placement }) => phase === "queued" && isAlone(placement),
  );
  if (scan.picks === null || scan.problem !== null || awaitsQuiet) return null;
  const named = context.orders.find((order) => order.task !== null && !order.begun && scan.picks?.[order.id]);
  if (named) return launch(plan, named, scan.picks[named.id]);
  if (context.halted !== null) return null;

  for (const order of [...context.orders, ...(context.served ? [null] : [])]) {
    if (scan.paused && !order?.force) continue;
    // Naming a task overrides whatever other tasks have left in the checkout.
    const tasks = Object.values(context.tasks).filter((task) => !order?.task || task.order === order.id);
    if (!takesMore(tasks, scan.parallel)) continue;
    const holder = holderOf(tasks, ({ id }) => scan.sightings[id]);
    const isDue = (task: TaskStatus) =>
      task.phase === "blocked" && (scan.sightings[task.id] === "unblocked" || (task.until ?? Infinity) <= at);
    const due = coversBoard(order) ? (holder ? [holder] : tasks).find(isDue) : undefined;
    if (due) {
      const waking = withTask(context, { ...due, phase: "waiting" });
      return {
        ...plan,
        context: waking,
        tell: [{ task: due.id, event: { type: "recheck", order: order?.id ?? null } }],
      };
    }
    const started = holder ? null : launch(plan, order, scan.picks[order?.id ?? ""]);
    if (started) return started;
  }
  return null;
}

export const coversBoard = (order: Order | null): boolean =>
  !order || (order.task === null && order.lane === null && !order.once);

function launch(plan: Schedule, order: Order | null, pick: Choice | null | undefined): Schedule | null {
  if (!pick) return null;
  const named = order?.task === pick.id;
  const work = newWork({
    ...pick,
    root: plan.context.root,
    project: plan.context.id,
    order: order?.id ?? null,
    named,
    worktree: worktreeFor(pick, plan.context),
    reverts: (named && order.reverts) || null,
    options: order?.options ?? {},
    message: named ? order.message : null,
  });
  const context = replaceOrder(plan.context, work.order, (old) =>
    named || (old.once && old.task === null)
      ? { ...old, task: pick.id, lane: pick.placement.lane ?? null, begun: true }
      : old,
  );
  return { ...plan, context: withTask(context, statusOf(work, "waiting", "It is starting.")), spawn: [work] };
}

/** Asked only when no started task could be moved on, and of an order for many tasks only when none could start. */
function isOver({ tasks }: ProjectContext, order: Order, scan: Scan): boolean {
  const all = Object.values(tasks);
  if (order.task === null) return !all.some(isActive);
  const isOwn = (task: TaskStatus) =>
    task.order === order.id || task.id === order.task || Object.hasOwn(order.lands ?? {}, task.id);
  if (all.some((task) => isActive(task) && (isOwn(task) || (task.lane?.gate && task.lane.name === order.lane))))
    return false;
  const hasMore = !order.begun || tasks[order.task]?.phase === "subtasks";
  return !hasMore || !all.some(hasTurn) || scan.problem !== null;
}

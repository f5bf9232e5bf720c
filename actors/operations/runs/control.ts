/** A person's word on a task: stop, or resume. */
import type { ProjectContext } from "../../../machines/project/schedule.ts";
import { choicesIn } from "../../../machines/rules/account.ts";
import { isActive } from "../../../machines/rules/status.ts";
import { isDone, type Card } from "../../../machines/rules/task.ts";
import { systemClock } from "../../../runtime/clock.ts";
import { Failure } from "../../../runtime/errors.ts";
import { changeBoard } from "../../board/board.ts";
import { redactor } from "../../redact.ts";
import { oneLine, ownCard } from "../../worker/cards.ts";
import { requireStep } from "../../worker/course.ts";
import { planFor } from "../../worker/plan.ts";
import type { TaskRef } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { daemonOf, findOrder, follow, haveStopped, idOf, lookAt, place, watch, workOf } from "./orders.ts";
import type { OrderCall, Summary } from "./orders.ts";
import { explained, refusal, Standing, type Explained, type Target } from "./standing.ts";

/** A stop that takes longer may be waiting for a runner. */
const aWhile = () => new Promise<void>((resolve) => systemClock.at(systemClock.now() + 1_000, resolve));

const idsUnder = (card: Card | null): string[] =>
  (card?.subtasks ?? []).flatMap((one) => [one.id ?? "", ...idsUnder(one)]);

const isUnderWay = ({ readiness: { started, state } }: Target): boolean =>
  started !== undefined &&
  state !== "done" &&
  (isActive(started) || started.until !== null || started.phase === "subtasks");

/** A card that has not begun is kept from starting by the original's marker. */
async function markStopped(root: string, ref: TaskRef, target: Target): Promise<string> {
  const id = await idOf(root, ref, target);
  await changeBoard(root, ({ board, change }) => {
    const card = ownCard(board, id) ?? board.find(ref);
    if (!card.stopped) change(card, { id, stopped: true });
  });
  return id;
}

const notReached = ([id, ...more]: string[], cause: string) =>
  new Failure(
    "unreachable",
    `${[id, ...more].join(", ")} may still be running. ${cause}`,
    `It is stopped as soon as it can be reached. To go on without it: clt stop ${more.length > 0 ? "" : `${id} `}--abandon`,
  );

export async function stop({ task: ref, abandon }: InputOf<"stop">, call: OrderCall): Promise<Explained[]> {
  const daemon = daemonOf(call);
  const { tree } = daemon;
  const { root } = call;
  daemon.environments.lend(root, call.env);
  const standing = await lookAt(call);
  const target = ref && standing.find(ref);
  const running = standing
    .started()
    .filter(isUnderWay)
    .flatMap(({ id }) => id ?? []);
  let ids = running;
  if (ref && target) {
    const { card, readiness } = target;
    const begun = (readiness.started?.generation ?? 0) > 0;
    if (begun ? !isUnderWay(target) && readiness.state !== "stopped" : !card || isDone(card))
      throw refusal(target, "is not running");
    ids = [
      begun ? (target.id ?? "") : await markStopped(root, ref, target),
      ...idsUnder(card).filter((id) => running.includes(id)),
    ];
  }
  // All in one transaction, so that nothing starts in place of what has just stopped.
  const orders = ref ? [] : (tree.project(root)?.orders ?? []);
  await Promise.all([
    ...orders.map(({ id }) => tree.tell(root, { type: "order.cancel", id })),
    ...ids.map((task) => tree.tell(root, { type: "stop", task })),
  ]);
  // One that has stopped stays crossed off, since another command may resume it while the rest are still stopping.
  let left = ids;
  const giveUp = new AbortController();
  const isOver = (project: ProjectContext) => {
    left = left.filter((task) => !haveStopped(daemon, project, ({ id }) => id === task));
    return left.length === 0 && tree.hasLooked(root);
  };
  const stopped = watch(call, isOver, AbortSignal.any([call.signal, giveUp.signal])).then(() => true);
  while (!(await Promise.race([stopped, aWhile()]))) {
    const causes = await Promise.all(
      left.map(async (task) => [task, await daemon.boxes.outOfReach(root, task, call.env)] as const),
    );
    const away = new Map(causes.filter(([task, cause]) => cause !== null && left.includes(task)));
    if (abandon) for (const task of away.keys()) daemon.boxes.abandon(root, task);
    else if (away.size > 0 && away.size === left.length) {
      giveUp.abort();
      throw notReached(left, [...away.values()][0] ?? "");
    }
  }
  const after = new Standing(call);
  return ids.flatMap((id) => after.byId(id) ?? []).map(explained);
}

/** For a card that was blocked or stopped before it ever ran. */
async function clearCard(call: OrderCall, id: string, message: string | null): Promise<void> {
  await changeBoard(call.root, ({ board, change }) => {
    const card = ownCard(board, id);
    const note =
      card?.note?.kind === "BLOCKED" && ({ kind: "UNBLOCKED", text: oneLine(message ?? "Resumed.") } as const);
    if (card && (note || card.stopped)) change(card, { stopped: false, ...(note && { note }) });
  });
}

/** The new run follows the workflow as it is defined now. */
function stepToResume(target: Target, step: string, call: OrderCall): string {
  const work = workOf(call, target.id ?? "");
  if (!work?.run || !target.card) throw refusal(target, "has no run to go on from");
  if (work.delivery?.landed || work.delivery?.pullRequest)
    throw refusal(target, "cannot go back to a step, as its work has been committed");
  const { type, workflow, refusal: unusable } = planFor(target.card, work, call.env);
  if (unusable) throw new Failure("not-possible", unusable);
  if (type === "gate" || type === "goal") throw refusal(target, `is a ${type}, which has no steps`);
  return requireStep(workflow, step);
}

export async function resume(input: InputOf<"resume">, call: OrderCall): Promise<Summary> {
  const { tree } = daemonOf(call);
  const { root, id } = call;
  const message = input.message?.trim() || null;
  if (!findOrder(tree.project(root), id)) {
    const target = (await lookAt(call)).find(input.task);
    const { card, readiness } = target;
    const { state, started } = readiness;
    const mayResume = started
      ? ["blocked", "stopped", "resting", "paused", "held", input.from && "review"].includes(started.phase) &&
        state !== "done"
      : card &&
        !card.error &&
        (state === "blocked" || state === "stopped" || (card.status === "doing" && ["idle", "ready"].includes(state)));
    if (!mayResume) throw refusal(target, "is neither stopped nor blocked");
    const from = input.from === undefined ? undefined : stepToResume(target, input.from, call);
    const options = choicesIn(input);
    const task = await idOf(root, input.task, target);
    call.progress({ repeatWith: { ...input, task: { id: task } } });
    if (!started) await clearCard(call, task, message && redactor(call.env)(message));
    await tree.tellDaemon({ type: "agents.retry", all: started?.phase === "resting" });
    await place(call, { id, task, message, options }, started && { type: "resume", order: id, message, from, options });
  }
  return follow(call, !input.follow);
}

/** The actions and guards of the worker's statechart. */
import { setup } from "xstate";
import { arm, daemonId, disarm, effect, hostActions, send, workerId } from "../actions.ts";
import { listed } from "../rules/delivery.ts";
import type { Outcome } from "../rules/process.ts";
import { asks } from "../rules/readiness.ts";
import { pauseNeedsPerson, type Phase } from "../rules/status.ts";
import { isBuiltIn } from "../rules/task.ts";
import { addSpent } from "../rules/usage.ts";
import { processName, type Work } from "../rules/work.ts";
import { isByAgent } from "../rules/workflow.ts";
import { accountsOf, isEvaluating, rechosen } from "./accounts.ts";
import { needsPlace } from "./away.ts";
import * as course from "./course.ts";
import type { WorkerEffects, WorkerEvent } from "./events.ts";
import { heldFor } from "./landing.ts";
import { describeStep } from "./jobs.ts";
import { afterProcess } from "./outcomes.ts";
import { followUpForCheck, readMail } from "./postings.ts";
import { briefings } from "./prompt.ts";
import { heldForTampering, reasonsForReview } from "./review.ts";
import { started, stepOf, waitAs } from "./steps.ts";
import { givenTo, openThread, questionOf, replied } from "./threads.ts";
import { invited } from "./visit.ts";

export const pollEveryMs = 120_000;
export const measureAgainMs = 3_000;

export const machine = setup({
  types: { context: {} as Work, events: {} as WorkerEvent, input: {} as Work },
  actions: {
    ...hostActions,
    open: effect<WorkerEffects["open"]>(),
    prepare: effect<WorkerEffects["prepare"]>(),
    measure: effect<WorkerEffects["measure"]>(),
    post: effect<WorkerEffects["post"]>(),
    record: effect<WorkerEffects["record"]>(),
    poll: effect<WorkerEffects["poll"]>(),
  },
});

export const self = (work: Work) => workerId(work.project, work.id);
export const guardianId = (work: Work) => `${self(work)}/${work.generation}.${processName(started(work).run)}`;

export const toDaemon = (work: Work, type: string, fields: object = {}) =>
  send(daemonId, { type, worker: self(work), agent: work.agent, portBase: work.portBase, ...fields });

export function askForSlot(work: Work) {
  // Approved work only needs its checks again.
  const needsAgent = !work.visit && (work.fresh || (isByAgent(atStep(work)) && !work.run?.landing));
  const [agent = null, ...fallbacks] = needsAgent ? accountsOf(work) : [];
  return toDaemon(work, "slot.wanted", { agent, fallbacks });
}

/** An action that sends what `message` makes of the context. */
export const sending = (message: (work: Work) => ReturnType<typeof send>) =>
  machine.enqueueActions(({ context, enqueue }) => enqueue(message(context)));

export const telling = (phase: Phase, reason: string) => sending((work) => tell(work, phase, reason));

export function tell(work: Work, phase: Phase, reason: string, until: number | null = null, unmarked?: boolean) {
  const futile = phase === "blocked" && work.changed === 0 ? work.futile : null;
  // It keeps its place in the merge queue while it is checked again, so that it need not be a third time.
  const landing =
    phase === "running" && (work.next.kind === "land" || (atStep(work) === "checks" && !needsPlace(work)));
  const tampered = phase === "stopped" && work.tampered.length > 0 ? ` It has changed ${listed(work.tampered)}.` : "";
  const task = { ...course.statusOf(work, phase, reason + tampered, until), unmarked };
  return send(work.project, { type: "task.status", task, futile, landing });
}

export const perform = <Name extends "open" | "prepare" | "measure" | "record" | "poll">(type: Name) =>
  ({ type, params: ({ context }: { context: Work }) => context }) as const;

export const nextIs =
  (kind: Work["next"]["kind"]) =>
  ({ context }: { context: Work }) =>
    context.next.kind === kind;

/** A gate has no steps, so an approved one is at none while it waits for its turn to land. */
export const atStep = ({ next, run }: Work) =>
  next.kind === "step" && run && run.plan.type !== "gate" ? stepOf(run).kind : null;

export const noteHalt = machine.assign(({ context, event }) =>
  (event.type === "halt" || event.type === "taken") && context.halt?.kind !== "release" ? { halt: event.halt } : {},
);

/** For states with nothing under way, which can act on it at once. */
export const haltNow = { target: "routing", actions: noteHalt } as const;

export const noteVisit = machine.assign(({ context, event }) =>
  event.type === "attach" && !context.visit ? { visit: invited(context, event), order: event.order } : {},
);

/** For a task at rest, which needs its turn and its worktree first. */
export const wakeForVisit = {
  target: "queued",
  actions: [noteVisit, machine.assign(({ context }) => ({ attempts: 0, fresh: course.startsOver(context) }))],
} as const;

export const isTurnedAway = ({ context, event }: { context: Work; event: { process: string; outcome: Outcome } }) =>
  fromCurrentProcess({ context, event }) && event.outcome.verdict?.kind === "unavailable" && !context.visit;

export const changeOrder = machine.assign(({ context, event }) => ({
  ...("order" in event && event.order !== undefined && { order: event.order }),
  ...("options" in event && { options: rechosen(context.options, event.options) }),
}));

export const fromCurrentProcess = ({ context, event }: { context: Work; event: { process: string } }) =>
  event.process === guardianId(context);

export const stopProcess = (work: Work) => send(guardianId(work), { type: "stop" });

function describeAsking(work: Work): string {
  const question = questionOf(work);
  return question ? asks + question.text : describeStep(started(work));
}

export const noteReply = machine.assign(({ context, event }) =>
  event.type === "reply" ? replied(context, event.thread, event.text, event.at) : {},
);

/** Its process is waiting for just this. */
export const handOverReply = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "reply") return;
  const work = replied(context, event.thread, event.text, event.at);
  enqueue(send(guardianId(work), { type: "given", given: givenTo(work) }));
  enqueue(tell(work, "running", describeAsking(work)));
  if (!openThread(work)?.parks) enqueue(disarm("park"));
  enqueue.assign(work);
});

export const takeIn = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "process.news" && event.type !== "process.ended") return;
  const news = event.type === "process.news" ? event.news : event.outcome;
  const mail = readMail(started(context), news.mail, event.at);
  let { work } = mail;
  const { postings } = mail;
  const { settings } = work.run.plan;
  if (news.answered) enqueue(toDaemon(work, "agent.answered"));
  if (news.session !== null && !isEvaluating(work) && news.session !== work.session?.id) {
    const session = { agent: work.using?.agent ?? settings.agent, id: news.session };
    if (isBuiltIn(session.agent)) postings.push({ kind: "session", session });
    work = { ...work, session };
  }
  if (event.type === "process.news" && news.spent)
    enqueue(send(work.project, { type: "task.spent", id: work.id, spent: addSpent(work.spent, news.spent) }));
  if (news.waits !== undefined) enqueue(tell(work, "running", news.waits ?? describeStep(work)));
  if (event.type === "process.news" && work.threads !== context.threads) {
    enqueue(tell(work, "running", describeAsking(work)));
    const at = event.at + settings.parkAfter * 1_000;
    if (openThread(work)?.parks) enqueue(arm("park", at));
  }
  if (event.type === "process.ended") {
    const { verdict } = event.outcome;
    work = afterProcess(work, event.outcome, event.awakeMs, event.at);
    postings.push(...followUpForCheck(work.run));
    if (verdict?.kind === "unavailable" && !context.visit) {
      const { cause, detail, resetsAt } = verdict;
      const fallbacks = accountsOf(work).filter((account) => account !== work.agent);
      enqueue(toDaemon(work, "agent.unavailable", { cause, detail, resetsAt, fallbacks, backoff: settings.backoff }));
      if (work.session && !isEvaluating(work))
        work.briefing = { ...work.briefing, interrupted: briefings.interrupted("The model was out of reach.") };
    }
  }
  if (postings.length > 0) enqueue({ type: "post", params: { root: work.root, task: work.id, postings } });
  enqueue.assign({ ...work, writes: work.writes + Math.sign(postings.length) });
});

export const restUntilPauseEnds = machine.assign(({ event }) => {
  if (event.type !== "slot.denied") return {};
  const { agent: awaits, cause, detail: reason, until } = event.pause;
  return {
    next: { kind: "rest", phase: pauseNeedsPerson(cause) ? "paused" : "resting", reason, until, awaits },
  };
});

export const pollForOrder = {
  guard: ({ context }: { context: Work }) => course.awaitsMerge(context),
  actions: [
    changeOrder,
    machine.enqueueActions(({ context, enqueue }) => {
      enqueue(tell(context, "running", "Asking whether its pull request has been merged."));
      enqueue({ type: "poll", params: context });
    }),
  ],
} as const;

export const restWhileUnfit = machine.assign(({ context, event }) => {
  if (event.type !== "unfit") return {};
  const { reason, alone, at } = event;
  if (alone || context.run) return { next: heldFor(reason, 4, at) };
  return { next: { kind: "rest", phase: "paused", reason, until: at + pollEveryMs } };
});

export function inReview({ context: { next } }: { context: Work }): boolean {
  return next.kind === "wait" && next.phase === "review";
}

/** A client repeats its order to each new daemon, and a store that was rebuilt has forgotten that it was obeyed. */
export function isNewOrder({ context, event }: { context: Work; event: { order: string } }): boolean {
  return event.order !== context.order;
}

/** What the checks leave behind is no part of the work, unless the task stops there and must know the tree again. */
export function needsMeasuring(work: Work): boolean {
  const { run, next } = work;
  const last = run?.processes.at(-1);
  const afterCheck = run?.plan.workflow.steps[last?.step ?? ""]?.kind === "checks";
  if (!afterCheck) return true;
  return next.kind === "finish" ? reasonsForReview(started(work)).length > 0 : next.kind !== "step";
}

export function withReview(before: Work): Work {
  const work = before.run ? heldForTampering(started(before)) : before;
  const reasons = work.next.kind === "finish" || work.next.kind === "land" ? reasonsForReview(started(work)) : [];
  return reasons.length > 0 ? { ...work, next: waitAs("review", reasons.join(" ")) } : work;
}

/** How a task's course changes between steps: when a run opens, and when a person steps in. */
import type { AgentSetup } from "../rules/account.ts";
import type { Delivery, InLane } from "../rules/delivery.ts";
import type { Phase, RunOptions, TaskStatus } from "../rules/status.ts";
import type { Session } from "../rules/task.ts";
import { followsNamed, treeOf, type Halt, type Plan, type Run, type Work } from "../rules/work.ts";
import { engage, isEvaluating, rechosen } from "./accounts.ts";
import { briefings } from "./prompt.ts";
import { areChecksDue, atGate, follow, goTo, onward, started, stepOf, waitAs, withRun, type Started } from "./steps.ts";
import { dropped, openThread, questionOf, replied } from "./threads.ts";

export const editedWhileRunning = "Its card was edited while it ran, so it has done what the card said before.";

export type Assignment = Pick<
  Work,
  | "root"
  | "project"
  | "id"
  | "title"
  | "fingerprint"
  | "order"
  | "named"
  | "options"
  | "agent"
  | "lineup"
  | "generation"
  | "placement"
  | "worktree"
  | "reverts"
> & { message: string | null };

export interface Opening {
  /** Null when the same run goes on. */
  plan: Plan | null;
  /** As the card stands now, with any new notes. Null if it is gone. */
  card: { title: string; text: string } | null;
  session: Session | null;
  /** Never frozen: a person may name another agent, or a fallback, while the task waits. */
  lineup?: AgentSetup[];
  /** Nor is this, so that work can leave a runner that is gone for good. */
  runner?: string;
  /** Who began the card's session, if an earlier run of ours did. */
  begunBy?: AgentSetup;
  /** The card's blocked note, if it had one. */
  blocker: string | null;
  /** The checkout as it stands; null outside a repository. */
  tree: string | null;
  guard: Work["guard"];
  /** With Git on: where the work goes, what there is of it, and the worktree that now holds it. */
  worktree: Pick<Delivery, "target" | "patch" | "folder" | "takenAt"> | null;
}

export function newWork({ message, ...assignment }: Assignment): Work {
  return {
    ...assignment,
    run: null,
    fresh: true,
    next: { kind: "step" },
    halt: null,
    attempts: 0,
    futile: null,
    session: null,
    briefing: message ? { person: briefings.answered(message) } : {},
    said: message,
    portBase: null,
    spans: [],
    delivery: null,
    startOver: false,
    stranded: null,
    unmeasured: false,
    changed: 0,
    guard: {},
    tampered: [],
    followUps: 0,
    writes: 0,
  };
}

export function statusOf(work: Work, phase: Phase, reason: string, until: number | null = null): TaskStatus {
  const { id, title, fingerprint, order, session, placement, worktree, next } = work;
  const [name, question] = [work.run?.plan.workflow.name, questionOf(work)];
  const undecided =
    phase === "review" || phase === "blocked" || phase === "held" || (phase === "stopped" && work.tampered.length > 0);
  const inCheckout = work.delivery ? work.spans.some(({ from, to }) => from !== to) : work.changed > 0;
  const holds = undecided && placement.inPlace && (inCheckout || work.tampered.length > 0);
  return {
    id,
    title,
    fingerprint,
    phase,
    reason,
    until,
    generation: work.run ? work.generation : 0,
    holds,
    order,
    session,
    placement,
    worktree,
    ...(awaitsMerge(work) && { proposed: true }),
    ...(work.run && { startedAt: work.run.startedAt }),
    ...(work.delivery?.lane && { lane: work.delivery.lane }),
    ...(name !== undefined && { workflow: { name, step: work.run?.step ?? "" } }),
    ...(question && { question }),
    ...(work.visit && { attended: true }),
    ...(work.spent && { spent: work.spent }),
    ...(next.kind === "rest" && phase === next.phase && next.awaits && { awaits: next.awaits }),
    ...(next.kind === "rest" && phase === next.phase && next.overBudget && { overBudget: true }),
  };
}

export const awaitsMerge = ({ next, run, delivery }: Work): boolean =>
  next.kind === "wait" &&
  next.phase === "review" &&
  !!run?.landing &&
  !!delivery?.pullRequest &&
  next.reason.includes(delivery.pullRequest);

const newRun = (plan: Plan, at: number): Run => ({
  plan,
  startedAt: at,
  step: plan.workflow.start,
  item: 0,
  visits: {},
  processes: [],
  awakeMs: 0,
  goalTurns: 0,
  newSession: false,
  report: null,
  checks: null,
  setup: null,
  landing: false,
  approved: false,
  mailRead: [],
  blocker: null,
});

/** What others changed while the task waited lies between two spans, and so is not counted as its work. */
function spansFrom(work: Work, tree: string | null): Work["spans"] {
  const last = work.spans.at(-1);
  // A goal's work is what its subtasks do while it waits.
  if (tree === null || last?.to === tree || (last && work.run?.plan.type === "goal")) return work.spans;
  return [...work.spans, { from: tree, to: tree }];
}

const noDelivery = {
  made: null,
  conflicts: [],
  subject: null,
  named: [],
  repairs: null,
  waits: 0,
  rewrites: 0,
  pullRequest: null,
  landed: null,
};

/** The old attempt stays on its ref, and in its run's record. */
function afresh(work: Work): Work {
  const delivery = work.delivery && { ...work.delivery, ...noDelivery, pullRequest: work.delivery.pullRequest };
  const briefing = { person: work.briefing.person };
  return {
    ...work,
    delivery,
    briefing,
    session: null,
    recap: undefined,
    threads: undefined,
    from: undefined,
    spans: [],
    changed: 0,
    tampered: [],
    stranded: null,
    startOver: false,
  };
}

const refreshed = (plan: Plan, text = plan.text, runner = plan.settings.runner): Plan => ({
  ...plan,
  text,
  settings: { ...plan.settings, runner },
});

export function opened(
  given: Work,
  { plan, card, session, lineup, runner, begunBy, blocker, tree, guard, worktree }: Opening,
  at: number,
): Started {
  const before = given.startOver ? afresh(given) : given;
  const work: Work = {
    ...before,
    title: card?.title ?? before.title,
    run: before.run && { ...before.run, plan: refreshed(before.run.plan, card?.text, runner) },
    guard,
    lineup,
    delivery: worktree && {
      ...noDelivery,
      runsBefore: before.generation,
      inherited: !before.run && session !== null,
      ...before.delivery,
      ...worktree,
    },
    fresh: false,
    futile: null,
    said: null,
    spans: spansFrom(before, tree),
    next: { kind: "step" },
  };
  if (!plan) {
    // Work that has changed nothing yet is given the latest tip.
    const isMoved = followsNamed(before.run) && worktree?.patch.to !== before.delivery?.patch.to;
    const again = withRun(started(work), { setup: null, ...(isMoved && { unchecked: true }) });
    if (work.visit) return again;
    const atAgent =
      again.run.plan.type === "agent" &&
      !again.run.landing &&
      !again.run.left &&
      (stepOf(again.run).kind === "agent" || isEvaluating(again));
    return goOn(
      atAgent && !again.run.approved ? engage(again, work.agent) : again,
      tree !== null && tree === treeOf(before),
      at,
    );
  }
  if (!before.run) {
    work.session = session;
    work.using = begunBy;
    if (session) work.briefing = { ...work.briefing, interrupted: briefings.interrupted("It was interrupted.") };
    if (blocker) work.briefing = { ...work.briefing, blocker: briefings.blocker(blocker) };
  }
  const run = { ...newRun(plan, at), ...inherited(work, plan) };
  const agent = plan.type === "agent" ? work.agent : null;
  const begun = { ...dropped(work), agent, from: undefined, generation: work.generation + 1, run };
  const { name, start } = plan.workflow;
  if (work.from === undefined || run.from || name === undefined || name !== work.run?.plan.workflow.name)
    return goTo(begun, run.from?.step ?? start, at);
  const gone = `Its workflow no longer has the step ${work.from}. Name one with \`clt resume ${work.id} --from STEP\`, or it starts over.`;
  return goTo(withRun(begun, { kv: work.run.kv }), "@block", at, gone);
}

/** A run that goes on from a step of the last one has what the steps before that left. */
function inherited({ run, from, generation, session }: Work, { workflow }: Plan): Partial<Run> {
  if (!run || from === undefined || !Object.hasOwn(workflow.steps, from))
    return workflow.name === undefined ? {} : { byAgent: session !== null };
  const { kv, output, report, byAgent, checks } = run;
  // The step that tries a failed check on the project as it was must know which check that is.
  const failed = checks?.result === "failed" ? checks : null;
  return {
    from: { run: generation, step: from },
    step: from,
    kv,
    output,
    report,
    byAgent,
    checks: failed,
    unchecked: true,
  };
}

function pastGate(work: Started, at: number): Started {
  const { gate, step } = work.run;
  const { kind } = stepOf(work.run);
  if (gate !== "approved" && gate !== "rejected")
    return kind === "gate" ? atGate(work) : withRun(work, { gate: undefined });
  const passed = gate === "approved";
  const left = withRun(work, { gate: undefined, gatePassed: passed, ...(passed && { seen: true }) });
  // The person stands in for an evaluator, or has let a command run that the agent had changed.
  if (kind !== "gate") return kind === "evaluate" ? follow(left, "passed", at) : left;
  return follow(left, gate, at, gate === "rejected" ? `It was rejected at the gate ${step}.` : "");
}

function goOn(before: Started, sameTree: boolean, at: number): Started {
  const isNamed = followsNamed(before.run);
  const work = isNamed && !sameTree && !before.delivery ? withRun(before, { unchecked: true }) : before;
  if (work.run.gate) return pastGate(work, at);
  if (work.run.landing || (work.run.approved && (isNamed || (work.run.checks && sameTree))))
    return goTo(work, "@land", at);
  if (work.run.left) return goTo(work, work.run.left.by, at, work.run.left.cause);
  if (isNamed && stepOf(work.run).kind !== "checks" && stepOf(work.run).kind !== "baseline") return work;
  if (work.run.checks?.result === "none" && stepOf(work.run).kind === "checks") return follow(work, "passed", at);
  if (stepOf(work.run).kind === "subtasks") return follow({ ...work, unmeasured: !work.delivery }, "done", at);
  // The checks start over: the files may have changed since the first ones passed. Until they end, none has passed.
  return withRun(work, { item: 0, checks: work.run.checks?.result === "passed" ? null : work.run.checks });
}

/** Applies what a person asked for. Work that has already come to its end keeps that end. */
export function halted(before: Work, halt: Halt): Work {
  const work = { ...before, halt: null, visit: before.visit?.stage === "left" ? before.visit : undefined };
  const { next } = work;
  if (halt.kind === "release" || !work.run) return { ...work, next: { kind: "release" } };
  if (halt.kind === "block") return { ...work, next: waitAs("blocked", halt.reason) };
  const ended = next.kind === "finish" || next.kind === "release" || (next.kind === "wait" && next.until === null);
  return ended ? work : { ...work, next: waitAs("stopped", "It was stopped.") };
}

interface Resumption {
  order: string;
  message: string | null;
  from?: string;
  options?: RunOptions;
  at: number;
}

/** Only a person gives a task its attempts back. */
export function resumed(before: Work, { order, message, from, options, at }: Resumption): Work {
  const thread = openThread(before);
  const told = message ? { ...before, briefing: { ...before.briefing, person: briefings.answered(message) } } : before;
  const work = dropped(message && thread ? replied(before, thread.id, message, at) : told);
  const fresh = from !== undefined || startsOver(work);
  return {
    ...work,
    order,
    options: rechosen(work.options, options),
    fresh,
    from: from ?? work.from,
    said: message,
    attempts: 0,
    next: { kind: "step" },
  };
}

/** A gate has no step to go on from, and a goal must look at its subtasks again. */
export const startsOver = ({ fresh, run }: Work): boolean =>
  fresh || run?.plan.type === "gate" || run?.plan.type === "goal";

export function rejected(work: Started, order: string, reason: string, startOver: boolean): Work {
  const briefing = { ...work.briefing, person: briefings.rejected(reason) };
  if (work.run.gate === "waiting" && stepOf(work.run).kind === "gate" && !startOver)
    return withRun(
      { ...work, order, briefing, said: reason, next: { kind: "step" } },
      { gate: "rejected", output: reason },
    );
  const again = { ...work, order, briefing, fresh: true, from: undefined, startOver, said: reason, attempts: 0 };
  return {
    ...again,
    next: work.run.plan.type === "gate" ? waitAs("blocked", `Rejected: ${reason}`) : { kind: "step" },
  };
}

/** A lane's gate keeps what was approved in its own checkpoint, which outlasts the store. */
export function covering(work: Started, covers: InLane["covers"]): Started {
  const { run, delivery } = work;
  if (!covers || run.plan.type !== "gate" || !delivery?.lane) return work;
  return { ...work, delivery: { ...delivery, lane: { ...delivery.lane, covers } } };
}

/** Approving work whose check failed waives the check. Checks that passed must still pass. */
export function approved(before: Started, order: string): Work {
  const overrules = before.run.left?.by === "@review" && stepOf(before.run).kind === "evaluate" && onward(before.run);
  if (before.run.gate === "waiting" || overrules)
    return withRun({ ...before, order, next: { kind: "step" } }, { gate: "approved" });
  const work = withRun({ ...before, order }, { approved: true, item: 0 });
  // The finalizer has it checked again if the tip has moved.
  if (work.delivery)
    return withRun(
      { ...work, delivery: { ...work.delivery, repairs: null }, next: { kind: "step" } },
      { landing: true },
    );
  const hasChecksLeft = areChecksDue(work) || work.run.checks?.result === "passed";
  return { ...work, next: { kind: hasChecksLeft ? "step" : "finish" } };
}

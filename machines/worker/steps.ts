/** Walks a workflow: where each result leads. */
import { accountOf } from "../rules/account.ts";
import { followsNamed, treeOf, type Checks, type Next, type Run, type Work } from "../rules/work.ts";
import { added, isByAgent, makesWork, type Exit, type Step, type StepKind } from "../rules/workflow.ts";
import { engage } from "./accounts.ts";
import { briefings, promptFor } from "./prompt.ts";
import { asText, unset } from "./templates.ts";

export type Started = Work & { run: Run };

const promptCharactersMax = 1_000_000;
const trailMax = 200;
const longestWaitMs = 6 * 3_600_000;

export const doubling = (seconds: number, times: number): number =>
  Math.min(seconds * 1_000 * 2 ** (times - 1), Math.max(longestWaitMs, seconds * 1_000));

export function started(work: Work): Started {
  if (!work.run) throw new Error(`Task ${work.id} has no run`);
  return work as Started;
}

export function stepOf({ plan, step }: Run): Step {
  const found = plan.workflow.steps[step];
  if (!found) throw new Error(`The workflow has no step "${step}"`);
  return found;
}

export const withRun = (work: Started, patch: Partial<Run>): Started => ({ ...work, run: { ...work.run, ...patch } });

export const waitAs = (phase: "review" | "blocked" | "stopped", reason: string, until: number | null = null): Next => ({
  kind: "wait",
  phase,
  reason,
  until,
});

/** Approval covers one patch. Once an agent is to change it, it is needed again. */
export function lapsed(work: Started): Started {
  const { delivery } = work;
  return delivery && work.run.approved
    ? withRun({ ...work, delivery: { ...delivery, repairs: [] } }, { approved: false })
    : work;
}

export function commandsOf({ run, delivery }: Started): readonly string[] {
  const { body, settings } = run.plan;
  const { kind } = stepOf(run);
  if (kind === "baseline") return [...(delivery ? [] : settings.setup), run.checks?.failed?.command ?? ""];
  return kind === "checks" ? settings.verify : [body];
}

/** Whether a step of this kind can leave files that the checks have not seen. A worktree is cleared after the rest. */
function changesFiles(kind: StepKind, { delivery, run }: Started): boolean {
  if (makesWork(kind)) return true;
  return !delivery && (kind === "poll" || (kind === "evaluate" && run.plan.settings.access === "full"));
}

/** Puts the run at a step, whatever its limit. */
export function placedAt(work: Started, target: string, at: number): Started {
  const { kind } = stepOf({ ...work.run, step: target });
  const moved = {
    step: target,
    item: 0,
    landing: false,
    gate: undefined,
    left: undefined,
    entered: { at, awakeMs: 0, tokens: 0 },
  };
  const placed = withRun({ ...work, next: { kind: "step" } }, moved);
  if (!changesFiles(kind, work)) return placed;
  const byAgent = kind === "agent" ? { byAgent: true, seen: false } : {};
  return withRun(kind === "agent" ? lapsed(placed) : placed, { unchecked: true, gatePassed: false, ...byAgent });
}

export const atGate = (work: Started): Started => {
  const { text } = stepOf(work.run);
  const reason = text === undefined ? `It waits at the gate ${work.run.step}.` : asText(work, text).slice(0, 1_000);
  return withRun({ ...work, next: waitAs("review", reason) }, { gate: "waiting" });
};

/** Why the step that the run is at cannot start, or null. */
function obstacle(work: Started): string | null {
  const { kind, text } = stepOf(work.run);
  const missing = unset(work, text);
  if (missing) return `The step ${work.run.step} needs {{${missing}}}, which no step has set.`;
  const isTooLong = isByAgent(kind) && promptFor(work).length > promptCharactersMax;
  return isTooLong ? "Its prompt would pass the limit of 1,000,000 characters. Move some of its text to a file." : null;
}

/** Enters `target`, passing through steps that have nothing to do. `cause` is for an exit. */
export function goTo(work: Started, target: string, at: number, cause = ""): Started {
  if (target.startsWith("@")) return exit(work, target as Exit, at, cause);
  const { run } = work;
  if (run.plan.refusal) return goTo({ ...work, from: undefined }, "@block", at, run.plan.refusal);
  const visits = (run.visits[target] ?? 0) + 1;
  const step = stepOf({ ...run, step: target });
  if (step.limit && visits > step.limit.visits) {
    const spent = followsNamed(run) ? ` The step ${target} has had all its ${step.limit.visits} rounds.` : "";
    return goTo(noted(work, target, "exhausted", at), step.limit.otherwise, at, (cause + spent).trim());
  }
  const entered = withRun(placedAt(work, target, at), { visits: { ...run.visits, [target]: visits } });
  const problem = obstacle(entered);
  if (problem) return goTo(entered, "@block", at, problem);
  if (step.kind === "gate") return atGate(entered);
  if (step.kind === "checks" && run.plan.settings.verify.length === 0) return checked(entered, { result: "none" }, at);
  if (step.kind === "baseline" && treeOf(work) === null) return follow(entered, "passesThere", at, cause);
  if (!isByAgent(step.kind) || work.visit) return entered;
  // The first process has the account that was granted with the slot. After that, the session's has first claim.
  if (step.kind === "evaluate") return engage(entered, null);
  return engage(entered, run.processes.length > 0 && work.using ? accountOf(work.using) : work.agent);
}

const noted = (work: Started, step: string, result: string, at: number): Started =>
  withRun(work, { trail: [...(work.run.trail ?? []), { step, result, at }].slice(-trailMax) });

export const checked = (work: Started, checks: Checks, at: number): Started =>
  follow(withRun(work, { checks, unchecked: false }), "passed", at);

const wireFor = ({ on }: Step, result: string): string | undefined =>
  Object.hasOwn(on, result) ? on[result] : undefined;

export function follow(work: Started, result: string, at: number, cause = ""): Started {
  const { run } = work;
  const target = wireFor(stepOf(run), result) ?? (result === "timeout" || result === "tokens" ? "@block" : undefined);
  if (target === undefined) throw new Error(`Step "${run.step}" has no wire for "${result}"`);
  const why = cause || (followsNamed(run) ? `The step ${run.step} gave the result ${result}.` : "");
  const next = goTo(noted(work, run.step, result, at), target, at, why);
  // A workflow that asks for another try means all of itself.
  return target === "@retry" ? { ...next, from: undefined } : next;
}

/** The next run goes on where this one stops. The default workflow always begins again with its agent. */
export const resumable = (work: Started): Started => ({
  ...work,
  fresh: true,
  from: followsNamed(work.run) ? work.run.step : undefined,
});

/** However a workflow is wired, nothing lands that the checks have not seen, unless a person has waived them. */
export function areChecksDue({ run, delivery }: Started): boolean {
  const { plan, unchecked, checks, approved } = run;
  if (plan.type === "gate" || delivery?.landed) return false;
  return !!unchecked || (followsNamed(run) && (checks === null || (checks.result === "failed" && !approved)));
}

/** The step of the workflow's own that would have followed had this one gone well. */
export function onward(run: Run): string | undefined {
  const { on } = stepOf(run);
  const target = on.passed ?? on.completed ?? on.approved;
  return target?.startsWith("@") || target?.startsWith(added) ? undefined : target;
}

function whatApprovalDoes({ id, run }: Started): string {
  const next = onward(run);
  if (next === undefined) return "";
  if (stepOf(run).kind === "evaluate") return ` Approving it goes on to the step ${next}.`;
  return ` Approving it lands it without the step ${next} and what follows; \`clt resume ${id} --from ${next}\` goes on there.`;
}

function exit(before: Started, to: Exit, at: number, cause: string): Started {
  const leaves = followsNamed(before.run) && (to === "@land" || to === "@review");
  const work = leaves ? withRun(before, { left: { by: to, cause } }) : before;
  switch (to) {
    case "@land":
      if (areChecksDue(work)) return goTo(work, work.run.plan.workflow.landing.stale, at);
      return withRun(
        { ...work, next: { kind: work.delivery ? "land" : "finish" } },
        { landing: work.delivery !== null },
      );
    case "@hold":
      return withRun({ ...work, next: waitAs("blocked", cause) }, { landing: true, visits: {} });
    case "@review":
      return { ...work, next: waitAs("review", leaves ? cause + whatApprovalDoes(work) : cause) };
    case "@block":
      return { ...resumable(work), next: waitAs("blocked", cause) };
    case "@retry": {
      const { attempts: budget, backoff } = work.run.plan.settings;
      const attempts = work.attempts + 1;
      const briefing = { ...work.briefing, interrupted: briefings.interrupted(cause) };
      const failed = { ...resumable(work), attempts, briefing, futile: cause };
      if (attempts >= budget) return { ...failed, next: waitAs("blocked", `${cause} ${attemptsSpent(attempts)}`) };
      const reason = `${cause} Attempt ${attempts + 1} of ${budget} comes next.`;
      return { ...failed, next: { kind: "rest", phase: "resting", reason, until: at + doubling(backoff, attempts) } };
    }
  }
}

export const attemptsSpent = (attempts: number) =>
  attempts === 1 ? "Its one attempt is spent." : `All ${attempts} attempts are spent.`;

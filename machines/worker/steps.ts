/** Walks a workflow: what each step runs, and where its outcome leads. */
import { describeEnd, succeeded, type Job, type Outcome, type ProcessSpec } from "../rules/process.ts";
import { readReport } from "../rules/report.ts";
import { processName, treeOf, type Next, type Run, type Work } from "../rules/work.ts";
import type { Exit, Step, StepResult } from "../rules/workflow.ts";
import { briefings, isOpenEnded, promptFor } from "./prompt.ts";

export type Started = Work & { run: Run };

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

function commandsOf(run: Run): readonly string[] {
  const { body, settings } = run.plan;
  const { kind } = stepOf(run);
  if (kind === "baseline") return [...settings.setup, run.checks?.failed?.command ?? ""];
  return kind === "checks" ? settings.verify : [body];
}

function jobOf({ run, session, briefing }: Started): Job {
  const { kind } = stepOf(run);
  if (kind !== "agent") return { kind: kind === "command" ? kind : "check", command: commandsOf(run)[run.item] ?? "" };
  const { agent, model, effort, access, writable } = run.plan.settings;
  const prompt = promptFor(run.plan, briefing);
  return { kind, agent, model, effort, access, writable, prompt, session: session?.id ?? null };
}

export function processSpec(work: Started): ProcessSpec {
  const { root, id, generation, order, run } = work;
  const { stallTimeout, runTimeout } = run.plan.settings;
  const job = jobOf(work);
  return {
    root,
    task: id,
    generation,
    name: processName(run),
    order,
    job,
    tree: stepOf(run).kind === "baseline" ? "base" : "work",
    directory: run.plan.directory,
    stallMs: stallTimeout > 0 ? stallTimeout * 1_000 : null,
    timeLeftMs: runTimeout > 0 ? Math.max(runTimeout * 1_000 - run.awakeMs, 0) : null,
  };
}

/** One sentence on what the step is doing. */
export function describeStep(work: Started): string {
  const { run } = work;
  const step = stepOf(run);
  const command = commandsOf(run)[run.item];
  if (step.kind === "checks") return `Checking: ${command}`;
  if (step.kind === "baseline") return `Trying the project as it was before the task: ${command}`;
  if (step.kind === "command") return "Running the command.";
  const { agent } = run.plan.settings;
  if (step.limit) return `${agent} is repairing a failed check, round ${run.visits[run.step]} of ${step.limit.visits}.`;
  if (work.briefing.earlier) return `${agent} is working in a new session, as the old one cannot be resumed.`;
  return work.session ? `${agent} is resuming its session.` : `${agent} is working.`;
}

/** Enters `target`, passing through steps that have nothing to do. `cause` is for an exit. */
export function goTo(work: Started, target: string, at: number, cause = ""): Started {
  if (target.startsWith("@")) return exit(work, target as Exit, at, cause);
  const visits = (work.run.visits[target] ?? 0) + 1;
  const step = stepOf({ ...work.run, step: target });
  if (step.limit && visits > step.limit.visits) return goTo(work, step.limit.otherwise, at, cause);
  const entered = withRun(work, { step: target, item: 0, visits: { ...work.run.visits, [target]: visits } });
  if (step.kind === "checks" && work.run.plan.settings.verify.length === 0) {
    return follow(withRun(entered, { checks: { result: "none" } }), "passed", at);
  }
  if (step.kind === "baseline" && treeOf(work) === null) return follow(entered, "passesThere", at, cause);
  return { ...entered, next: { kind: "step" } };
}

export function follow(work: Started, result: StepResult, at: number, cause = ""): Started {
  const target = (stepOf(work.run).on as Record<string, string | undefined>)[result];
  if (target === undefined) throw new Error(`Step "${work.run.step}" has no wire for "${result}"`);
  return goTo(work, target, at, cause);
}

function exit(work: Started, to: Exit, at: number, cause: string): Started {
  switch (to) {
    case "@land":
      return { ...work, next: { kind: "finish" } };
    case "@review":
      return { ...work, next: waitAs("review", cause) };
    case "@block":
      return { ...work, fresh: true, next: waitAs("blocked", cause) };
    case "@retry": {
      const { attempts: budget, backoff } = work.run.plan.settings;
      const attempts = work.attempts + 1;
      const briefing = { ...work.briefing, interrupted: briefings.interrupted(cause) };
      const failed = { ...work, attempts, briefing, fresh: true, futile: cause };
      if (attempts >= budget) return { ...failed, next: waitAs("blocked", `${cause} ${spent(attempts)}`) };
      const reason = `${cause} Attempt ${attempts + 1} of ${budget} comes next.`;
      return { ...failed, next: { kind: "rest", phase: "resting", reason, until: at + doubling(backoff, attempts) } };
    }
  }
}

const spent = (attempts: number) =>
  attempts === 1 ? "Its one attempt is spent." : `All ${attempts} attempts are spent.`;

/** Why work that reached the end of its workflow still needs a person. Asked once its changes are measured. */
export function reasonsForReview(work: Started): string[] {
  const { plan, report, approved } = work.run;
  if (approved) return [];
  const byAgent = plan.type === "agent";
  return [
    work.tampered.length > 0 && `It changed what decides whether work is good: ${work.tampered.join(", ")}.`,
    byAgent && report === null && "The agent finished without a report.",
    byAgent && treeOf(work) !== null && work.changed === 0 && "Nothing changed.",
    plan.type === "gate" && "It is a gate.",
    plan.type === "goal" && "Its subtasks are done; judge it by its own criteria.",
    plan.settings.review && "Review is on.",
  ].filter((reason) => reason !== false);
}

/** Takes in how the step's process ended. An unavailable agent is left to the machine, which must tell the daemon. */
export function afterProcess(before: Started, outcome: Outcome, awakeMs: number, at: number): Started {
  const { run } = before;
  const { kind } = stepOf(run);
  const processes = [...run.processes, { name: processName(run), step: run.step, end: outcome.end, cut: outcome.cut }];
  const work = withRun(before, { processes, awakeMs: run.awakeMs + awakeMs });
  work.unmeasured ||= kind !== "baseline";
  const gaveResult = outcome.verdict?.kind === "finished";
  if ((outcome.cut === "stop" && !gaveResult) || outcome.end.kind === "cancelled") {
    const briefing =
      kind === "agent" ? { ...work.briefing, interrupted: briefings.interrupted("It was stopped.") } : work.briefing;
    return { ...work, briefing, halt: work.halt ?? { kind: "stop" } };
  }
  if (kind === "agent") return afterAgent(work, outcome, at);
  if (kind === "checks") return afterCheck(work, outcome, at);
  if (kind === "baseline") return afterBaseline(work, outcome, at);
  return follow(work, succeeded(outcome) ? "passed" : "failed", at, `The command ${describeEnd(outcome)}.`);
}

function afterAgent(work: Started, outcome: Outcome, at: number): Started {
  const { verdict } = outcome;
  if (verdict?.kind === "unavailable") return work;
  if (verdict?.kind === "finished")
    return afterMessage({ ...work, usage: verdict.usage, briefing: {} }, verdict.message, at);
  if (verdict?.kind === "sessionLost" && !work.run.newSession) {
    const briefing = { ...work.briefing, earlier: briefings.earlier(work.run.report) };
    return withRun({ ...work, session: null, briefing }, { newSession: true });
  }
  const said = verdict?.detail ?? outcome.tail.trim().split("\n").at(-1)?.slice(0, 300);
  const how = verdict && !outcome.cut ? "failed" : describeEnd(outcome);
  const cause = `The agent ${how}${verdict || outcome.cut ? "" : " and gave no result"}${said ? `: ${said}` : ""}`;
  return goTo(work, "@retry", at, /[.!?]$/.test(cause) ? cause : `${cause}.`);
}

function afterMessage(work: Started, message: string, at: number): Started {
  const { run } = work;
  const report = readReport(message) ?? (run.blocker === null ? null : { kind: "BLOCKED", text: run.blocker });
  const text = report?.text || "It gave no detail.";
  if (report?.kind === "COMPLETED") return follow(withRun(work, { report: text, blocker: null }), "completed", at);
  if (report?.kind === "QUESTION") return goTo(work, "@block", at, `The agent asks: ${text}`);
  if (report) {
    const { attempts: budget, recheck } = run.plan.settings;
    const attempts = work.attempts + 1;
    const next =
      attempts < budget
        ? waitAs("blocked", text, at + doubling(recheck, attempts))
        : waitAs("blocked", `${text} ${spent(attempts)}`);
    return { ...work, attempts, next, fresh: true, briefing: { blocker: briefings.blocker(text) } };
  }
  if (isOpenEnded(run.plan) && run.goalTurns < run.plan.settings.goalTurns) {
    return withRun({ ...work, briefing: { goOn: briefings.goOn } }, { goalTurns: run.goalTurns + 1 });
  }
  return follow(withRun(work, { report: null }), "unreported", at);
}

function afterCheck(work: Started, outcome: Outcome, at: number): Started {
  const { run } = work;
  const commands = commandsOf(run);
  if (succeeded(outcome)) {
    if (run.item + 1 < commands.length) return withRun(work, { item: run.item + 1 });
    return follow(withRun(work, { checks: { result: "passed" } }), "passed", at);
  }
  const failed = { command: commands[run.item] ?? "", how: describeEnd(outcome), tree: treeOf(work), already: false };
  const cause = `The check \`${failed.command}\` ${failed.how}.`;
  if (outcome.cut === "timeout")
    return goTo(work, run.plan.type === "agent" && !run.approved ? "@retry" : "@block", at, cause);
  const briefing = { ...work.briefing, check: briefings.check(failed.command, failed.how, outcome.tail) };
  const checked = withRun({ ...work, briefing }, { checks: { result: "failed", failed }, approved: false });
  if (run.approved) return goTo(checked, "@review", at, `The files changed while it waited. ${cause}`);

  // A repair that changed nothing and met the same failure will not go better next time.
  const last = run.checks?.failed;
  const stuck =
    failed.tree !== null && last?.tree === failed.tree && last.command === failed.command && last.how === failed.how;
  const step = stepOf(run);
  const limit = step.kind === "checks" ? run.plan.workflow.steps[step.on.failed]?.limit : undefined;
  return stuck && limit ? goTo(checked, limit.otherwise, at, cause) : follow(checked, "failed", at, cause);
}

function afterBaseline(work: Started, outcome: Outcome, at: number): Started {
  const { run } = work;
  const commands = commandsOf(run);
  const failed = run.checks?.failed;
  if (!failed) throw new Error("A baseline step must follow a failed check");
  const cause = `The check \`${failed.command}\` ${failed.how}`;
  if (run.item + 1 < commands.length) {
    if (succeeded(outcome)) return withRun(work, { item: run.item + 1 });
    const setup = `the set-up command \`${commands[run.item]}\` ${describeEnd(outcome)}`;
    return goTo(work, "@review", at, `${cause}. Whether it did so before the task is not known, because ${setup}.`);
  }
  if (describeEnd(outcome) !== failed.how) return follow(work, "passesThere", at, `${cause}.`);
  const checks = { result: "failed", failed: { ...failed, already: true } } as const;
  return follow(withRun(work, { checks }), "failsThere", at, `${cause}. It was already failing before this task.`);
}

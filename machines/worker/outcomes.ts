/** What follows from the way in which a step's process ended. */
import { describeEnd, succeeded, type Outcome } from "../rules/process.ts";
import { labelled, readJudgement, readReport } from "../rules/report.ts";
import { addSpent, merged } from "../rules/usage.ts";
import { followsNamed, isSettingUp, processName, treeOf, type Run } from "../rules/work.ts";
import { isByAgent, makesWork, ownResults } from "../rules/workflow.ts";
import { runnerOfProcess } from "./away.ts";
import { isVisited, runTimeLeftMs, stepTimeLeftMs } from "./jobs.ts";
import { briefings, isOpenEnded } from "./prompt.ts";
import {
  attemptsSpent,
  checked,
  commandsOf,
  doubling,
  follow,
  goTo,
  lapsed,
  resumable,
  stepOf,
  waitAs,
  withRun,
  type Started,
} from "./steps.ts";
import { asked, dropped, openThread, parked } from "./threads.ts";
import { afterVisit } from "./visit.ts";

/** Adds the process, and all that it used and set, to the run. */
function recorded(work: Started, outcome: Outcome, awakeMs: number, at: number): Started {
  const { run } = work;
  const { end, cut, used, spent, recap, kv } = outcome;
  const [own, last] = [{ name: processName(run), step: run.step, end, cut, at }, run.processes.at(-1)];
  const repeats = stepOf(run).kind === "poll" && last?.step === run.step;
  const settingUp = isSettingUp(run);
  const countedMs = isVisited(work) ? 0 : awakeMs;
  const { entered = { at, awakeMs: 0, tokens: 0 } } = run;
  return withRun(
    { ...work, spent: addSpent(work.spent, spent), recap: (stepOf(run).kind === "agent" && recap) || work.recap },
    {
      processes: [...(repeats ? run.processes.slice(0, -1) : run.processes), own],
      ...(repeats && { omitted: (run.omitted ?? 0) + 1 }),
      awakeMs: run.awakeMs + countedMs,
      entered: {
        at: entered.at,
        awakeMs: entered.awakeMs + (settingUp ? 0 : countedMs),
        tokens: entered.tokens + (spent?.tokens ?? 0),
      },
      setup: settingUp ? run.setup : null,
      parking: undefined,
      ...(kv && { kv: { ...run.kv, ...kv } }),
      ...(used !== undefined && {
        used: merged([...(run.used ?? []), ...(used ?? [])]),
        uncounted: run.uncounted || used === null,
      }),
    },
  );
}

/** Takes in how the step's process ended. An unavailable agent is left to the machine, which must tell the daemon. */
export function afterProcess(before: Started, outcome: Outcome, awakeMs: number, at: number): Started {
  const { run } = before;
  const { kind } = stepOf(run);
  const settingUp = isSettingUp(run);
  const work = recorded(before, outcome, awakeMs, at);
  work.unmeasured ||= !settingUp && kind !== "baseline" && (makesWork(kind) || !work.delivery);
  const runner = runnerOfProcess(before);
  if (runner !== null) work.box = runner;
  if (work.visit && isVisited(before)) return afterVisit(work, work.visit, outcome);
  const gaveResult = outcome.verdict?.kind === "finished";
  const { obstacle } = outcome;
  // A check that could not be run says nothing against the work, which must not be done over for it.
  const isCheck = kind === "checks" || kind === "baseline";
  if (obstacle && isCheck) return { ...work, futile: obstacle, next: waitAs("blocked", obstacle) };
  if (obstacle) return { ...resumable(dropped(work)), futile: obstacle, next: waitAs("blocked", obstacle) };
  if ((outcome.cut === "stop" && !gaveResult) || outcome.end.kind === "cancelled") {
    const how = run.parking ? "was stopped while its question waited" : "was stopped";
    const interrupted = briefings.interrupted(`It ${outcome.forfeited ? describeEnd(outcome) : how}.`);
    const stopped = kind === "agent" ? { ...work, briefing: { ...work.briefing, interrupted } } : work;
    if (work.halt || work.visit?.stage === "wanted") return stopped;
    return run.parking ? parked(stopped) : { ...stopped, halt: { kind: "stop" } };
  }
  if (settingUp) return afterSetup(work, outcome, at);
  const stepRanOut = stepTimeLeftMs(before) <= Math.min(runTimeLeftMs(before), Number.MAX_VALUE);
  if (outcome.cut === "timeout" && !gaveResult && stepRanOut)
    return follow(dropped(work), "timeout", at, tookTooLong(work));
  if (isByAgent(kind)) return afterAgent(work, outcome, at);
  if (kind === "checks") return afterCheck(work, outcome, at);
  if (kind === "baseline") return afterBaseline(work, outcome, at);
  return afterCommand(dropped(work), outcome, at);
}

const tookTooLong = ({ run }: Started): string => `The step ${run.step} went past its timeout.`;

/** Only a name that the step has a wire for counts: many a program prints such a line of its own. */
const ownResult = ({ run }: Started, text: string): string | undefined =>
  labelled(text, "RESULT").findLast((name) => ownResults(stepOf(run)).includes(name));

/** Only a named workflow has a later step that could refer to it. */
const asOutput = (run: Run, output: string) => (followsNamed(run) ? { output } : {});

function afterCommand(before: Started, outcome: Outcome, at: number): Started {
  const { step, entered } = before.run;
  const { kind, text, everyMs = 60_000, timeoutMs = Infinity } = stepOf(before.run);
  const how = describeEnd(outcome);
  if (text === undefined) return follow(before, succeeded(outcome) ? "passed" : "failed", at, `The command ${how}.`);
  const own = outcome.end.kind === "exited" && !outcome.cut ? outcome.result : undefined;
  const check = succeeded(outcome) ? undefined : briefings.step(step, how, outcome.tail);
  const work = withRun(kind === "poll" ? before : { ...before, briefing: { ...before.briefing, check } }, {
    output: outcome.tail,
  });
  if (own !== undefined || succeeded(outcome)) return follow(work, own ?? "passed", at);
  if (kind !== "poll") return follow(work, "failed", at, `The step ${step} ${how}.`);
  const deadline = (entered?.at ?? at) + timeoutMs;
  if (at >= deadline) return follow(work, "timeout", at, tookTooLong(work));
  const reason = `The step ${step} polls, and last ${how}.`;
  return {
    ...work,
    next: { kind: "rest", phase: "resting", reason, until: Math.min(at + everyMs, deadline), awaits: "poll" },
  };
}

function afterEvaluation(before: Started, message: string, at: number): Started {
  const { result, text } = readJudgement(message);
  const check = result === "failed" ? briefings.evaluated(message) : undefined;
  const work = withRun({ ...dropped(before), briefing: { ...before.briefing, check } }, { output: message });
  const cause = {
    passed: "",
    failed: `The evaluator failed it: ${text}`,
    unsure: `The evaluator leaves it to you: ${text}`,
  };
  return follow(work, result, at, cause[result]);
}

/** On the project as it stands, a set-up that fails is not the agent's failure. On its changes, it is. */
function afterSetup(work: Started, outcome: Outcome, at: number): Started {
  const [command = "", ...left] = work.run.setup?.left ?? [];
  if (succeeded(outcome)) return withRun(work, { setup: { left, ok: true } });
  const { kind } = stepOf(work.run);
  if (kind === "agent" && work.changed > 0) return withRun(work, { setup: { left: [], ok: false } });
  const unset = withRun(work, { setup: null });
  if (kind === "checks" && work.changed > 0) return afterFailedCheck(unset, command, outcome, at);
  const said = outcome.tail.split("\n").at(-1)?.slice(0, 300);
  const cause = `The set-up command \`${command}\` ${describeEnd(outcome)}${said ? `: ${said}` : "."}`;
  if (kind === "baseline")
    return goTo(unset, "@review", at, `A check failed, and whether it did so before the task is not known. ${cause}`);
  return { ...resumable(unset), futile: cause, next: waitAs("blocked", cause) };
}

function afterAgent(work: Started, outcome: Outcome, at: number): Started {
  const { verdict } = outcome;
  if (verdict?.kind === "unavailable") return work;
  const judges = stepOf(work.run).kind === "evaluate";
  if (verdict?.kind === "finished")
    return judges
      ? afterEvaluation(work, verdict.message, at)
      : afterMessage({ ...work, briefing: {} }, verdict.message, at);
  if (verdict?.kind === "overspent") {
    const { detail, until } = verdict;
    const interrupted = work.session && { interrupted: briefings.interrupted("Its budget was spent.") };
    const stopped = { ...work, briefing: { ...work.briefing, ...interrupted } };
    if (verdict.byStep)
      return follow(dropped(stopped), "tokens", at, `The step ${work.run.step} went past its cap on tokens.`);
    if (until === null) return goTo(stopped, "@block", at, detail);
    if (until <= at) return stopped;
    return { ...stopped, next: { kind: "rest", phase: "paused", reason: detail, until, overBudget: true } };
  }
  if (verdict?.kind === "sessionLost" && judges)
    return follow(work, "unsure", at, `The evaluator could not finish: ${verdict.detail}`);
  if (verdict?.kind === "sessionLost" && !work.run.newSession) {
    const briefing = { ...work.briefing, earlier: briefings.earlier(work) };
    return withRun({ ...work, session: null, briefing }, { newSession: true });
  }
  const said = verdict?.detail ?? outcome.tail.trim().split("\n").at(-1)?.slice(0, 300);
  const how = verdict && !outcome.cut ? "failed" : describeEnd(outcome);
  const cause = `The ${judges ? "evaluator" : "agent"} ${how}${verdict || outcome.cut || outcome.forfeited ? "" : " and gave no result"}${said ? `: ${said}` : ""}`;
  return goTo(dropped(work), "@retry", at, /[.!?]$/.test(cause) ? cause : `${cause}.`);
}

function afterMessage(before: Started, message: string, at: number): Started {
  const { run, delivery } = before;
  const subject = labelled(message, "SUBJECT").at(-1) ?? delivery?.subject ?? null;
  const named = [...new Set([...(delivery?.named ?? []), ...labelled(message, "FILE")])];
  const work = { ...before, delivery: delivery && { ...delivery, subject, named } };
  const report = readReport(message) ?? (run.blocker === null ? null : { kind: "BLOCKED", text: run.blocker });
  const text = report?.text || "It gave no detail.";
  const output = asOutput(run, message);
  if (report?.kind === "COMPLETED")
    return follow(
      withRun(dropped(work), { report: text, blocker: null, ...output }),
      ownResult(work, message) ?? "completed",
      at,
    );
  if (openThread(work)) return parked(work);
  if (report?.kind === "QUESTION") return parked(asked(work, { text, options: [], parks: true }, at));
  if (report) {
    const { attempts: budget, recheck } = run.plan.settings;
    const attempts = work.attempts + 1;
    const next =
      attempts < budget
        ? waitAs("blocked", text, at + doubling(recheck, attempts))
        : waitAs("blocked", `${text} ${attemptsSpent(attempts)}`);
    return { ...resumable(work), attempts, next, briefing: { blocker: briefings.blocker(text) } };
  }
  if (isOpenEnded(run.plan) && run.goalTurns < run.plan.settings.goalTurns) {
    return withRun({ ...work, briefing: { goOn: briefings.goOn } }, { goalTurns: run.goalTurns + 1 });
  }
  return follow(withRun(work, { report: null, ...output }), "unreported", at);
}

function afterCheck(work: Started, outcome: Outcome, at: number): Started {
  const { run } = work;
  const commands = commandsOf(work);
  if (succeeded(outcome)) {
    if (run.item + 1 < commands.length) return withRun(work, { item: run.item + 1 });
    return checked({ ...work, briefing: { ...work.briefing, check: undefined } }, { result: "passed" }, at);
  }
  return afterFailedCheck(work, commands[run.item] ?? "", outcome, at);
}

function afterFailedCheck(before: Started, command: string, outcome: Outcome, at: number): Started {
  const work = lapsed(before);
  const { run } = work;
  const failed = { command, how: describeEnd(outcome), tree: treeOf(work), already: false };
  const cause = `The check \`${failed.command}\` ${failed.how}.`;
  if (outcome.cut === "timeout")
    return goTo(work, run.plan.type === "agent" && !run.approved ? "@retry" : "@block", at, cause);
  const briefing = { ...work.briefing, check: briefings.check(failed.command, failed.how, outcome.tail) };
  const found = withRun(
    { ...work, briefing },
    { checks: { result: "failed", failed }, unchecked: false, approved: false, ...asOutput(run, outcome.tail) },
  );
  if (run.approved) return goTo(found, "@review", at, `The files changed while it waited. ${cause}`);

  // A repair that changed nothing and met the same failure will not go better next time.
  const last = run.checks?.failed;
  const stuck =
    failed.tree !== null && last?.tree === failed.tree && last.command === failed.command && last.how === failed.how;
  const step = stepOf(run);
  const limit = step.kind === "checks" ? run.plan.workflow.steps[step.on.failed]?.limit : undefined;
  return stuck && limit ? goTo(found, limit.otherwise, at, cause) : follow(found, "failed", at, cause);
}

function afterBaseline(work: Started, outcome: Outcome, at: number): Started {
  const { run } = work;
  const commands = commandsOf(work);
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
  return follow(
    withRun(work, { checks }),
    "failsThere",
    at,
    `${cause}. It is already failing in a fresh copy of the project from before this task.`,
  );
}

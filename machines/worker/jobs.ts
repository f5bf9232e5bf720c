/** The process that a task's step needs. */
import { accountOf } from "../rules/account.ts";
import type { Job, ProcessSpec } from "../rules/process.ts";
import { isSettingUp, processName } from "../rules/work.ts";
import { added, isByAgent, makesWork, ownResults } from "../rules/workflow.ts";
import { nameOf } from "./accounts.ts";
import { awayOf, runnerOfProcess } from "./away.ts";
import { promptFor } from "./prompt.ts";
import { commandsOf, stepOf, type Started } from "./steps.ts";
import { asCommand } from "./templates.ts";
import { givenTo } from "./threads.ts";

export const isVisited = ({ visit, run }: Started): boolean => visit?.stage === "open" && !isSettingUp(run);

function jobOf(work: Started): Job {
  const { run, session, title } = work;
  const { kind, text, terminal, tokens } = stepOf(run);
  const [setUp] = run.setup?.left ?? [];
  if (setUp !== undefined) return { kind: "check", command: setUp };
  const command = commandsOf(work)[run.item] ?? "";
  if (kind === "command" || kind === "poll")
    return {
      kind: "command",
      ...(text === undefined
        ? { command }
        : { ...asCommand(work, text), title: text, results: ownResults(stepOf(run)) }),
      terminal,
    };
  if (!isByAgent(kind)) return { kind: "check", command };
  const { agent, model, effort, access, writable } = run.plan.settings;
  const judges = kind === "evaluate";
  return {
    kind: "agent",
    ...((judges ? run.judge : work.using) ?? { agent, model, effort, profile: null, provider: null, fast: null }),
    ...{ access, writable, title, used: run.used },
    prompt: promptFor(work),
    session: judges ? null : (session?.id ?? null),
    ...(judges && { readOnly: true }),
    ...(tokens !== undefined && { tokensLeft: tokens - (run.entered?.tokens ?? 0) }),
    ...(isVisited(work) && { interactive: true }),
  };
}

/** How long its step may still take, where the step itself has a limit. */
export function stepTimeLeftMs({ run }: Started): number {
  const { timeoutMs = Infinity } = stepOf(run);
  return isSettingUp(run) ? Infinity : timeoutMs - (run.entered?.awakeMs ?? 0);
}

export const runTimeLeftMs = ({ run: { plan, awakeMs } }: Started): number =>
  plan.settings.runTimeout > 0 ? plan.settings.runTimeout * 1_000 - awakeMs : Infinity;

export function processSpec(work: Started): ProcessSpec {
  const { root, id, generation, order, run } = work;
  const { kind, terminal } = stepOf(run);
  const { stallTimeout } = run.plan.settings;
  const timeLeftMs = Math.min(runTimeLeftMs(work), stepTimeLeftMs(work));
  const job = jobOf(work);
  const folder = job.kind !== "check" && makesWork(kind) && work.placement.inPlace ? null : work.delivery?.folder;
  const given = givenTo(work);
  const away = awayOf(work, !!folder);
  return {
    root,
    task: id,
    generation,
    name: processName(run),
    order,
    job,
    tree: folder ? { folder } : kind === "baseline" ? "base" : "checkout",
    directory: isSettingUp(run) ? "." : run.plan.directory,
    portBase: work.portBase,
    // A person may sit and think for as long as they like.
    stallMs: stallTimeout > 0 && !isVisited(work) && !terminal ? stallTimeout * 1_000 : null,
    timeLeftMs: timeLeftMs < Infinity && !isVisited(work) ? Math.max(timeLeftMs, 0) : null,
    ...(job.kind !== "check" && Object.keys({ ...given.kv, ...given.replies }).length > 0 && { given }),
    ...(away && { away }),
  };
}

function describeAgent(work: Started): string {
  const { run, briefing } = work;
  const { limit } = stepOf(run);
  const { landing, name } = run.plan.workflow;
  const agent = nameOf(work, run.plan.settings.agent);
  const round = `round ${run.visits[run.step]} of ${limit?.visits}`;
  if (isVisited(work)) return `You have taken over from ${agent.replace(/,$/, "")}.`;
  if (run.step === landing.conflict) return `${agent} is resolving a conflict with what has landed meanwhile.`;
  if (run.step === landing.rejected) return `${agent} is fixing what a Git hook refused.`;
  if (name !== undefined && run.step !== `${added}repair`)
    return `${agent} is at the step ${run.step}${limit ? `, ${round}` : ""}.`;
  if (limit) return `${agent} is repairing a failed check, ${round}.`;
  if (briefing.earlier) return `${agent} is working in a new session, as the old one cannot be resumed.`;
  return work.session && Object.values(briefing).some(Boolean)
    ? `${agent} is resuming its session.`
    : `${agent} is working.`;
}

function describeProcess(work: Started): string {
  const { run } = work;
  const { kind, text, terminal } = stepOf(run);
  const command = commandsOf(work)[run.item];
  const joinable = terminal ? " `clt attach` joins its terminal." : "";
  if (run.setup?.left.length) return `Setting up its worktree: ${run.setup.left[0]}`;
  if (kind === "checks") return `Checking: ${command}`;
  if (kind === "baseline") return `Trying the project as it was before the task: ${command}`;
  if (kind === "evaluate")
    return `${run.judge ? accountOf(run.judge) : run.plan.settings.agent} is evaluating the work.`;
  if (kind === "agent") return describeAgent(work);
  if (text !== undefined) return `Running the step ${run.step}.${joinable}`;
  return work.reverts ? "Taking back its commit." : `Running the command.${joinable}`;
}

/** One sentence on what the step is doing. */
export function describeStep(work: Started): string {
  const runner = runnerOfProcess(work);
  return runner === null ? describeProcess(work) : `On ${runner}: ${describeProcess(work)}`;
}

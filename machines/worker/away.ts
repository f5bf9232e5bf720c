/** Which runner a step's process has. */
import type { Away } from "../rules/process.ts";
import { changesOf, isSettingUp, type Work } from "../rules/work.ts";
import { added, makesWork } from "../rules/workflow.ts";
import { stepOf, type Started } from "./steps.ts";

/** The checks, and the repairs that clt adds, run where the agent ran. */
function stepRunner({ run }: Started): string {
  const { workflow, settings } = run.plan;
  const { kind, runner } = stepOf(run);
  const usual = settings.runner ?? "local";
  if (runner !== undefined || (kind !== "checks" && kind !== "baseline" && !run.step.startsWith(added)))
    return runner ?? usual;
  const isOwnAgent = (name: string) => workflow.steps[name]?.kind === "agent" && !name.startsWith(added);
  const ran =
    run.processes.findLast(({ step }) => isOwnAgent(step))?.step ?? Object.keys(workflow.steps).find(isOwnAgent);
  return workflow.steps[ran ?? ""]?.runner ?? usual;
}

/** Null for this machine, where a person who takes over always works. */
export function runnerOf(work: Work): string | null {
  if (!work.run || work.visit?.stage === "open" || work.run.plan.type === "gate") return null;
  const runner = stepRunner(work as Started);
  return runner === "local" ? null : runner;
}

/** The same, but that the worktree's own set-up always runs here. */
export const runnerOfProcess = (work: Started): string | null => (isSettingUp(work.run) ? null : runnerOf(work));

/** `inWorktree` if that is where the process would have run at home. */
export function awayOf(work: Started, inWorktree: boolean): Away | undefined {
  const { run, delivery, spans } = work;
  const runner = runnerOfProcess(work);
  if (runner === null) return undefined;
  const { kind } = stepOf(run);
  const patch = inWorktree &&
    delivery && { ...delivery.patch, ...(kind === "baseline" && { to: delivery.patch.from }) };
  return {
    runner,
    ...(patch ? { patch } : { found: spans[0]?.from }),
    ...(kind === "evaluate" && { shown: changesOf(work).flatMap(({ from, to }) => [from, to]) }),
    setup: run.plan.settings.setup,
    follows: run.item > 0,
    makesWork: makesWork(kind),
  };
}

/** It may have to wait for room there, which those behind it in the merge queue may be holding. */
export const needsPlace = (work: Work): boolean => ![null, work.box].includes(runnerOf(work));

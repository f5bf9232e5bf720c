import { tokensIn, type Tokens } from "../../../machines/rules/usage.ts";
import { caveatOf, changesOf, outcomeNote, type Run, type Work } from "../../../machines/rules/work.ts";
import { fileSource, tailOf } from "../../../runtime/lines.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { Prices } from "../../cost/prices.ts";
import { generationsOf, readRun, runIndexPath, type RunRecord } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import { Standing } from "../runs/standing.ts";
import type { InputOf } from "./index.ts";

/** Far more than a line of the index takes, so that repeated lines do not shorten the list. */
const indexBytesPerRun = 256;

export interface PastRun {
  id: string;
  run: number;
  title: string;
  type: Run["plan"]["type"];
  outcome: "running" | "done" | "review" | "blocked" | "stopped" | "failed" | "waiting" | "released" | "reverted";
  reason: string;
  startedAt: number;
  endedAt: number | null;
  /** For how long its processes ran, which leaves out any wait for a person. Null until it has ended. */
  workedMs: number | null;
  checks: "passed" | "failed" | "waived" | "none" | null;
  /** Null outside a Git repository. */
  changedFiles: number | null;
  session: string | null;
  /** Both are null if they are not known, and for a run with no agent. */
  tokens: Tokens | null;
  dollars: number | null;
  commit: string | null;
  /** It ended in a failure, rather than in a question or a decision. */
  failed: boolean;
  processes: Run["processes"];
  workflow: string;
  /** Each step that it has left, with its result, in order. */
  steps: NonNullable<Run["trail"]>;
  /** The run that it went on from, and at which step. */
  from: NonNullable<Run["from"]> | null;
}

export function outcomeOf(work: Work, run: Run): Pick<PastRun, "outcome" | "reason"> {
  const { next, fresh, reverts, takenBack } = work;
  if (takenBack) return { outcome: "reverted", reason: "A person took its change back." };
  switch (next.kind) {
    case "step":
      return { outcome: "running", reason: `It is at the step "${run.step}".` };
    case "land":
      return { outcome: "running", reason: "It is landing." };
    case "rest":
      return { outcome: fresh ? "failed" : "waiting", reason: next.reason };
    case "wait":
      return { outcome: next.phase, reason: next.reason };
    case "finish":
      return { outcome: reverts ? "reverted" : "done", reason: outcomeNote(work) };
    case "release":
      return { outcome: "released", reason: "A person took its card away." };
  }
}

const baselineResults: Record<string, string> = {
  passesThere: "passed before the task",
  failsThere: "failed before the task too",
};

/** A run that was recorded with no trail still has its processes. Checks that ran nothing must not read as passed. */
export function trailOf({ trail, processes, plan }: Run): PastRun["steps"] {
  const all =
    trail ?? processes.flatMap(({ step, end, at }) => (at === undefined ? [] : { step, result: end.kind, at }));
  const isEmpty = (step: string) => plan.workflow.steps[step]?.kind === "checks" && plan.settings.verify.length === 0;
  const worded = ({ step, result }: (typeof all)[number]) => {
    if (plan.workflow.steps[step]?.kind === "baseline") return baselineResults[result] ?? result;
    return result === "passed" && isEmpty(step) ? "skipped" : result;
  };
  return all.map((left) => ({ ...left, result: worded(left) }));
}

export const endOf = ({ at, work: { next } }: RunRecord): number | null =>
  next.kind === "step" || next.kind === "land" ? null : at;

export function pastRun(record: RunRecord): PastRun[] {
  const { work } = record;
  const { id, generation, title, run, session, changed, next } = work;
  if (!run) return [];
  const used = run.uncounted ? undefined : run.used;
  const waived = next.kind === "finish" && caveatOf(run) === "checks waived";
  return [
    {
      id,
      run: generation,
      title,
      type: run.plan.type,
      ...outcomeOf(work, run),
      startedAt: run.startedAt,
      endedAt: endOf(record),
      workedMs: endOf(record) === null ? null : run.awakeMs,
      checks: waived ? "waived" : (run.checks?.result ?? null),
      changedFiles: changesOf(work).length > 0 ? changed : null,
      session: session && `${session.agent}:${session.id}`,
      tokens: used ? tokensIn(used) : null,
      dollars: used ? new Prices().cost(used).dollars : null,
      commit: work.delivery?.landed?.commit ?? null,
      failed: next.kind !== "finish" && (work.futile !== null || (run.plan.type === "command" && work.fresh)),
      processes: run.processes,
      workflow: run.plan.workflow.name ?? "default",
      steps: trailOf(run),
      from: run.from ?? null,
    },
  ];
}

/** Newest first. */
export async function recentRuns(root: string, limit: number): Promise<PastRun[]> {
  const lines = (await tailOf(fileSource(runIndexPath(root)), (limit + 10) * indexBytesPerRun)).split("\n");
  const runs: PastRun[] = [];
  for (const line of new Set(lines.reverse())) {
    if (runs.length >= limit) break;
    const [task = "", generation] = line.split("/");
    const record = generation === undefined ? null : readRun(root, task, Number(generation));
    if (record) runs.push(...pastRun(record));
  }
  return runs;
}

export async function history({ task, limit = 20 }: InputOf<"history">, call: Call): Promise<PastRun[]> {
  const { root } = call;
  await reviveDaemon(call);
  if (!task) return recentRuns(root, limit);
  const { id } = new Standing(call).find(task);
  if (id === null) return [];
  return generationsOf(root, id)
    .reverse()
    .slice(0, limit)
    .flatMap((generation) => readRun(root, id, generation) ?? [])
    .flatMap(pastRun);
}

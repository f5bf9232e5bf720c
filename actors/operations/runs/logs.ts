import { setTimeout as sleep } from "node:timers/promises";
import { isActive } from "../../../machines/rules/status.ts";
import { added } from "../../../machines/rules/workflow.ts";
import { Failure } from "../../../runtime/errors.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { RunLog, type LogLine } from "../../guardian/run-log.ts";
import { readStatus } from "../../state/published.ts";
import { generationsOf, readRun } from "../../state/runs.ts";
import { choices } from "../../workflows/definition.ts";
import type { Call } from "../operation.ts";
import { recentRuns } from "../review/history.ts";
import type { InputOf } from "../workflows/index.ts";
import { ranAs, runNumbered, Standing } from "./standing.ts";

const pollMs = 100;
const reviveEveryMs = 5_000;

async function taskToShow({ task }: InputOf<"logs">, call: Call): Promise<string> {
  if (task) {
    const target = new Standing(call).find(task);
    return target.readiness.started?.id ?? ranAs(target, call.root);
  }
  const id = readStatus(call.root).tasks.find(isActive)?.id ?? (await recentRuns(call.root, 1))[0]?.id;
  if (id === undefined)
    throw new Failure("not-found", "No run is on record for this project.", "Start one with: clt run");
  return id;
}

/** The name of a sub-workflow's step covers the steps inside it, and `checks` those that clt added as `_checks`. */
const covers = (wanted: string, step: string): boolean =>
  step === wanted || step === added + wanted || step.startsWith(`${wanted}.`);

const stepsOf = (root: string, id: string, run: number) => readRun(root, id, run)?.work.run?.plan.workflow.steps;

function requireStep(root: string, id: string, run: number, wanted: string): void {
  const steps = stepsOf(root, id, run);
  const names = [...Object.keys(steps ?? {}), "setup"];
  if (steps && !names.some((step) => covers(wanted, step)))
    throw new Failure(
      "not-found",
      `Run ${run} of task ${id} has no step '${wanted}'.`,
      choices(wanted, "steps", names),
    );
}

function typeOf(root: string, id: string, run: number, step: string): string {
  const kind = stepsOf(root, id, run)?.[step]?.kind ?? step;
  return kind === "baseline" ? "checks" : kind;
}

export async function logs(input: InputOf<"logs">, call: Call<LogLine[]>): Promise<{ id: string; run: number }> {
  const { root, env } = call;
  const { follow = false, raw = false } = input;
  await reviveDaemon(call);
  const id = await taskToShow(input, call);
  let run = runNumbered(root, id, input.run);
  const { step, type } = input;
  if (step !== undefined) requireStep(root, id, run, step);
  let found = step === undefined && type === undefined;
  const only = (each: string) => {
    const isWanted = (step === undefined || covers(step, each)) && (!type || typeOf(root, id, run, each) === type);
    found ||= isWanted;
    return isWanted;
  };
  let log = new RunLog(root, id, run, { raw, env, only, tail: input.tail });
  for (let revivedAt = Date.now(); ;) {
    // Asked before reading, so that the last lines of a run that ends meanwhile are not missed.
    const next = generationsOf(root, id).find((generation) => generation > run);
    const goesOn =
      follow && next === undefined && readStatus(root).tasks.some((task) => task.id === id && isActive(task));
    for await (const lines of log.pages(!goesOn)) {
      call.progress(lines);
      if (call.signal.reason === "gone") break;
    }
    if (follow && next !== undefined && input.run === undefined)
      log = new RunLog(root, id, (run = next), { raw, env, only });
    else if (!goesOn || call.signal.aborted) break;
    else await sleep(pollMs);
    if (Date.now() - revivedAt > reviveEveryMs) {
      await reviveDaemon(call);
      revivedAt = Date.now();
    }
  }
  if (!found) call.warn?.(`No such process has run in run ${run} of task ${id}.`);
  return { id, run };
}

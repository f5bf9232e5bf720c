import { setTimeout as sleep } from "node:timers/promises";
import { isActive } from "../../../machines/rules/status.ts";
import { Failure } from "../../../runtime/errors.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { RunLog, type LogLine } from "../../guardian/run-log.ts";
import { readStatus } from "../../state/published.ts";
import { generationsOf } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import { recentRuns } from "../review/history.ts";
import type { InputOf } from "./index.ts";
import { ranAs, Standing } from "./standing.ts";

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

export async function logs(input: InputOf<"logs">, call: Call<LogLine[]>): Promise<{ id: string; run: number }> {
  const { root, env } = call;
  const { follow = false, raw = false } = input;
  await reviveDaemon(call);
  const id = await taskToShow(input, call);
  const runs = generationsOf(root, id);
  if (input.run !== undefined && !runs.includes(input.run)) {
    throw new Failure(
      "not-found",
      `Task ${id} has no run ${input.run}.`,
      `Its runs are: ${runs.join(", ") || "none yet"}.`,
    );
  }
  let run = input.run ?? runs.at(-1) ?? 1;
  let log = new RunLog(root, id, run, { raw, env, tail: input.tail });
  for (let revivedAt = Date.now(); ;) {
    // Asked before reading, so that the last lines of a run that ends meanwhile are not missed.
    const next = generationsOf(root, id).find((generation) => generation > run);
    const goesOn =
      follow && next === undefined && readStatus(root).tasks.some((task) => task.id === id && isActive(task));
    for await (const lines of log.pages(!goesOn)) call.progress(lines);
    if (follow && next !== undefined && input.run === undefined) log = new RunLog(root, id, (run = next), { raw, env });
    else if (!goesOn || call.signal.aborted) return { id, run };
    else await sleep(pollMs);
    if (Date.now() - revivedAt > reviveEveryMs) {
      await reviveDaemon(call);
      revivedAt = Date.now();
    }
  }
}

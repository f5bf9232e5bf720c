/** Where a run shows a display. The run names the port, and only one of its own block counts. */
import { join } from "node:path";
import { portBlocks } from "../../machines/rules/ports.ts";
import { runnerOf } from "../../machines/worker/away.ts";
import { Failure } from "../../runtime/errors.ts";
import { boxInUse } from "../guardian/runners/remote/tunnel.ts";
import { readValues } from "../state/inbox.ts";
import { runFolder } from "../state/paths.ts";
import { readStatus } from "../state/published.ts";
import { readCheckpoint } from "../state/runs.ts";

export interface Shown {
  port: number;
  generation: number;
  /** The box whose port it is; null for this machine. */
  box: string | null;
}

export function displayOf(root: string, task: unknown): Shown {
  const running = readStatus(root).tasks.find(({ id, phase }) => id === task && phase === "running");
  const work = running && readCheckpoint(root, running.id)?.work;
  if (!work?.portBase)
    throw new Failure("no-display", "This task is not running.", "A display lasts as long as its run.");
  const { id, generation, portBase } = work;
  const runner = runnerOf(work);
  // Its ports are another machine's. The same numbers here could be anybody's.
  const box = runner === null ? null : boxInUse(root, id, runner);
  const named = readValues(join(runFolder(root, id, generation), "inbox")).display;
  if (named === undefined) {
    const hint = "A run that serves noVNC or Xpra names the port with `clt kv set display PORT`.";
    throw new Failure("no-display", "This run has no display.", hint);
  }
  const [port, last] = [Number(named), portBase + portBlocks.size - 1];
  if (Number.isInteger(port) && port >= portBase && port <= last) return { port, generation, box };
  const hint = `It must be from $CLT_PORT_BASE, ${portBase}, to ${last}.`;
  throw new Failure("no-display", "The port that this run names for its display is not one of its own.", hint);
}

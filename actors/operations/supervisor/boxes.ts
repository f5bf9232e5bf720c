/** `clt box`. Removing is the daemon's, so that it cannot cross a task that takes its box up again. */
import { Failure } from "../../../runtime/errors.ts";
import { isOrphan, listBoxes, type BoxRecord } from "../../guardian/runners/remote/records.ts";
import { usageError } from "../input.ts";
import type { Call } from "../operation.ts";
import { daemonOf } from "../runs/orders.ts";

const states = { held: "in use", park: "waiting", keep: "kept", remove: "to be removed" } as const;

export interface BoxRow {
  name: string;
  run: string;
  runner: string;
  state: (typeof states)[keyof typeof states] | "removed";
}

const rowOf = (box: BoxRecord): BoxRow => ({
  name: box.name,
  run: `${box.task}/${box.generation}`,
  runner: box.runner,
  state: states[isOrphan(box) ? "keep" : box.state],
});

async function remove(boxes: BoxRecord[], call: Call): Promise<BoxRow[]> {
  const used = boxes.find((box) => rowOf(box).state === "in use");
  if (used) {
    const hint = used.owner ? "Leave its console first." : `Stop its task first: clt stop ${used.task}`;
    throw new Failure("busy", `${used.name} is in use.`, hint);
  }
  const outcomes = await Promise.all(boxes.map((box) => daemonOf(call).boxes.dismiss(box, "remove", call.env)));
  const left = outcomes.find((box) => box !== null);
  if (left) {
    const cause = `${left.name} could not be removed from ${left.runner}, and will be tried again.`;
    throw new Failure("unreachable", cause, "`clt doctor` tries that runner.");
  }
  return boxes.map((box) => ({ ...rowOf(box), state: "removed" }));
}

export function box({ action = "list", name }: { action?: "list" | "remove"; name?: string }, call: Call) {
  if (action === "remove" && name === undefined) throw usageError("box", "Name the box to remove.");
  const isNamed = (box: BoxRecord) => name === undefined || [box.name, box.task, rowOf(box).run].includes(name);
  const boxes = listBoxes().filter((box) => box.root === call.root && isNamed(box));
  if (name !== undefined && boxes.length === 0)
    throw new Failure("not-found", `This project has no box for '${name}'.`, "`clt box list` shows them.");
  return action === "list" ? boxes.map(rowOf) : remove(boxes, call);
}

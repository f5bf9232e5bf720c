import { layersOf, type Layer } from "../../../machines/rules/stack.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import type { Call } from "../operation.ts";
import { shownPatch } from "../review/revision.ts";
import { Standing } from "../runs/standing.ts";
import type { InputOf } from "./index.ts";
import { refusalOfEmpty, requireLane } from "./list.ts";
import { spansOf } from "./overlaps.ts";

export const diffOf = (layers: readonly Layer[], stat: boolean | undefined, call: Call) =>
  shownPatch(spansOf(layers), layers, stat, call);

export async function diff({ name, stat }: InputOf<"diff">, call: Call) {
  await reviveDaemon(call);
  const standing = new Standing(call);
  requireLane(standing, name);
  const layers = layersOf(standing.status.tasks, name).filter(({ lane }) => lane.stacked);
  if (layers.length === 0) throw refusalOfEmpty(standing, name);
  return { name, tasks: layers.map(({ id }) => id), ...(await diffOf(layers, stat, call)) };
}

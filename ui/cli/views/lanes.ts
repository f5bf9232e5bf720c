import type { laneOperations } from "../../../actors/operations/lanes/index.ts";
import type { LaneView } from "../../../actors/operations/lanes/list.ts";
import { timeOf } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { badge, obstacleLines, ordered } from "./progress.ts";
import { diffView } from "./review.ts";

const { bold, dim, yellow } = style;

const tasksMax = 20;
const indent = " ".repeat(9);

function laneLines(lane: LaneView & { warning?: string | null }): Text[] {
  const { name, state, branch, from, paused, options, ranAt, tasks, warning } = lane;
  const facts = [
    branch,
    from !== null && `a fork of ${from}`,
    paused && state !== "paused" && "paused",
    ...Object.entries(options).map(([key, value]) => `${key}=${String(value)}`),
    ranAt !== null && `last run ${timeOf(ranAt)}`,
  ];
  const rows = tasks.slice(0, tasksMax).map(({ stacked, commit, state, title, id, status, index }): Text => {
    const where = [id ?? `${status} ${index}`, commit?.slice(0, 7)].filter(Boolean).join(" ");
    return [badge(stacked ? "finished" : state), " ", title.slice(0, 200), " ", dim(where)];
  });
  const below = [
    ...rows,
    tasks.length > tasksMax && dim(`… and ${tasks.length - tasksMax} more`),
    warning && yellow(warning),
    ...obstacleLines(lane),
  ];
  return [
    [badge(state), " ", bold(name), " ", dim(facts.filter(Boolean).join(" · "))],
    ...below.filter(Boolean).map((line) => [indent, line]),
  ];
}

const one = { lines: laneLines };

export const views: Views<typeof laneOperations> = {
  "lane list": {
    lines: (lanes) =>
      lanes.length === 0 ? ['There are no lanes. Begin one with: clt add "…" --lane NAME'] : lanes.flatMap(laneLines),
  },
  "lane diff": diffView,
  "lane land": ordered,
  "lane pause": one,
  "lane resume": one,
  "lane fork": { lines: (lane) => ("posted" in lane ? ["Fork queued. The supervisor makes it."] : laneLines(lane)) },
  "lane set": one,
};

/** How the terminal board and the console group cards, and what they both say of one. */
import type { Shelf } from "../actors/board/shelf.ts";
import { asks, isDone } from "../actors/operations/board/overview.ts";
import type { Overview, ProjectStatus, Readiness, StoredCard } from "../actors/operations/board/overview.ts";
import type { TaskStatus } from "../actors/operations/terms.ts";
import { isStacked, layersOf } from "../actors/operations/workflows/terms.ts";
import { wordsIn } from "./search.ts";
import type { ColumnName } from "./wording.ts";

export const needsPerson = ({ state, started }: Readiness): boolean =>
  state === "review" ||
  state === "blocked" ||
  !!started?.question ||
  started?.phase === "paused" ||
  started?.phase === "held";

export const filters = {
  "needs me": needsPerson,
  running: ({ state }) => state === "running",
  ready: ({ state }) => state === "ready",
  waiting: ({ state }) => state === "waiting" || state === "stopped",
} satisfies Record<string, (readiness: Readiness) => boolean>;

export type Filter = keyof typeof filters;

/** Every word must be in the text, the id, the lane or the type. A goal also matches through its subtasks. */
export function matcher(
  overview: Overview | null,
  query: string,
  filter: Filter | null = null,
): ((card: StoredCard) => boolean) | null {
  if (!overview || (!query && !filter)) return null;
  const holdsWords = wordsIn(query);
  const matches = (card: StoredCard): boolean => {
    const { lane = "", type = "" } = card.options;
    const isIt =
      holdsWords(`${card.text} ${card.id ?? ""} #${lane} ${type}`) &&
      (!filter || filters[filter](overview.judge(card)));
    return isIt || (card.subtasks?.some(matches) ?? false);
  };
  return matches;
}

/** Review is the part of Doing that waits for a verdict. */
export function inColumn(
  shelf: Shelf | null | undefined,
  name: ColumnName,
  overview: Overview | null,
): readonly StoredCard[] {
  const all = shelf?.column(name === "review" ? "doing" : name).cards() ?? [];
  if (name !== "doing" && name !== "review") return all;
  return all.filter((card) => (overview?.judge(card).state === "review") === (name === "review"));
}

export function wordFor({ claim }: Pick<StoredCard, "claim">, { state, reason, started }: Readiness): string {
  if (started?.question || reason.startsWith(asks)) return "question";
  if (state !== "review" && started && isStacked(started)) return "on its lane";
  if (state === "review") return "needs review";
  if (started?.phase === "paused" || started?.phase === "held") return started.phase;
  return claim && state === "waiting" && !started ? `claimed${claim.owner ? ` by ${claim.owner}` : ""}` : state;
}

/** It, or a subtask of it, has begun, so moving or deleting it ends a run. */
export const hasRun = (overview: Overview | null, card: StoredCard): boolean =>
  overview?.judge(card).started !== undefined || (card.subtasks?.some((one) => hasRun(overview, one)) ?? false);

/** Null for a task that is no goal. Those in Backlog do not count. */
export function subtaskCounts(overview: Overview | null, { subtasks }: StoredCard) {
  const own = subtasks?.filter(({ status }) => status !== "backlog");
  if (!own) return null;
  const waiting = own.filter((one) => overview && needsPerson(overview.judge(one))).length;
  return { all: own.length, done: own.filter(isDone).length, waiting };
}

/** For finished work on a lane: how many other tasks would land with it. */
export function landsWith({ tasks }: ProjectStatus, started: TaskStatus | null | undefined): number | null {
  if (!started?.lane || !isStacked(started)) return null;
  const { name, position } = started.lane;
  return layersOf(tasks, name).filter((one) => one.lane.position < position && isStacked(one)).length;
}

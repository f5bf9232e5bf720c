import type { ProjectEffects, ProjectResult } from "../../machines/project/machine.ts";
import type { Choice, Scan } from "../../machines/project/schedule.ts";
import { hasTurn, type Order } from "../../machines/rules/status.ts";
import { survey } from "../../machines/rules/survey.ts";
import type { Card } from "../../machines/rules/task.ts";
import type { PendingEffect } from "../../runtime/actor.ts";
import { errnoOf, Failure, explain } from "../../runtime/errors.ts";
import { removePath } from "../../runtime/files.ts";
import { newTaskId, readBoard } from "../board/board.ts";
import { readProject } from "../config/registry.ts";
import { readFinished } from "../state/published.ts";
import { checkpointPath, haltOf, readRequests, removeRequest } from "../state/requests.ts";
import { checkpointedTasks, generationsOf, readCheckpoint } from "../state/runs.ts";
import type { Performers, Surroundings } from "../surroundings.ts";
import { planFor } from "../worker/plan.ts";

type Params = ProjectEffects["scan"];

function choose(card: Card, root: string, order: Order | null, around: Surroundings): Choice {
  const { title, fingerprint } = card;
  const { type, settings } = planFor(
    card,
    { root, options: order?.options ?? {} },
    around.envOf(root, order?.id ?? null) ?? {},
  );
  const generation = card.id === null ? 0 : (generationsOf(root, card.id).at(-1) ?? 0);
  return {
    id: card.id ?? newTaskId(),
    title,
    fingerprint,
    agent: type === "agent" ? settings.agent : null,
    generation,
  };
}

/** Reads the board only if something could come of it. */
function readCards(
  { root, tasks, orders }: Params,
  served: boolean,
  around: Surroundings,
): Pick<Scan, "sightings" | "picks" | "claimEndsAt"> {
  const started = Object.values(tasks);
  const mayPick = !started.some(hasTurn);
  const askers = mayPick ? [...orders, ...(served ? [null] : [])] : [];
  const atRest = started.filter((task) => !hasTurn(task) && task.generation > 0);
  if (askers.length + atRest.length === 0) return { sightings: {}, picks: mayPick ? {} : null };

  const [cards, now] = [readBoard(root).all(), Date.now()];
  const board = survey({ cards, started, finished: readFinished(root), now });
  const claimEnds = cards
    .flatMap((card) => (card.status === "todo" && card.claim?.expiresAt) || [])
    .filter((at) => at > now);
  const picks = askers.map((order) => {
    const [card] = board.candidates(order);
    return [order?.id ?? "", card ? choose(card, root, order, around) : null] as const;
  });
  return {
    sightings: Object.fromEntries(atRest.map((task) => [task.id, board.sighting(task)])),
    picks: mayPick ? Object.fromEntries(picks) : null,
    claimEndsAt: claimEnds.sort((a, b) => a - b)[0],
  };
}

export function projectOnlyLooks({ params }: PendingEffect): boolean {
  const { applied, dismissed } = params as Params;
  return applied.length + dismissed.length === 0;
}

export const projectEffects = (around: Surroundings): Performers<ProjectEffects, ProjectResult> => ({
  scan(params) {
    const { root, tasks, applied, dismissed } = params;
    for (const task of dismissed) removePath(checkpointPath(root, task));
    const requests: Scan["requests"] = [];
    const kept: string[] = [];
    for (const request of readRequests(root)) {
      const { name, task } = request;
      if (!applied.includes(name)) requests.push({ name, task, halt: haltOf(request) });
      // A write to the board that was decided before the worker heard of the request can learn of it only here.
      else if (tasks[task] && hasTurn(tasks[task])) kept.push(name);
      else removeRequest(root, name);
    }
    const lost = checkpointedTasks(root).flatMap((task) =>
      task in tasks ? [] : (readCheckpoint(root, task)?.work ?? []),
    );
    const scan: Scan = {
      served: false,
      paused: false,
      problem: null,
      requests,
      kept,
      lost,
      sightings: {},
      picks: null,
    };
    try {
      const project = readProject(root);
      scan.served = around.serving && project?.registered === true;
      scan.paused = project?.paused === true;
      Object.assign(scan, readCards(params, scan.served && !scan.paused, around));
    } catch (error) {
      if (!(error instanceof Failure) && !errnoOf(error)) throw error;
      scan.problem = explain(error);
    }
    return { type: "scanned", scan };
  },
});

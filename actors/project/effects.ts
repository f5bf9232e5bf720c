import type { ProjectEffects, ProjectResult } from "../../machines/project/machine.ts";
import type { Choice, Scan } from "../../machines/project/schedule.ts";
import { accountOf } from "../../machines/rules/account.ts";
import { firstToFit, hasRoom } from "../../machines/rules/admission.ts";
import type { Lanes } from "../../machines/rules/lanes.ts";
import { hasTurn, type Order } from "../../machines/rules/status.ts";
import { survey } from "../../machines/rules/survey.ts";
import type { Card } from "../../machines/rules/task.ts";
import type { PendingEffect } from "../../runtime/actor.ts";
import { explain, isTrouble } from "../../runtime/errors.ts";
import { removePath } from "../../runtime/files.ts";
import { newTaskId, readBoard } from "../board/board.ts";
import { readProject } from "../config/registry.ts";
import { loadSettings } from "../config/settings.ts";
import { dayOverspent } from "../cost/budgets.ts";
import { Ledger } from "../cost/ledger.ts";
import { Prices } from "../cost/prices.ts";
import { readLanes, withLaneOptions } from "../lanes/settings.ts";
import { readTurns } from "../lanes/turns.ts";
import { originalAtWork } from "../original/scheduler.ts";
import { closedUntil } from "../schedules/hours.ts";
import { readFinished } from "../state/published.ts";
import { checkpointPath, haltOf, readRequests, removeRequest } from "../state/requests.ts";
import { checkpointedTasks, generationsOf, readCheckpoint } from "../state/runs.ts";
import type { Performers, Surroundings } from "../surroundings.ts";
import { placementOf } from "../worker/placement.ts";
import { awaitedBy, lineupOf, needsAgent } from "../worker/plan.ts";
import { notify } from "./notify.ts";
import { compare } from "./overlaps.ts";

type Params = ProjectEffects["scan"];

function* inLine(root: string, cards: readonly Card[], passOver: (card: Card) => unknown): Iterable<Card> {
  for (const own of cards) {
    const card = withLaneOptions(root, own);
    if (!passOver(card)) yield card;
  }
}

/** The first of `cards` that may start beside the tasks at work. */
function choose(
  cards: readonly Card[],
  lanes: Lanes,
  { root, tasks }: Params,
  order: Order | null,
  parallel: number,
  around: Surroundings,
): Choice | null {
  if (cards.length === 0) return null;
  const { options = {}, reverts = null } = order ?? {};
  const env = around.envOf(root, order?.id ?? null) ?? {};
  const { settings: base } = loadSettings(root, env);
  const generationOf = ({ id }: Card) => (id === null ? 0 : (generationsOf(root, id).at(-1) ?? 0));
  const place = (one: Card) =>
    placementOf(one, base, options, one.session === null || generationOf(one) > 0, reverts ? undefined : lanes);
  const started = Object.values(tasks);
  const waitsFor = awaitedBy(started, options, base, env);
  const line = inLine(root, cards, (one) => !order?.task && waitsFor(one));
  const card = firstToFit(line, place, started, parallel);
  if (!card) return null;
  const { title, fingerprint } = card;
  const lineup = needsAgent(card) && !reverts ? lineupOf(card, options, base, env) : undefined;
  const generation = generationOf(card);
  return {
    id: card.id ?? newTaskId(),
    title,
    fingerprint,
    agent: lineup ? accountOf(lineup[0]) : null,
    lineup,
    generation,
    placement: place(card),
  };
}

/** Reads the board only if something could come of it. */
function readCards(
  params: Params,
  served: boolean,
  parallel: number,
  around: Surroundings,
): Pick<Scan, "sightings" | "picks" | "moves" | "claimEndsAt"> {
  const { root, tasks, orders } = params;
  const started = Object.values(tasks);
  const mayPick = hasRoom(started, parallel);
  const askers = mayPick ? [...orders, ...(served ? [null] : [])] : [];
  const atRest = started.filter((task) => !hasTurn(task) && task.generation > 0);
  if (askers.length + atRest.length === 0) return { sightings: {}, picks: mayPick ? {} : null };

  const [cards, now] = [readBoard(root).all(), Date.now()];
  const board = survey({
    cards,
    started,
    finished: readFinished(root),
    now,
    lanes: readLanes(root),
    turns: readTurns(root),
  });
  const claimEnds = cards
    .flatMap((card) => (card.status === "todo" && card.claim?.expiresAt) || [])
    .filter((at) => at > now);
  const picks = askers.map((order) => {
    const reverted = order?.reverts && !order.begun && cards.filter(({ id }) => id === order.task);
    return [
      order?.id ?? "",
      choose(reverted || board.candidates(order), board.lanes, params, order, parallel, around),
    ] as const;
  });
  return {
    sightings: Object.fromEntries(atRest.map((task) => [task.id, board.sighting(task)])),
    picks: mayPick ? Object.fromEntries(picks) : null,
    moves: board.lanes.moves(),
    claimEndsAt: claimEnds.sort((a, b) => a - b)[0],
  };
}

/** A question, a blocker that the agent reported and a person's block are no failures. */
function hasFailed(root: string, task: string): boolean {
  const work = readCheckpoint(root, task)?.work;
  if (!work?.run) return false;
  const { plan, processes } = work.run;
  const atCommand = plan.type === "command" || plan.workflow.steps[processes.at(-1)?.step ?? ""]?.kind === "command";
  return work.futile !== null || (atCommand && work.fresh);
}

export function projectOnlyLooks({ type, params }: PendingEffect): boolean {
  if (type !== "scan") return type === "compare";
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
      Object.hasOwn(tasks, task) ? [] : (readCheckpoint(root, task)?.work ?? []),
    );
    const scan: Scan = {
      served: false,
      paused: false,
      parallel: 1,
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
      const { parallel, hours, failures } = loadSettings(root, {}).settings;
      scan.parallel = parallel;
      if (params.suspects?.length)
        scan.failures = { failed: params.suspects.filter((task) => hasFailed(root, task)), limit: failures };
      const overBudget = Object.values(tasks).flatMap(({ id, overBudget }) => (overBudget ? id : []));
      if (overBudget.length > 0 && !dayOverspent(root, [...new Ledger().today().values()], new Prices()))
        scan.affordable = overBudget;
      // Working hours hold back only what the daemon picks by itself.
      const opensAt = scan.served && !scan.paused ? closedUntil(hours, Date.now()) : null;
      if (opensAt !== null) [scan.served, scan.opensAt] = [false, opensAt];
      Object.assign(scan, readCards(params, scan.served && !scan.paused, scan.parallel, around));
      const rival = originalAtWork(root);
      if (rival) scan.problem = `${rival.reason} ${rival.fix}`;
    } catch (error) {
      if (!isTrouble(error)) throw error;
      scan.problem = explain(error);
    }
    return { type: "scanned", scan };
  },
  notify: (notice) => notify(notice, around),
  compare,
});

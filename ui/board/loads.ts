/** Reads what the open page needs beyond the board itself, and again whenever that may have changed. */
import { basename } from "node:path";
import type { LogLine } from "../../actors/guardian/run-log.ts";
import { isActive, refOf } from "../../actors/operations/board/overview.ts";
import type { TaskRef } from "../../actors/operations/operation.ts";
import { diffRows } from "../../actors/operations/review/patch.ts";
import type { Item } from "../../actors/operations/review/report.ts";
import type { ProjectOverview } from "../../actors/operations/supervisor/overview.ts";
import type { Drawn } from "../../actors/operations/workflows/show.ts";
import { explain, look } from "../calls.ts";
import { keepingSelections } from "./lists.ts";
import type { Load, Put } from "./reader.ts";
import {
  cardPages,
  emptyLog,
  selectedCard,
  selectedLane,
  selectedNeed,
  selectedProject,
  selectedReadiness,
  selectedStep,
} from "./state.ts";
import type { Course, Diff, Log, Page, Project, State } from "./state.ts";

const atOnce: Put = (change) => change();

const tailLines = 200;
const logLinesMax = 5_000;
/** No file event tells of a change to another project's board, or to the models. */
const unwatchedEveryMs = 3_000;

function cardSubject(state: State): string | null {
  const card = selectedCard(state);
  return card ? `${state.root} ${card.id ?? `${card.status} ${card.index} ${card.title}`}` : null;
}

const selectedId = (state: State) => selectedReadiness(state)?.started?.id ?? selectedCard(state)?.id ?? null;

const about: Load = {
  subject: (state) => (state.page === "board" || cardPages.includes(state.page) ? cardSubject(state) : null),
  version: (app) => app.readings,
  forget: (state) => void (state.why = state.receipt = null),
  async read(state, _signal, put) {
    const [card, id, { root }] = [selectedCard(state), selectedId(state), state];
    if (!card) return;
    // The card's own reason stands in for either, and a task that never ran has no receipt.
    const why = await look("why", { task: refOf(card) }, { root }).catch(() => null);
    const receipt = id === null ? null : await look("receipt", { task: { id } }, { root }).catch(() => null);
    put(() => Object.assign(state, { why: why && "state" in why ? why : null, receipt }));
  },
};

const diffFrom = (reading: Promise<{ diff: string }>): Promise<Diff> =>
  reading.then(
    ({ diff }) => ({ rows: diffRows(diff), problem: null }),
    (error: unknown) => ({ rows: [], problem: explain(error) }),
  );

const diff: Load = {
  subject: (state) => (state.page === "review" ? cardSubject(state) : null),
  version: ({ state }) =>
    JSON.stringify([selectedReadiness(state)?.started, state.actions[state.root]?.[selectedId(state) ?? ""]]),
  forget: (state) => void (state.diff = null),
  async read(state, _signal, put) {
    const card = selectedCard(state);
    if (!card) return;
    const read = await diffFrom(look("diff", { task: refOf(card) }, { root: state.root }));
    put(() => (state.diff = read));
  },
};

const laneDiff: Load = {
  subject: (state) => (state.page === "lane" ? (selectedLane(state)?.name ?? null) : null),
  version: ({ state }) => JSON.stringify(selectedLane(state)?.tasks.map(({ commit }) => commit)),
  forget: (state) => void (state.diff = null),
  async read(state, _signal, put) {
    const read = await diffFrom(look("lane diff", { name: selectedLane(state)?.name ?? "" }, { root: state.root }));
    put(() => (state.diff = read));
  },
};

async function courseOf(task: TaskRef, root: string): Promise<Course> {
  const workflow = (await look("workflow", { task }, { root })) as Drawn;
  const { outlineOf } = await import("../cli/views/outline.ts");
  return {
    workflow,
    steps: outlineOf(workflow, workflow.run?.step ?? undefined).map(({ name }) => name),
    problem: null,
  };
}

const course: Load = {
  subject: (state) => (state.page === "workflow" ? cardSubject(state) : null),
  version: (app) => `${app.readings} ${Math.floor(app.state.now / unwatchedEveryMs)}`,
  forget: (state) => void (state.course = null),
  async read(state, _signal, put) {
    const card = selectedCard(state);
    if (!card) return;
    const read = await courseOf(refOf(card), state.root).catch((error: unknown): Course => ({
      workflow: null,
      steps: [],
      problem: explain(error),
    }));
    put(() => {
      // The selection goes along with the run, until the person has moved it elsewhere.
      const follows = !state.course || selectedStep(state) === state.course.workflow?.run?.step;
      const row = read.steps.indexOf(read.workflow?.run?.step ?? "");
      if (!state.course) state.listRows.steps = 0;
      keepingSelections(state, () => (state.course = read));
      if (follows && row >= 0) state.listRows.steps = row;
    });
  },
};

/** Whose output is wanted. With no id, that of the project's latest run. */
function logSource(state: State) {
  if (state.page !== "projects") {
    const card = selectedCard(state);
    const started = selectedReadiness(state)?.started;
    return card && { root: state.root, id: selectedId(state), title: card.title, started, isCard: true };
  }
  const need = selectedNeed(state);
  if (need) return { ...need, started: undefined, isCard: true };
  const project = selectedProject(state);
  const started = project?.tasks.find(isActive);
  return (
    project && { root: project.root, id: started?.id ?? null, title: started?.title ?? "", started, isCard: false }
  );
}

function append(log: Log, lines: readonly LogLine[]): void {
  log.lines = log.lines.concat(lines).slice(-logLinesMax);
  if (log.back > 0) log.back = Math.min(log.back + lines.length, log.lines.length - 1);
}

const log: Load = {
  follows: true,
  subject(state) {
    const source = state.log && logSource(state);
    return state.log && `${source?.root} ${source?.id}`;
  },
  version({ state }) {
    const started = logSource(state)?.started;
    return started && `${started.generation} ${isActive(started)}`;
  },
  forget: (state) => void (state.log &&= emptyLog()),
  async read(state, signal, put) {
    const [source, shown] = [logSource(state), state.log];
    if (!shown) return;
    const root = source?.root ?? state.root;
    try {
      const [latest] = source?.id === null && !source.isCard ? await look("history", { limit: 1 }, { root }) : [];
      const { id = null, title = "" } = latest ?? source ?? {};
      if (id === null) return put(() => (shown.problem = source ? "No run is on record." : "Nothing is selected."));
      const receipt = await look("receipt", { task: { id } }, { root }).catch(() => null);
      let isFirst = true;
      const progress = (lines: unknown) =>
        put(() => {
          if (isFirst) Object.assign(shown, emptyLog(), { task: { root, id, title }, ranBy: receipt?.ranBy ?? null });
          isFirst = false;
          append(shown, lines as LogLine[]);
        });
      await look("logs", { task: { id }, follow: true, tail: tailLines }, { root, signal, progress });
    } catch (error) {
      put(() => (shown.problem = explain(error)));
    }
  },
};

const settingsOf = (root: string): Promise<Project["settings"]> =>
  look("agent set", {}, { root }).then(
    ({ settings }) => Object.fromEntries(settings.map(({ key, value }) => [key, value])) as Project["settings"],
    () => null,
  );

/** The open project has a row even while it is not registered, since `clt run` needs no registration. */
function ownRow({ root, overview, status: { tasks, problem } }: State): ProjectOverview[] {
  if (!overview) return [];
  const [todo, doing] = [overview.board.cards("todo").length, overview.board.cards("doing").length];
  return [
    { root, name: basename(root), registered: false, paused: false, todo, doing, tasks, settings: null, problem },
  ];
}

async function withSettings(project: ProjectOverview): Promise<Project> {
  const settings = await settingsOf(project.root);
  if (!settings?.hours) return { ...project, settings };
  const { closedUntil } = await import("../../actors/schedules/hours.ts");
  return { ...project, settings, closedUntil: closedUntil(settings.hours, Date.now()) };
}

async function needsOf(root: string): Promise<Item[]> {
  // Only what has finished depends on `since`.
  const { waiting, failed, running } = await look("report", { since: "1s" }, { root });
  return [...running.filter(({ question }) => question), ...waiting, ...failed].map((item) =>
    item.question ? { ...item, state: "question", reason: item.question.text } : item,
  );
}

export async function readProjects(state: State, put = atOnce): Promise<void> {
  const { root } = state;
  const registered = await look("agent projects", {}, { root });
  const all = registered.some((one) => one.root === root) ? registered : [...registered, ...ownRow(state)];
  const projects = await Promise.all(all.map(withSettings));
  const needs = await needsOf(root);
  put(() => keepingSelections(state, () => Object.assign(state, { projects, needs })));
}

export async function readCatalog(state: State, put = atOnce): Promise<void> {
  const catalog = await look("models list", { all: true }, { root: state.root });
  // Enabled models are listed first, and one must not jump away from its neighbours as it is ticked off.
  const shown = state.page === "models" ? state.catalog?.providers.flatMap(({ models }) => models) : [];
  const places = new Map(shown?.map(({ target }, at) => [target, at]));
  const placeOf = ({ target }: { target: string }): number => places.get(target) ?? places.size;
  for (const { models } of catalog.providers)
    models.sort((a, b) => Number(b.favourite) - Number(a.favourite) || placeOf(a) - placeOf(b));
  put(() => keepingSelections(state, () => (state.catalog = catalog)));
}

const catalog: Load = {
  subject: (state) => (state.page === "models" ? "all" : null),
  version: ({ state }) => Math.floor(state.now / unwatchedEveryMs),
  forget() {},
  read: (state, _signal, put) => readCatalog(state, put),
};

export async function readLanes(state: State, put = atOnce): Promise<void> {
  const lanes = await look("lane list", {}, { root: state.root });
  put(() => {
    // This page is about one lane, and must not turn to its neighbour.
    if (state.page === "lane" && !lanes.some(({ name }) => name === selectedLane(state)?.name)) state.page = "lanes";
    keepingSelections(state, () => (state.lanes = lanes));
  });
}

export async function readSchedules(state: State, put = atOnce): Promise<void> {
  const schedules = await look("schedule list", {}, { root: state.root });
  put(() => keepingSelections(state, () => (state.schedules = schedules)));
}

/** A list that is read again with any news, for as long as one of these pages is open. */
const listOn = (pages: Page[], read: (state: State, put: Put) => Promise<void>): Load => ({
  subject: (state) => (pages.includes(state.page) ? "all" : null),
  version: (app) => `${app.readings} ${app.news} ${Math.floor(app.state.now / unwatchedEveryMs)}`,
  forget() {},
  read: (state, _signal, put) => read(state, put),
});

export const loads = [
  about,
  diff,
  laneDiff,
  course,
  log,
  catalog,
  listOn(["projects"], readProjects),
  listOn(["lanes", "lane"], readLanes),
  listOn(["schedules"], readSchedules),
];

/** All that the board shows. Actions change it, and the views are pure functions of it. */
import type { LogLine } from "../../actors/guardian/run-log.ts";
import type { Catalog } from "../../actors/operations/accounts/models.ts";
import type { Overview, ProjectStatus, StoredCard } from "../../actors/operations/board/overview.ts";
import type { Item } from "../../actors/operations/review/report.ts";
import type { Explained } from "../../actors/operations/runs/standing.ts";
import type { ProjectOverview } from "../../actors/operations/supervisor/overview.ts";
import type { Drawn } from "../../actors/operations/workflows/show.ts";
import type { ResultOf } from "../calls.ts";
import type { Filter } from "../cards.ts";
import type { Field } from "../terminal/field.ts";
import { columnNames, type ColumnName } from "../wording.ts";
import type { DiffRow } from "../../actors/operations/review/patch.ts";
import type { LaterPage } from "./views/later.ts";

export type Page = "board" | "details" | "review" | "projects" | "models" | LaterPage;

export type ListName = "projects" | "needs" | "providers" | "models" | "steps" | "lanes" | "schedules";

export type Project = ProjectOverview & {
  settings: { fast: boolean | null; hours: string | null } | null;
  /** When its working hours next begin, while it is outside them. */
  closedUntil?: number | null;
};

export type Lane = ResultOf<"lane list">[number];

export type Schedule = ResultOf<"schedule list">["schedules"][number];

export interface Course {
  workflow: Drawn | null;
  /** In the order in which they are drawn. */
  steps: string[];
  problem: string | null;
}

export type Receipt = ResultOf<"receipt">;

export interface Prompt {
  kind: "prompt";
  title: string;
  field: Field;
  /** What a run has asked, and the answers that it suggests. */
  question?: string;
  options?: readonly string[];
  /** Shown while the field is empty. */
  tip?: string;
  /** Why the last try was refused. */
  problem?: string;
  /** If it throws, the prompt stays open with its text. */
  submit(text: string): unknown;
}

export type Dialog =
  | Prompt
  | { kind: "confirm"; question: string; yes(): unknown; no?(): unknown }
  | { kind: "search" | "help"; field: Field };

export interface Message {
  tone: "news" | "warning" | "error";
  text: string;
  /** When it goes by itself. Any key clears it too. */
  until: number;
}

export interface Log {
  /** Null until it is known which task the output is of. */
  task: { root: string; id: string; title: string } | null;
  lines: LogLine[];
  /** How many lines lie below the last one shown. At 0 it follows new output. */
  back: number;
  ranBy: Receipt["ranBy"];
  problem: string | null;
}

export interface Diff {
  rows: DiffRow[];
  problem: string | null;
}

export interface State {
  root: string;
  home: string;
  now: number;
  page: Page;
  /** Where the Models page goes back to. */
  earlierPage: Page;
  dialog: Dialog | null;
  message: Message | null;
  /** The projects in which the person has agreed to start work. */
  agreed: string[];
  /** What has been asked for and is not through yet. */
  busy: string[];
  /** The first row shown of each thing that scrolls. */
  offsets: Record<string, number>;

  daemon: "unknown" | "stopped" | "on demand" | "serving";
  status: ProjectStatus;
  /** Each running task's latest action, by project root and task id. */
  actions: Record<string, Record<string, string>>;
  /** Whether the project is registered and not paused. */
  isOn: boolean;

  /** The last good reading of the board, and why there is no newer one. */
  overview: Overview | null;
  problem: string | null;
  /** The way into the nested board that shows. */
  goals: StoredCard[];
  columns: Record<ColumnName, readonly StoredCard[]>;
  column: ColumnName;
  /** The selected row of each column; -1 for none. */
  rows: Record<ColumnName, number>;
  showsBacklog: boolean;
  isReorganizing: boolean;
  /** The card under the mouse button, and the column that it has been dragged to. */
  drag: { card: StoredCard; over: ColumnName | null } | null;
  query: string;
  filter: Filter | null;

  /** Of the selected card, once they have been read. */
  why: Explained | null;
  receipt: Receipt | null;
  diff: Diff | null;
  course: Course | null;
  /** Null while it is closed. */
  log: Log | null;

  projects: Project[] | null;
  needs: Item[];
  lanes: Lane[];
  schedules: ResultOf<"schedule list">;
  catalog: Catalog | null;
  modelQuery: string;
  list: ListName;
  listRows: Record<ListName, number>;
}

const perColumn = <T>(value: T) =>
  Object.fromEntries(columnNames.map((name) => [name, value])) as Record<ColumnName, T>;

/** The part that starts afresh with each project. */
export const projectState = (root: string) =>
  ({
    root,
    offsets: {},
    status: { tasks: [], working: false, problem: null },
    isOn: false,
    overview: null,
    problem: null,
    goals: [],
    columns: perColumn([]),
    column: "todo",
    rows: perColumn(0),
    isReorganizing: false,
    drag: null,
    query: "",
    filter: null,
    why: null,
    receipt: null,
    diff: null,
    course: null,
    lanes: [],
    schedules: { schedules: [], obstacle: null },
    log: null,
  }) satisfies Partial<State>;

export const initialState = (root: string, home: string, now: number): State => ({
  ...projectState(root),
  home,
  now,
  page: "board",
  earlierPage: "board",
  dialog: null,
  message: null,
  busy: [],
  agreed: [],
  daemon: "unknown",
  actions: {},
  showsBacklog: false,
  projects: null,
  needs: [],
  catalog: null,
  modelQuery: "",
  list: "projects",
  listRows: { projects: 0, needs: 0, providers: 0, models: 0, steps: 0, lanes: 0, schedules: 0 },
});

export const emptyLog = (): Log => ({ task: null, lines: [], back: 0, ranBy: null, problem: null });

export const selectedCard = ({ columns, column, rows }: State): StoredCard | undefined => columns[column][rows[column]];

export const selectedProject = (state: State): Project | undefined => state.projects?.[state.listRows.projects];

export const selectedNeed = ({ list, needs, listRows }: State): Item | undefined =>
  list === "needs" ? needs[listRows.needs] : undefined;

export const selectedStep = (state: State): string | undefined => state.course?.steps[state.listRows.steps];

export const selectedLane = (state: State): Lane | undefined => state.lanes[state.listRows.lanes];

export const selectedSchedule = (state: State): Schedule | undefined =>
  state.schedules.schedules[state.listRows.schedules];

/** The pages that are about the selected card. */
export const cardPages: readonly Page[] = ["details", "review", "workflow"];

/** How the selected card stands. */
export function selectedReadiness(state: State) {
  const card = selectedCard(state);
  return card && state.overview?.judge(card);
}

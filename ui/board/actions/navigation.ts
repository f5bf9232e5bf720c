/** What changes only what is shown. */
import { filters, type Filter } from "../../cards.ts";
import { clamp } from "../../terminal/layout.ts";
import { columnNames, type ColumnName } from "../../wording.ts";
import type { App } from "../app.ts";
import { arrange, shownColumns } from "../columns.ts";
import { lengthOf, selectInList } from "../lists.ts";
import { emptyLog, selectedCard, type ListName, type Page, type State } from "../state.ts";

/** The one after `current`, and the first after the last. */
export const after = <T>(all: readonly T[], current: T, by = 1): T =>
  all[(all.indexOf(current) + by + all.length) % all.length] as T;

/** A step wraps around, and a jump stops at the end. From no row, either goes to an end. */
function stepped(row: number, by: number, count: number): number {
  if (count === 0) return 0;
  if (row < 0) return by > 0 && by !== Infinity ? 0 : by === -Infinity ? 0 : count - 1;
  return Math.abs(by) === 1 ? (row + by + count) % count : clamp(row + by, 0, count - 1);
}

export function selectRow({ rows, column, columns }: State, by: number): void {
  rows[column] = stepped(rows[column], by, columns[column].length);
}

export function moveInList(state: State, by: number): void {
  const { list, listRows } = state;
  selectInList(state, list, stepped(listRows[list], by, lengthOf(state, list)));
}

export function focusColumn(state: State, name: ColumnName): void {
  state.showsBacklog ||= name === "backlog";
  state.column = name;
  state.rows[name] = Math.max(state.rows[name], 0);
}

export const focusBeside = ({ state, screen }: App, by: number): void =>
  focusColumn(state, after(shownColumns(state, screen.size.width), state.column, by));

export function toggleBacklog(state: State): void {
  state.showsBacklog = !state.showsBacklog;
  if (!state.showsBacklog && state.column === "backlog") focusColumn(state, "todo");
}

export const toggleArchive = (state: State): void =>
  focusColumn(state, state.column === "archived" ? "todo" : "archived");

export function enterGoal(state: State): void {
  const goal = selectedCard(state);
  if (!goal?.nested) return;
  state.goals.push(goal);
  for (const name of columnNames) state.rows[name] = state.offsets[name] = 0;
  arrange(state, goal.subtasks?.[0]);
  state.column = (["todo", "doing", "review", "done"] as const).find((name) => state.columns[name][0]) ?? "todo";
}

export function leaveGoal(state: State): void {
  const goal = state.goals.pop();
  if (!goal) return;
  state.showsBacklog ||= goal.status === "backlog";
  state.column = goal.status;
  arrange(state, goal);
}

export function cycleFilter(state: State): void {
  state.filter = after([null, ...(Object.keys(filters) as Filter[])], state.filter);
  arrange(state);
}

/** Esc closes one thing at a time, from the most passing to the selection itself. */
export function backOut(state: State): void {
  if (state.query || state.filter) {
    const card = selectedCard(state);
    [state.query, state.filter] = ["", null];
    arrange(state, card);
  } else if (state.column === "archived") toggleArchive(state);
  else state.rows[state.column] = -1;
}

const firstLists: Partial<Record<Page, ListName>> = {
  models: "providers",
  workflow: "steps",
  lanes: "lanes",
  lane: "lanes",
  schedules: "schedules",
};

export function showPage(state: State, page: Page): void {
  if (page === "models") state.earlierPage = state.page;
  state.list = firstLists[page] ?? "projects";
  Object.assign(state.offsets, { page: 0, summary: 0, across: 0 });
  Object.assign(state, { page, log: null, isReorganizing: false });
}

export function scroll({ offsets }: State, name: string, by: number): void {
  // The view brings it back within its lines.
  offsets[name] = clamp((offsets[name] ?? 0) + by, 0, Number.MAX_SAFE_INTEGER);
}

export function toggleLog(state: State): void {
  state.log = state.log ? null : emptyLog();
}

export function scrollLog({ log }: State, by: number): void {
  if (log) log.back = clamp(log.back - by, 0, log.lines.length - 1);
}

/** To the next or the last file of the diff. */
export function jumpToFile(state: State, by: 1 | -1): void {
  const { offsets, diff } = state;
  const starts = (diff?.rows ?? []).flatMap((row, at) => (row.kind === "file" ? at + (offsets.diffStart ?? 0) : []));
  const here = offsets.page ?? 0;
  offsets.page =
    by > 0 ? (starts.find((start) => start > here) ?? here) : (starts.findLast((start) => start < here) ?? 0);
}

/** The lists of the pages beside the board, and their selections. */
import type { ModelRow, ProviderRow } from "../../actors/operations/accounts/models.ts";
import { wordsIn } from "../search.ts";
import { clamp } from "../terminal/layout.ts";
import type { ListName, State } from "./state.ts";

export const selectedProvider = ({ catalog, listRows }: State): ProviderRow | undefined =>
  catalog?.providers[listRows.providers];

/** Those of the selected provider that match the search. */
export function shownModels(state: State): ModelRow[] {
  const matches = wordsIn(state.modelQuery);
  return selectedProvider(state)?.models.filter(({ id }) => matches(id)) ?? [];
}

export const selectedModel = (state: State): ModelRow | undefined => shownModels(state)[state.listRows.models];

/** What tells each row from the others. */
const rowNames: Record<ListName, (state: State) => string[]> = {
  projects: ({ projects }) => (projects ?? []).map(({ root }) => root),
  needs: ({ needs }) => needs.map(({ root, id, title }) => `${root} ${id ?? title}`),
  providers: ({ catalog }) => (catalog?.providers ?? []).map(({ id }) => id),
  models: (state) => shownModels(state).map(({ target }) => target),
  steps: ({ course }) => course?.steps ?? [],
  lanes: ({ lanes }) => lanes.map(({ name }) => name),
  schedules: ({ schedules }) => schedules.schedules.map(({ name }) => name),
};

export const lengthOf = (state: State, list: ListName): number => rowNames[list](state).length;

export function selectInList(state: State, list: ListName, row: number): void {
  if (list === "providers" && row !== state.listRows.providers) state.listRows.models = 0;
  if (row !== state.listRows[list]) state.offsets.summary = 0;
  state.listRows[list] = row;
}

/** Makes a change to what the lists hold, after which each has the same row selected if that is still there. */
export function keepingSelections(state: State, change: () => void): void {
  const { listRows } = state;
  const lists = Object.keys(rowNames) as ListName[];
  const selected = lists.map(
    (list) => rowNames[list](state)[listRows[list]] ?? (list === "projects" ? state.root : ""),
  );
  change();
  for (const [at, list] of lists.entries()) {
    const names = rowNames[list](state);
    const found = names.indexOf(selected[at] ?? "");
    listRows[list] = found < 0 ? clamp(listRows[list], 0, names.length - 1) : found;
  }
}

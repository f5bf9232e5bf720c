/** Sorts the cards into columns, and keeps the selection on the same task from one reading of the board to the next. */
import { successorIn, successorOf, type StoredCard } from "../../actors/operations/board/overview.ts";
import { inColumn, matcher } from "../cards.ts";
import { clamp } from "../terminal/layout.ts";
import { columnNames, type ColumnName } from "../wording.ts";
import { selectedCard, type State } from "./state.ts";

export const shelfOf = ({ goals, overview }: State) => goals.at(-1)?.nested ?? overview?.board.top;

function sortIntoColumns(state: State): State["columns"] {
  const [shelf, matches] = [shelfOf(state), matcher(state.overview, state.query, state.filter)];
  const cardsOf = (name: ColumnName): readonly StoredCard[] => {
    const own = inColumn(shelf, name, state.overview);
    return matches ? own.filter(matches) : own;
  };
  return Object.fromEntries(columnNames.map((name) => [name, cardsOf(name)])) as State["columns"];
}

/** The columns that the arrow keys reach, left to right. */
export function shownColumns({ column, showsBacklog, columns }: State, width: number): ColumnName[] {
  if (column === "archived") return [column];
  const showsReview = width >= 100 || columns.review.length > 0 || column === "review";
  return columnNames.filter((name) =>
    name === "backlog" ? showsBacklog : name === "review" ? showsReview : name !== "archived",
  );
}

const depthOf = ({ parent }: StoredCard): number => (parent ? depthOf(parent) + 1 : 0);

/** The way to `goals` as the board now is, as far as it still leads. */
function retrace({ goals, overview }: State): StoredCard[] {
  const found = goals.map((goal) => overview && successorIn(overview.board, goal));
  return found.filter((goal): goal is StoredCard => !!goal?.nested);
}

/**
 * Fills the columns afresh, with the selection on what has become of `wanted`. If that is out of sight, the selection
 * keeps its row, and the result is false.
 */
export function arrange(state: State, wanted = selectedCard(state)): boolean {
  state.goals = retrace(state);
  state.columns = sortIntoColumns(state);
  for (const name of columnNames) {
    if (state.rows[name] >= 0) state.rows[name] = clamp(state.rows[name], 0, state.columns[name].length - 1);
  }
  // A card of a board that has gone has no successor on the one that shows in its place.
  if (!wanted || depthOf(wanted) !== state.goals.length) return false;
  const inSight = shownColumns(state, Infinity);
  const cards = ([] as StoredCard[]).concat(...inSight.map((name) => state.columns[name]));
  const card = cards.includes(wanted) ? wanted : successorOf(wanted, cards);
  const column = card && inSight.find((name) => state.columns[name].includes(card));
  if (!column) return false;
  state.column = column;
  state.rows[column] = state.columns[column].indexOf(card);
  return true;
}

/** Selects any card of the project, opening whatever hides it. */
export function reveal(state: State, card: StoredCard): void {
  state.goals = [];
  for (let goal = card.parent; goal; goal = goal.parent) state.goals.unshift(goal);
  state.column = card.status;
  state.showsBacklog ||= card.status === "backlog";
  if (arrange(state, card)) return;
  [state.query, state.filter] = ["", null];
  arrange(state, card);
}

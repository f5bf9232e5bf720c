/** Moving, reordering and deleting cards. Each names the card as it was shown, so none can reach another. */
import { pinned, refOf, type StoredCard } from "../../../actors/operations/board/overview.ts";
import type { Place } from "../../../actors/operations/terms.ts";
import { hasRun } from "../../cards.ts";
import { columnTitles, counted, type ColumnName } from "../../wording.ts";
import type { App } from "../app.ts";
import { shelfOf, shownColumns } from "../columns.ts";
import { quoted } from "../views/words.ts";
import { confirm } from "./dialogs.ts";
import { showPage } from "./navigation.ts";
import { cardIn } from "./writing.ts";

/** Slipping on a key must not end a run. */
export async function moveTo(app: App, card: StoredCard, to: Place, position?: number): Promise<void> {
  const move = async (task = refOf(card)): Promise<void> => {
    const { task: moved, unlanded } = await app.call("status", { task, to, position });
    const { state } = app;
    app.reread(cardIn(moved));
    if (unlanded) app.say(`Nothing was committed. Its work is kept under ${unlanded}.`, "warning");
    else if (!state.message && !shownColumns(state, Infinity).includes(to)) {
      app.say(`Moved ${quoted(card)} to ${columnTitles[to]}. u takes it back.`);
    }
  };
  if (to === card.status) return;
  if (!hasRun(app.state.overview, card)) return move(pinned(card));
  confirm(app, `Move ${quoted(card)} to ${columnTitles[to]}? That ends its run, and keeps its work.`, () => move());
}

/** Review is reached only by a run, and left for Done only by approving. */
function moveToColumn(app: App, card: StoredCard, to: ColumnName, position?: number): Promise<void> | void {
  const { state } = app;
  if (to === "review") return app.say("A task comes to Review when its run ends.");
  if (state.column === "review" && to === "done" && hasRun(app.state.overview, card)) return showPage(state, "review");
  return moveTo(app, card, to, position);
}

export function moveBeside(app: App, card: StoredCard, by: 1 | -1): Promise<void> | void {
  const places = shownColumns(app.state, Infinity).filter((name) => name !== "review");
  const to = places[places.indexOf(card.status) + by];
  if (to) return moveToColumn(app, card, to);
}

export async function reorder(app: App, card: StoredCard, position: number): Promise<void> {
  app.reread(cardIn(await app.call("reorder", { task: pinned(card), position })));
}

/** To the place of the card that shows at `row`. Cards that a search hides are passed over. */
export async function reorderToRow(app: App, card: StoredCard, row: number): Promise<void> {
  const cards = app.state.columns[app.state.column];
  const other = cards[Math.min(row, cards.length - 1)];
  if (other && other !== card) await reorder(app, card, other.index);
}

/** `onto` is the card under the pointer, if there is one. */
export async function dropOn(app: App, card: StoredCard, column: ColumnName, onto?: StoredCard): Promise<void> {
  if (column !== app.state.column) return moveToColumn(app, card, column, onto?.index);
  const position = onto?.index ?? shelfOf(app.state)?.column(card.status).size ?? card.index;
  if (position !== card.index) await reorder(app, card, position);
}

export function remove(app: App, card: StoredCard): void {
  const subtasks = card.subtasks?.length ? ` and its ${counted(card.subtasks.length, "subtask")}` : "";
  const isStarted = hasRun(app.state.overview, card);
  confirm(
    app,
    `Delete ${quoted(card)}${subtasks}?${isStarted ? " That ends its run, and keeps its work." : ""}`,
    async () => {
      await app.call("delete", { task: isStarted ? refOf(card) : pinned(card) });
      app.reread();
      if (!app.state.message) app.say(`Deleted ${quoted(card)}. u brings it back.`);
    },
  );
}

import { successorOf, type StoredCard } from "../../actors/operations/board/overview.ts";
import type { Input } from "../terminal/input.ts";
import type { KeyTarget } from "../terminal/keymap.ts";
import type { ColumnName } from "../wording.ts";
import { dropOn } from "./actions/moving.ts";
import type { App } from "./app.ts";
import { scrollLog } from "./actions/navigation.ts";
import { lengthOf, selectInList } from "./lists.ts";
import { selectedCard, type State } from "./state.ts";

/** What the views mark their text with. */
export type Target =
  | KeyTarget
  | { column: ColumnName; card?: StoredCard }
  | { list: State["list"]; row?: number }
  | { pane: "log" | "summary" };

type Mouse = Extract<Input, { kind: "mouse" }>;

const wheelRows = 3;
const doubleClickMs = 400;

let lastPress = { x: -1, y: -1, at: 0 };

function isDoubleClick({ x, y }: Mouse): boolean {
  const isDouble = x === lastPress.x && y === lastPress.y && Date.now() - lastPress.at < doubleClickMs;
  lastPress = { x, y, at: isDouble ? 0 : Date.now() };
  return isDouble;
}

/** Returns whether a row is now selected. A card that has left the board since it was drawn selects nothing. */
function focus(state: State, target: Target | undefined): boolean {
  if (target && "column" in target) {
    const cards = state.columns[target.column];
    const card = target.card && (cards.includes(target.card) ? target.card : successorOf(target.card, cards));
    const row = card ? cards.indexOf(card) : -1;
    state.column = target.column;
    if (row >= 0) state.rows[target.column] = row;
    return row >= 0;
  }
  if (!target || !("list" in target)) return false;
  state.list = target.list;
  if (target.row !== undefined) selectInList(state, target.list, target.row);
  return target.row !== undefined;
}

async function turnWheel(
  { state }: App,
  by: number,
  target: Target | undefined,
  press: (key: string) => Promise<void>,
) {
  if (target && "pane" in target) {
    if (target.pane === "log") return scrollLog(state, by * wheelRows);
    return void (state.offsets.summary = (state.offsets.summary ?? 0) + by * wheelRows);
  }
  if (state.isReorganizing || (state.dialog && state.dialog.kind !== "help")) return;
  const isList = target !== undefined && ("column" in target || "list" in target);
  if (isList) {
    focus(state, "column" in target ? { column: target.column } : { list: target.list });
    const [row, count] =
      "column" in target
        ? [state.rows[target.column], state.columns[target.column].length]
        : [state.listRows[target.list], lengthOf(state, target.list)];
    // The arrow keys wrap around, and a wheel must not.
    if (row + by < 0 || row + by >= count) return;
  } else if (state.page === "board" && !state.dialog) return;
  for (let left = isList ? 1 : wheelRows; left > 0; left--) await press(by < 0 ? "UP" : "DOWN");
}

export async function point(app: App, mouse: Mouse, press: (key: string) => Promise<void>): Promise<void> {
  const { state } = app;
  const { drag } = state;
  const target = mouse.target as Target | undefined;
  const place = target && "column" in target ? target : undefined;
  switch (mouse.action) {
    case "wheelUp":
    case "wheelDown":
      return turnWheel(app, mouse.action === "wheelUp" ? -1 : 1, target, press);
    case "press": {
      if (target && "key" in target) return press(target.key);
      if (state.dialog || !focus(state, target)) return;
      if (isDoubleClick(mouse)) return press("ENTER");
      const card = place && selectedCard(state);
      state.drag = card ? { card, over: null } : null;
      return;
    }
    case "drag":
      lastPress.at = 0;
      if (drag) drag.over = place?.column ?? null;
      return;
    case "release":
      state.drag = null;
      if (drag?.over && place) await dropOn(app, drag.card, place.column, place.card);
  }
}

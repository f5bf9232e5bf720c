/** Getting about a board and moving its cards: by key, by dragging, or from a card's menu, which a finger can reach. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ColumnName } from "../../wording.ts";
import type { BoardView, CardView } from "../cards.ts";
import { act, attempt, quoted, say } from "./acts.ts";
import { moveTo, showTaskMenu } from "./tasks.tsx";

export type Column = BoardView["columns"][number];

/** `row` is -1 beside the cards. */
interface Spot {
  column: Column;
  row: number;
}

const arrows: Record<string, [across: number, down: number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  k: [0, -1],
  j: [0, 1],
};

/** `reveal` shows a column, on a screen that has room for only one. */
export function useMoving(project: string, columns: Column[], reveal: (name: ColumnName) => void) {
  const board = useRef<HTMLDivElement>(null);
  const dragged = useRef<CardView | null>(null);
  /** The card that the focus goes along with, as it is drawn anew in another place. */
  const followed = useRef<{ mark: string; name: ColumnName; row: number } | null>(null);
  const [stops, setStops] = useState<Partial<Record<ColumnName, number>>>({});
  const [target, setTarget] = useState<{ name: ColumnName; row: number; side: "before" | "after" } | null>(null);

  function spotOf({ target }: Event): Spot | null {
    const [section, card] = [(target as Element).closest(".column"), (target as Element).closest(".card")];
    const column = columns.find(({ name }) => name === section?.getAttribute("data-name"));
    return column ? { column, row: card ? [...(card.parentElement?.children ?? [])].indexOf(card) : -1 } : null;
  }

  function focus(column: Column | undefined, row: number): void {
    if (!column || row < 0) return;
    reveal(column.name);
    const section = board.current?.querySelector(`[data-name=${column.name}]`);
    // It must show before it can take the focus.
    section?.classList.add("picked");
    section?.querySelectorAll<HTMLElement>(".what > a")[Math.min(row, column.cards.length - 1)]?.focus();
  }

  useLayoutEffect(() => {
    const last = followed.current;
    if (!last || document.activeElement !== document.body) return;
    const now = columns.find(({ cards }) => cards.some(({ mark }) => mark === last.mark));
    if (now)
      focus(
        now,
        now.cards.findIndex(({ mark }) => mark === last.mark),
      );
    else
      focus(
        columns.find(({ name }) => name === last.name),
        last.row,
      );
  });

  async function reorder(card: CardView, position: number): Promise<void> {
    await act(project, "reorder", { task: card.ref, position });
    say(`Moved ${quoted(card)} to position ${position}.`, "news", project);
  }

  function showMenu(column: Column, row: number): void {
    const { [row]: card, [row - 1]: above, [row + 1]: below, 0: first } = column.cards;
    if (!card) return;
    const to = (title: string, other: CardView | undefined) =>
      other && { title, does: () => reorder(card, other.index) };
    showTaskMenu(project, card, [to("To the top", above && first), to("Up", above), to("Down", below)]);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { column, row = -1 } = spotOf(event) ?? {};
    const card = column?.cards[row];
    const [across, down] = arrows[event.key] ?? [];
    if (!column || !card || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "m") showMenu(column, row);
    else if (across === undefined || down === undefined) return;
    else {
      const at = columns.indexOf(column);
      const beside = across < 0 ? columns.slice(0, at).reverse() : columns.slice(at + 1);
      const [other, next] = [
        column.cards[row + down],
        beside.find(({ name }) => name !== "review" && name !== card.status),
      ];
      if (!event.shiftKey) focus(across ? beside.find(({ cards }) => cards.length > 0) : column, row + down);
      else if (across) void attempt(() => next && moveTo(project, card, next.name));
      else if (other) void attempt(() => reorder(card, other.index));
    }
    event.preventDefault();
  }

  function onFocusIn(event: FocusEvent): void {
    const { column, row = -1 } = spotOf(event) ?? {};
    const card = column?.cards[row];
    const isByKey = (event.target as Element).matches(":focus-visible");
    followed.current = column && card && isByKey ? { mark: card.mark, name: column.name, row } : null;
    if (column && card && stops[column.name] !== row) setStops({ ...stops, [column.name]: row });
  }

  // The focus goes to no element, because a person put it there.
  useLayoutEffect(() => {
    const forget = () => void (followed.current = null);
    addEventListener("pointerdown", forget);
    return () => removeEventListener("pointerdown", forget);
  }, []);

  function onDragStart(event: DragEvent): void {
    const spot = spotOf(event);
    dragged.current = spot?.column.cards[spot.row] ?? null;
    if (dragged.current) event.dataTransfer?.setData("application/x-clt-task", dragged.current.key);
  }

  /** A card takes the place of the one that it is dropped on, or else goes after the last that shows. */
  function landingOf(event: DragEvent) {
    const [card, spot] = [dragged.current, spotOf(event)];
    if (!card || !spot) return null;
    const { name, cards } = spot.column;
    const row = spot.row < 0 ? cards.length - 1 : spot.row;
    const isWithin = name === (card.state === "review" ? "review" : card.status);
    const index = cards[row]?.index;
    const isAfter = isWithin ? (index ?? 0) > card.index : spot.row < 0;
    const position = index === undefined ? undefined : index + Number(isAfter && !isWithin);
    return { card, name, row, isWithin, position, side: isAfter ? ("after" as const) : ("before" as const) };
  }

  function onDragOver(event: DragEvent): void {
    const landing = landingOf(event);
    if (landing) event.preventDefault();
    if (landing?.name !== target?.name || landing?.row !== target?.row || landing?.side !== target?.side)
      setTarget(landing);
  }

  function onDragEnd(): void {
    dragged.current = null;
    setTarget(null);
  }

  function onDrop(event: DragEvent): void {
    const landing = landingOf(event);
    onDragEnd();
    if (!landing) return;
    event.preventDefault();
    const { card, name, isWithin, position } = landing;
    if (!isWithin) void attempt(() => moveTo(project, card, name, position));
    else if (position !== undefined && position !== card.index) void attempt(() => reorder(card, position));
  }

  const handlers = { ref: board, onKeyDown, onFocusIn, onDragStart, onDragOver, onDragEnd, onDrop };
  return { handlers, stops, target, showMenu };
}

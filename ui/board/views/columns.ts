/** The columns of the board, side by side. Only the cards that show are looked at, however many there are. */
import { beside, box, clamp, shares, type Size } from "../../terminal/layout.ts";
import { blank, clickable, style, type Line } from "../../terminal/line.ts";
import { columnTitles, type ColumnName } from "../../wording.ts";
import { shownColumns } from "../columns.ts";
import type { Target } from "../mouse.ts";
import type { State } from "../state.ts";
import { listRow, paragraph, type Canvas } from "./canvas.ts";
import { cardLines } from "./card.ts";
import { type Paint } from "./words.ts";

const { bold, dim, yellow, blue, cyan, magenta, green } = style;

const columnWidthMin = 16;
/** Narrower than this, an empty column gives some of its width to the others. */
const roomyWidth = 26;
const roomyHeight = 16;

const accents: Record<ColumnName, Paint> = {
  backlog: blue,
  todo: blue,
  doing: cyan,
  review: magenta,
  done: green,
  archived: blue,
};

function emptyText(state: Readonly<State>, name: ColumnName): string {
  if (state.query || state.filter) return "No match.";
  if (name === "archived") return "Nothing is archived. On the board, a archives a task.";
  return name === "todo" && state.overview ? "Space adds a task." : "";
}

/** The first card to show: the one from before, unless the selection would be out of sight or room left unused. */
function firstShown(
  before: number,
  selected: number,
  count: number,
  room: number,
  heightOf: (at: number) => number,
): number {
  const earliestWith = (last: number): number => {
    let first = last;
    for (let used = heightOf(last); first > 0 && (used += heightOf(first - 1)) <= room;) first--;
    return first;
  };
  const first = clamp(before, earliestWith(selected), selected);
  return count - first > room ? first : Math.min(first, earliestWith(count - 1));
}

function column({ state, offsets }: Canvas, name: ColumnName, size: Size): Line[] {
  const cards = state.columns[name];
  const isFocused = name === state.column;
  const isMoving = state.isReorganizing || state.drag?.over === name;
  const accent = isMoving ? yellow : accents[name];
  const [width, room] = [size.width - 2, size.height - 2];
  const gap = room >= roomyHeight && name !== "archived" ? 1 : 0;
  const row = state.rows[name];
  const linesAt = (at: number): Line[] => {
    const card = cards[at];
    const isSelected = isFocused && at === row;
    const lines = card
      ? cardLines(card, state, width - 1, isSelected).map((line) => listRow(line, width, isSelected && accent))
      : [];
    return [...lines, ...Array<string>(gap).fill(blank(width))].map((line) =>
      clickable({ column: name, card } satisfies Target, line),
    );
  };

  const lines: Line[] =
    cards.length > 0 ? [] : paragraph(emptyText(state, name), width - 2, (text) => [" ", dim(text)]);
  // With no selection, new tasks go to the end, so that is what shows.
  const anchor = row < 0 && name !== "done" ? cards.length - 1 : Math.max(row, 0);
  const first =
    cards.length > 0 ? firstShown(offsets[name] ?? 0, anchor, cards.length, room + gap, (at) => linesAt(at).length) : 0;
  offsets[name] = first;
  let next = first;
  for (; next < cards.length; next++) {
    // The one that does not fit shows as far as it can, and counts as out of sight.
    if (lines.push(...linesAt(next)) > room + gap && next > first) break;
  }

  const hidden = [first > 0 && `↑${first}`, next < cards.length && `↓${cards.length - next}`].filter(Boolean).join(" ");
  const title = [bold(accent(columnTitles[name])), " ", dim(String(cards.length))];
  const frame = {
    title: isFocused && state.isReorganizing && size.width >= 21 ? bold(yellow("REORGANIZE MODE")) : title,
    note: isFocused && state.isReorganizing && title,
    footer: hidden && dim(hidden),
    border: isFocused || isMoving ? accent : dim,
    padding: 0,
  };
  return box(lines, size, frame).map((line) => clickable({ column: name } satisfies Target, line));
}

export function columnsView(canvas: Canvas, { width, height }: Size): Line[] {
  const { state } = canvas;
  const all = shownColumns(state, width);
  const count = clamp(Math.floor(width / columnWidthMin), 1, all.length);
  const from = clamp(all.indexOf(state.column) - (count >> 1), 0, all.length - count);
  const names = all.slice(from, from + count);
  const isTight = width / count < roomyWidth && names.some((name) => state.columns[name].length > 0);
  const isSlim = (name: ColumnName) => isTight && state.columns[name].length === 0;
  const slim = names.filter(isSlim).length;
  const wide = shares(width - slim * columnWidthMin, count - slim);
  const widthFor = (name: ColumnName): number => (isSlim(name) ? columnWidthMin : (wide.shift() ?? 0));
  return beside(...names.map((name) => column(canvas, name, { width: widthFor(name), height })));
}

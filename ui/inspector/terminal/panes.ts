/** Each pane of the terminal's inspector, as a function of what is shown and of its size. */
import type { ActorView } from "../../../actors/inspect/terms.ts";
import type { Text } from "../../cli/view.ts";
import { block, box, clamp, position, type Size } from "../../terminal/layout.ts";
import { blank, clickable, joined, spread, style, widthOf, type Line } from "../../terminal/line.ts";
import { wrap } from "../../terminal/wrap.ts";
import { clockTime } from "../../wording.ts";
import { actorLine, chartRows, stateLabel, stepLine } from "../lines.ts";
import { isIn, lightingOf } from "../lit.ts";
import { outline } from "../outline.ts";
import type { State } from "../state.ts";
import { noChartNote, placeOf, trimmedNote } from "../wording.ts";

const { bold, dim } = style;

/** What the mouse is on. */
export type Target = { pane: "tree"; actor?: string } | { pane: "events"; index?: number } | { pane: "text" };

export const inside = ({ width, height }: Size): Size => ({ width: width - 4, height: height - 2 });

/** The first row to show, so that `row` is in the middle. */
const centredOn = (row: number, count: number, height: number): number =>
  clamp(row - (height >> 1), 0, Math.max(count - height, 0));

const marked = (isSelected: boolean, left: Line, right: Line, width: number): Line =>
  isSelected
    ? style.raised([style.cyan("▌"), spread(bold(left), right, width), " "])
    : [" ", spread(left, right, width), " "];

const pointable = (target: Target, lines: Line[]): Line[] => lines.map((line) => clickable(target, line));

export function treePane(state: State, size: Size): Line[] {
  const { width, height } = inside(size);
  const rows = outline(state);
  const selected = rows.findIndex(({ actor }) => actor.id === state.selected);
  const first = centredOn(selected, rows.length, height);
  const lines = rows.slice(first, first + height).map((row, at) => {
    const { left, right } = actorLine(row);
    const target: Target = { pane: "tree", actor: row.actor.id };
    return clickable(target, marked(first + at === selected, left, right, width));
  });
  const note = state.filter ? style.yellow(`/${state.filter}`) : !state.showEnded && dim("live only");
  const frame = { title: bold("Actors"), note, footer: position(first, rows.length, height), padding: 0 };
  return pointable(
    { pane: "tree" },
    box(rows.length > 0 ? lines : [state.filter && dim(" No actor matches.")], size, frame),
  );
}

export function eventsPane(view: ActorView, size: Size): Line[] {
  const { width, height } = inside(size);
  const { steps, positions, moment, trimmed } = view;
  const earlier = positions.indexOf(steps[0]?.position ?? 0);
  const notes = trimmed && earlier <= 0 ? wrap(trimmedNote, width).map((row) => dim(` ${row}`)) : [];
  const shown = steps.findIndex(({ position }) => position === moment.step?.position);
  const lines = steps.map((step, at) => () => {
    const { left, right } = stepLine(step, steps[at - 1]);
    const text = [width >= 40 && dim(`${clockTime(step.at)} `), at > shown ? dim(left) : left];
    return clickable(
      { pane: "events", index: earlier + at } satisfies Target,
      marked(at === shown, text, right, width),
    );
  });
  const all = [...notes.map((note) => () => note), ...lines];
  const first = centredOn(notes.length + shown, all.length, height);
  const visible = all.slice(first, first + height).map((line) => line());
  return pointable({ pane: "events" }, box(visible, size, { title: bold("Events"), note: placeOf(view), padding: 0 }));
}

/** As many parts on each row as fit. */
function flow(parts: readonly Text[], width: number): Line[] {
  const rows: Line[][] = [];
  for (const part of parts) {
    const row = rows.at(-1);
    if (row && widthOf(joined([...row, part], "  ")) <= width) row.push(part);
    else rows.push([part]);
  }
  return rows.map((row) => joined(row, "  "));
}

/** Every state with its ways out if there is room; otherwise every state, and then the ways out of the current one. */
export function chartLines({ chart, moment }: ActorView, size: Size): Line[] {
  const { width, height } = inside(size);
  if (!chart) return wrap(noChartNote, width).map(dim);
  const rows = chartRows(chart, moment);
  const linesOf = ({ label, ways }: (typeof rows)[number]): Line[] => {
    const indent = widthOf(label) + 2;
    const [first, ...rest] = flow(ways, width - indent);
    return [[label, "  ", first], ...rest.map((line) => [blank(indent), line])];
  };
  const whole = rows.flatMap(linesOf);
  if (whole.length <= height) return whole;
  const lighting = lightingOf(chart, moment);
  const names = rows.flatMap(({ name }) => name || []);
  const states = (padded: number) =>
    flow(
      names.map((name) => stateLabel(name, lighting, padded)),
      width,
    );
  const grid = states(Math.max(0, ...names.map(({ length }) => length)));
  const waysFrom = (state: string | null) =>
    flow(
      rows.flatMap(({ name, ways }) => (isIn(state, name) ? ways : [])),
      width,
    );
  // As tall for one state as for another, so that nothing below jumps from step to step.
  const tallest = Math.max(0, ...names.map((name) => waysFrom(name).length));
  const ways = block(waysFrom(moment.state), { width, height: tallest });
  return [...(grid.length + tallest < height ? grid : states(0)), dim("─".repeat(Math.max(width, 0))), ...ways];
}

/** Lines of which one part scrolls: how far it really did, and how much of it shows. */
export interface Drawn {
  lines: Line[];
  scroll: number;
  page: number;
}

export function textPane(title: string, all: readonly Line[], size: Size, wanted = 0): Drawn {
  const page = Math.max(inside(size).height, 0);
  const scroll = clamp(wanted, 0, all.length - page);
  const frame = { title: bold(title), footer: position(scroll, all.length, page) };
  return { lines: pointable({ pane: "text" }, box(all.slice(scroll, scroll + page), size, frame)), scroll, page };
}

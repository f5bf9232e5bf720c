/** The whole screen: the header, the open page, whatever is being asked, and the bottom row. */
import { basename } from "node:path";
import { needsPerson } from "../../cards.ts";
import { fieldRows } from "../../terminal/field.ts";
import { helpLines, hints } from "../../terminal/keymap.ts";
import { block, box, clamp, overlay, position, type Size } from "../../terminal/layout.ts";
import { clickable, fit, joined, spread, style, widthOf, type Line } from "../../terminal/line.ts";
import { shelfOf } from "../columns.ts";
import { keymap } from "../keys/index.ts";
import type { Target } from "../mouse.ts";
import type { Dialog, Page, Prompt, State } from "../state.ts";
import { paragraph, type Canvas } from "./canvas.ts";
import { columnsView } from "./columns.ts";
import { detailsPage, detailsPane } from "./details.ts";
import { laterPages, type LaterPage } from "./later.ts";
import { logPane } from "./log.ts";
import { modelsPage } from "./models.ts";
import { projectsPage } from "./projects.ts";
import { reviewPage } from "./review.ts";
import { agentLabel, dot, isDaemonMissed } from "./words.ts";

const { bold, dim, red, green, yellow, blue, cyan, magenta, inverse } = style;

const button = (key: string, text: Line): Line => clickable({ key } satisfies Target, text);

const waitingCounts = new WeakMap<object, number>();

/** Counted once for each reading, since it takes every open card. */
function waitingCount({ overview }: Readonly<State>): number {
  if (!overview) return 0;
  const count =
    waitingCounts.get(overview) ??
    overview.board
      .all()
      .filter(
        (card) =>
          (card.status === "doing" || (card.status === "todo" && card.note)) && needsPerson(overview.judge(card)),
      ).length;
  waitingCounts.set(overview, count);
  return count;
}

function header(state: Readonly<State>, width: number): Line {
  const { goals, status, query, filter, page } = state;
  const crumbs = joined([bold(basename(state.root)), ...goals.map((goal) => goal.title)], dim(" › "));
  const { label, paint } = agentLabel(status);
  const waiting = waitingCount(state);
  const backlog = shelfOf(state)?.column("backlog").size ?? 0;
  const facts = [
    state.isReorganizing && bold(yellow("REORGANIZE MODE")),
    query && state.dialog?.kind !== "search" && yellow(`/${query}`),
    filter && yellow(`only ${filter}`),
    waiting > 0 && button("!", magenta(`${waiting} ${waiting === 1 ? "needs" : "need"} you`)),
    page === "board" && !state.showsBacklog && state.overview && button("B", dim(`Backlog ${backlog}`)),
    isDaemonMissed(state)
      ? red("the daemon is not running")
      : (state.isOn || ["INTERACTIVE", "RUNNING", "WAITING", "ERROR"].includes(label)) && [
          dim("Agent: "),
          paint(label),
        ],
  ];
  return spread([" ", bold(blue("clt")), "  ", crumbs], [joined(facts, dot), " "], width);
}

function boardPage(canvas: Canvas, { width, height }: Size): Line[] {
  const { state } = canvas;
  const details = height < 14 || state.dialog?.kind === "prompt" ? 0 : clamp(Math.floor(height * 0.28), 6, 10);
  const pane = { width, height: state.log ? Math.floor(height * 0.6) : details };
  return [
    ...columnsView(canvas, { width, height: height - pane.height }),
    ...(state.log ? logPane(state, state.log, pane) : detailsPane(canvas, pane)),
  ];
}

const pages: Partial<Record<Page, typeof boardPage>> = {
  board: boardPage,
  details: detailsPage,
  review: reviewPage,
  projects: projectsPage,
  models: modelsPage,
};

/** The options always show, and the question gets the rest of `height`. */
function askedLines({ question, options = [], field }: Prompt, { width, height }: Size): Line[] {
  if (question === undefined) return [];
  const choices = options.map((option) => (option === field.text ? bold(["● ", option]) : cyan(["○ ", option])));
  const [rows, room] = [paragraph(question, width, magenta), Math.max(height - choices.length - 1, 2)];
  const shown = rows.length > room ? [...rows.slice(0, room - 1), dim("… v on its card shows all")] : rows;
  return [...shown, ...choices, ""];
}

function promptPane(prompt: Prompt, { width, height }: Size): Line[] {
  const { title, field, problem, tip } = prompt;
  const most = Math.max(Math.floor(height * 0.6) - 2, 1);
  const refusal = problem ? paragraph(problem, width - 4, red, width * 4) : [];
  const typed = fieldRows(field, width - 4, Math.max((prompt.question ? most >> 1 : most) - refusal.length, 1));
  const asked = askedLines(prompt, { width: width - 4, height: height - 2 - typed.length - refusal.length });
  const rows = [...asked, ...typed];
  const size = {
    width,
    height: Math.min(Math.max(rows.length + refusal.length + 2, clamp(Math.floor(height * 0.28), 6, 10)), height),
  };
  return box([...rows, ...refusal], size, {
    title: bold(title),
    border: blue,
    footer: tip && !problem && field.text === "" && dim(tip),
  });
}

function popUp({ state, offsets }: Canvas, dialog: Dialog, { width, height }: Size): Line[] | null {
  if (dialog.kind === "confirm") {
    const inner = Math.min(width - 6, 60);
    const choices = [
      button("y", inverse(bold(" y "))),
      button("y", " yes"),
      "    ",
      button("n", inverse(bold(" n "))),
      button("n", " no"),
    ];
    const lines = ["", ...paragraph(dialog.question, inner), "", fit(choices, inner, "centre")];
    return box(lines, { width: inner + 6, height: lines.length + 2 }, { border: yellow, padding: 2 });
  }
  if (dialog.kind !== "help") return null;
  const size = { width: Math.min(width, 92), height: Math.min(height, 44) };
  const lines = helpLines(keymap, { ...state, dialog: null }, dialog.field.text, size.width - 4);
  const room = size.height - 4;
  const first = (offsets.help = clamp(offsets.help ?? 0, 0, lines.length - room));
  const search = [
    blue("/ "),
    fieldRows(dialog.field, size.width - 8, 1),
    dialog.field.text === "" && dim("Type to search the keys"),
  ];
  const frame = { title: bold("Keys"), border: blue, footer: position(first, lines.length, room) };
  return box([search, "", ...lines.slice(first, first + room)], size, frame);
}

const tones = { news: green, warning: yellow, error: red };

/** A long message grows upwards, over the page. */
function bottomRows(state: Readonly<State>, width: number): Line[] {
  const { dialog, message, busy } = state;
  if (message) return paragraph(message.text, width - 2, (row) => [" ", tones[message.tone](row)], width * 3);
  const doing = busy.length > 0 && [cyan(`${busy.at(-1)}…`), " "];
  if (dialog?.kind !== "search") return [spread([" ", hints(keymap, state, width - 2 - widthOf(doing))], doing, width)];
  return [
    spread(
      [" ", blue("/"), fieldRows(dialog.field, Math.max(width - 30, 8), 1)],
      [hints(keymap, state, 26), " "],
      width,
    ),
  ];
}

/** The lines to show, and how far each thing on them has scrolled. */
export function view(state: Readonly<State>, { width, height }: Size): { lines: Line[]; offsets: State["offsets"] } {
  const canvas = { state, offsets: { ...state.offsets } };
  const { dialog } = state;
  const size = { width, height: Math.max(height - 2, 0) };
  const prompt = dialog?.kind === "prompt" ? promptPane(dialog, size) : [];
  const room = { width, height: size.height - prompt.length };
  const draw = pages[state.page] ?? laterPages[state.page as LaterPage];
  const page = [...block(draw?.(canvas, room) ?? [], room), ...prompt];
  const top = dialog && popUp(canvas, dialog, size);
  const bottom = bottomRows(state, width).slice(0, height);
  const above = [header(state, width), ...(top ? overlay(page, top, size) : page)].slice(0, height - bottom.length);
  return { lines: [...above, ...bottom], offsets: canvas.offsets };
}

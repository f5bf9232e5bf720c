/** What there is to know about the selected task: in the pane under the columns, or on a page of its own. */
import { isDone, type StoredCard } from "../../../actors/operations/board/overview.ts";
import { beside, block, box, type Size } from "../../terminal/layout.ts";
import { fit, joined, style, widthOf, type Line } from "../../terminal/line.ts";
import { costOf, counted, duration } from "../../wording.ts";
import { selectedCard, type Receipt, type State } from "../state.ts";
import { marked, paragraph, scrollingBox, type Canvas } from "./canvas.ts";
import { countdown, dot, lookOf, looks } from "./words.ts";

const { bold, dim, red, green, yellow } = style;

const labelWidth = 9;
const twoSidesWidth = 100;

/** `most` bounds each text, so that the pane never wraps more than it can show. */
export interface Measure {
  width: number;
  most?: number;
}

const fact = (label: string, rows: readonly Line[]): Line[] =>
  rows.filter(Boolean).map((row, at) => [fit(at === 0 && dim(label), labelWidth), row]);

export function questionLines(text: string, options: readonly string[], { width, most }: Measure): Line[] {
  const { mark, paint } = lookOf("question");
  return [
    ...marked(paint(mark), text, width, paint, most),
    ...(options.length > 0 ? marked(" ", options.join(" / "), width, style.cyan, most) : []),
  ];
}

/** The answer of `clt why`, and until that has been read, what the board alone can say. */
export function whyLines(card: StoredCard, state: Readonly<State>, { width, most }: Measure): Line[] {
  const readiness = state.overview?.judge(card);
  if (!readiness) return [];
  const question = readiness.started?.question;
  if (question) return questionLines(question.text, question.options, { width, most });
  const { mark, paint } = looks[readiness.state];
  const reason = state.why?.state === readiness.state && !readiness.started ? state.why.reason : readiness.reason;
  const retry = countdown(readiness.started?.until, state.now);
  return marked(paint(mark), retry ? `${reason} (${retry})` : reason, width, paint, most);
}

export const criteriaLines = (card: StoredCard, { width, most }: Measure): Line[] =>
  card.criteria.slice(0, most).flatMap((criterion) => marked(dim("◇"), criterion, width, undefined, most));

function dependencyLines(card: StoredCard, { overview }: Readonly<State>): Line[] {
  return card.dependencies.slice(0, 50).map((name) => {
    const other =
      overview?.board.byId(name) ??
      overview?.board.all().find((one) => one.entry.bytes.includes(name) && one.names.includes(name));
    if (!other || !overview) return red(`? ${name} is not on the board`);
    const { mark, paint } = looks[overview.judge(other).state];
    return [paint(mark), " ", isDone(other) ? dim(other.title) : other.title];
  });
}

function checkLines({ checks, verify, failedCheck }: Receipt): Line[] {
  if (checks === "none") return [yellow("no checks")];
  if (checks === "passed") return verify.map((command) => [green("✓"), " ", command]);
  if (checks === null) return verify.map((command) => dim(`○ ${command}`));
  return [[red("✗"), " ", failedCheck], checks === "waived" && yellow("waived")];
}

export function receiptLines(receipt: Receipt, now: number): Line[] {
  const { ranBy, run, startedAt, workedMs, tokens, dollars, changedFiles, commit, branch, pullRequest, diffstat } =
    receipt;
  const who = ranBy
    ? [ranBy.agent, ranBy.model, ranBy.effort !== "default" && `think ${ranBy.effort}`]
    : [receipt.type];
  const [added, removed] = [/(\d+) insertion/, /(\d+) deletion/].map(
    (pattern) => pattern.exec(diffstat.trimEnd().split("\n").at(-1) ?? "")?.[1],
  );
  const changes =
    !!changedFiles &&
    joined([counted(changedFiles, "file"), added && green(`+${added}`), removed && red(`−${removed}`)], " ");
  const took = duration(workedMs ?? now - startedAt);
  return [
    ...fact(`Run ${run}`, [
      joined([...who, took, costOf(tokens && { tokens: tokens.input + tokens.output, dollars })], dot),
    ]),
    ...fact("Checks", checkLines(receipt)),
    ...fact("Changes", [
      (changes || commit) && joined([changes, commit && `${commit.slice(0, 7)} on ${branch}`], dot),
      pullRequest,
    ]),
  ];
}

function optionLines({ options }: StoredCard, width: number): Line[] {
  const shown = Object.entries(options).filter(([name]) => name !== "after" && name !== "depth");
  const text = shown.map(([name, value]) => `${name}=${[value].flat().join(",")}`).join("  ");
  return text ? paragraph(text, width) : [];
}

/** The description past its title, the criteria, and the notes that the state does not already show. */
function taskLines(card: StoredCard, measure: Measure, whole: boolean): Line[] {
  const { width, most } = measure;
  const description = card.options.type === "command" ? card.body : card.description;
  const rest = description.startsWith(card.title) ? description.slice(card.title.length).trim() : description;
  const notes = whole ? card.notes : card.notes.filter((note) => note.startsWith("NOTE")).slice(-3);
  return [
    ...(rest ? paragraph(rest, width, undefined, most) : []),
    ...criteriaLines(card, measure),
    ...notes.flatMap((note) => paragraph(note, width, dim, most)),
  ];
}

function runLines(card: StoredCard, state: Readonly<State>, width: number): Line[] {
  return [
    ...fact("After", dependencyLines(card, state)),
    ...(state.receipt ? receiptLines(state.receipt, state.now) : []),
    ...fact("Options", optionLines(card, width - labelWidth)),
  ];
}

const addressOf = (card: StoredCard): Line => dim(joined([card.id, `${card.status} ${card.index}`], " · "));

function nothingSelected({ problem, status, overview }: Readonly<State>, width: number): Line[] {
  const trouble = problem ?? status.problem;
  if (trouble) return paragraph(trouble, width, overview ? red : dim);
  return paragraph(
    "Space adds a task at the end of this column, and the arrow keys select one. ? lists every key.",
    width,
    dim,
  );
}

export function detailsPane({ state }: Canvas, size: Size): Line[] {
  const card = selectedCard(state);
  const [width, height] = [size.width - 4, size.height - 2];
  if (!card) return box(nothingSelected(state, width), size);
  // A task with an id may have a receipt, whose arrival should not move the text.
  const hasTwoSides = width >= twoSidesWidth && (card.id !== null || runLines(card, state, width).length > 0);
  const left = hasTwoSides ? Math.floor(width * 0.55) : width;
  const right = hasTwoSides ? width - left - 3 : width;
  const measure = { width: left, most: width * height };
  const note = addressOf(card);
  const fitsBorder = widthOf([card.title, note]) + 6 < width;
  const said = state.column === "review" && state.receipt?.report;
  // Nothing starts in a project that has halted, whatever its cards say.
  const halt = state.status.problem;
  const trouble = state.problem ?? (halt && !state.why?.reason.includes(halt) ? halt : null);
  const task = [
    ...(trouble ? paragraph(trouble, left, red) : []),
    ...(fitsBorder ? [] : paragraph(card.title, left, bold)),
    ...whyLines(card, state, measure),
    ...(said ? marked(" ", said, left, undefined, measure.most) : []),
    ...taskLines(card, measure, false),
  ];
  const run = runLines(card, state, right);
  const rows = hasTwoSides ? Math.max(task.length, run.length) : task.length + run.length;
  const lines = hasTwoSides
    ? beside(block(task, { width: left + 3, height }), block(run, { width: right, height }))
    : [...task, ...run];
  return box(lines, size, { title: fitsBorder && bold(card.title), note, footer: rows > height && dim("v shows all") });
}

export function detailsPage(canvas: Canvas, size: Size): Line[] {
  const { state } = canvas;
  const card = selectedCard(state);
  if (!card) return box([], size);
  const measure = { width: size.width - 4 };
  const { receipt, why } = state;
  const room = measure.width - labelWidth;
  const subtasks = (card.subtasks ?? []).slice(0, 500).map((one): Line => {
    const { mark, paint } = looks[state.overview?.judge(one).state ?? "idle"];
    return [paint(mark), " ", one.title];
  });
  const parts = [
    [...paragraph(card.title, measure.width, bold), ...taskLines(card, measure, true)],
    whyLines(card, state, measure),
    [
      ...fact("Next", why?.next ? paragraph(why.next, room) : []),
      ...fact("Subtasks", subtasks),
      ...runLines(card, state, measure.width),
      ...fact("Report", receipt?.report ? paragraph(receipt.report, room) : []),
      ...fact("Session", [card.session && `${card.session.agent}:${card.session.id}`]),
      ...fact("File", [card.where()]),
    ],
  ];
  const lines = parts.flatMap((part, at) => (at === 0 ? part : ["", ...part]));
  return scrollingBox(canvas, "page", lines, size, { title: bold("Details"), note: addressOf(card) });
}

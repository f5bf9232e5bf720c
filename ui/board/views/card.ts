/** One card of a column. */
import { isDone, type Readiness, type StoredCard } from "../../../actors/operations/board/overview.ts";
import { isStacked } from "../../../actors/operations/workflows/terms.ts";
import { needsPerson, subtaskCounts, wordFor } from "../../cards.ts";
import { cut, joined, style, widthOf, type Line } from "../../terminal/line.ts";
import { wrap } from "../../terminal/wrap.ts";
import { caveatOn, costOf, duration } from "../../wording.ts";
import type { State } from "../state.ts";
import { countdown, dot, lookOfCard } from "./words.ts";

const { bold, dim, red, yellow, magenta } = style;

const wrapped = new WeakMap<StoredCard, { width: number; rows: string[] }>();

/** Wrapping is most of what a frame costs, and a card's title never changes. */
function titleRows(card: StoredCard, width: number, most: number): Line[] {
  let known = wrapped.get(card);
  if (known?.width !== width) wrapped.set(card, (known = { width, rows: wrap(card.title, width) }));
  const { rows } = known;
  return rows.length > most ? [...rows.slice(0, most - 1), cut(rows.slice(most - 1).join(" "), width)] : rows;
}

/** The step as the worker describes it, without the full stop. */
const stepOf = (reason: string): string => reason.replace(/\.(?:\s[^]*)?$/, "");

function standing(card: StoredCard, readiness: Readiness, now: number): Line[] {
  const { state, started } = readiness;
  const { paint } = lookOfCard(readiness);
  if (card.error) return [red("cannot be read")];
  if (state === "done") {
    const caveat = caveatOn(card);
    return [caveat && yellow(caveat)];
  }
  if (state === "ready" || state === "idle") return [];
  const cost = costOf(started?.spent);
  const elapsed = started?.startedAt !== undefined && duration(now - started.startedAt);
  if (state === "running")
    return [started?.question && paint("question"), elapsed && paint(elapsed), cost && dim(cost)];
  const retry = countdown(started?.until, now);
  return [
    (needsPerson(readiness) && state === "waiting" ? red : paint)(wordFor(card, readiness)),
    retry && dim(retry),
    cost && dim(cost),
  ];
}

function tags(card: StoredCard, { started }: Readiness, state: Readonly<State>): Line[] {
  const { type, effort } = card.options;
  // A task stays in the lane that it started in.
  const lane = started?.lane?.name ?? card.options.lane;
  const subtasks = subtaskCounts(state.overview, card);
  const isOpen = !isDone(card);
  return [
    subtasks && dim(`${subtasks.done}/${subtasks.all} subtasks ›`),
    !!subtasks?.waiting && magenta(`${subtasks.waiting} for you`),
    isOpen && lane && dim(`#${lane}`),
    isOpen && type && type !== "agent" && dim(type),
    isOpen && effort && dim(`think ${effort}`),
  ];
}

/** `width` is that of the text, beside the selection's bar. */
export function cardLines(card: StoredCard, state: Readonly<State>, width: number, isSelected: boolean): Line[] {
  const readiness = state.overview?.judge(card) ?? { state: "idle", reason: "" };
  const { mark, paint } = lookOfCard(readiness);
  const emphasis = (row: Line): Line => (isSelected ? bold(row) : readiness.state === "done" ? dim(row) : row);
  const title = titleRows(card, Math.max(width - 3, 2), width < 32 ? 3 : 2).map(emphasis);
  const facts = [...standing(card, readiness, state.now), ...tags(card, readiness, state)].filter(Boolean);
  // A fact is whole or absent, except the first.
  while (facts.length > 1 && widthOf(joined(facts, dot)) > width - 3) facts.pop();
  const running = readiness.started?.phase === "running" ? readiness.started : null;
  const action = running && state.actions[state.root]?.[running.id];
  const { workflow, question } = readiness.started ?? {};
  const course = readiness.state === "done" || (readiness.started && isStacked(readiness.started)) ? null : workflow;
  const below = [
    course?.step && [widthOf([course.name, course.step]) + 6 <= width && dim(`${course.name} › `), paint(course.step)],
    // That would only name the step again.
    running && !running.question && !running.reason.startsWith("Running the step") && paint(stepOf(running.reason)),
    question ? question.text.slice(0, width) : action && dim(action),
    facts.length > 0 && joined(facts, dot),
  ];
  return [...title, ...below.filter(Boolean)].map((row, at) => [
    at === 0 ? paint(mark) : " ",
    " ",
    cut(row, width - 3),
  ]);
}

/** The one-shot views, for a pipe or a file. */
import type { ActorView, Step, TreeUpdate, TreeView } from "../../actors/inspect/terms.ts";
import { style, type Text } from "../cli/view.ts";
import { clockTime } from "../wording.ts";
import { actorLine, chartRows, flat, headingLines, said, sectionLines, stepLine } from "./lines.ts";
import { outline } from "./outline.ts";
import { sectionsOf } from "./sections.ts";
import { initialState } from "./state.ts";
import { noChartNote, placeOf, problemOf, sourceOf, tally, trimmedNote } from "./wording.ts";

const { bold, dim } = style;

const stepsEitherSide = 10;

const asGiven = (id: string): string => id;

export function treeLines({ daemon, actors }: TreeView, now: number): Text[] {
  const state = {
    ...initialState({ selected: null, at: null }),
    actors: new Map(actors.map((each) => [each.id, each])),
  };
  return [
    ...outline(state, true).map((row) => {
      const { left, right } = actorLine(row);
      const problem = problemOf(row.actor, now);
      return [left, "  ", right, problem && ["  ", said(problem)]];
    }),
    dim(`${tally(actors)} · daemon ${daemon.version}, pid ${daemon.pid}`),
  ];
}

function eventLine(step: Step, previous: Step | undefined, actor?: string): Text {
  const { left, right } = stepLine(step, previous);
  const source = sourceOf(step, asGiven);
  const when = dim(`${String(step.position).padStart(6)} ${clockTime(step.at)} `);
  return [when, actor && [bold(flat(actor)), " "], left, right && [" ", right], source && dim(`  from ${source}`)];
}

export function actorLines(view: ActorView, now: number): Text[] {
  const { chart, moment, steps, positions, trimmed } = view;
  const problem = problemOf(view.actor, now);
  const at = steps.findIndex(({ position }) => position === moment.step?.position);
  const isNear = (index: number) => Math.abs(index - at) <= stepsEitherSide;
  const showsFirst = steps.find((_, index) => isNear(index))?.position === positions[0];
  return [
    ...headingLines(view),
    problem && said(problem),
    "",
    bold("Statechart"),
    ...(chart ? chartRows(chart, moment) : []).map(({ label, ways }) => [label, ways.map((way) => ["  ", way])]),
    !chart && dim(`  ${noChartNote}`),
    "",
    [bold("Events"), dim(`  ${placeOf(view)}`)],
    trimmed && showsFirst && dim(`  ${trimmedNote}`),
    ...steps.map((step, index) => isNear(index) && [index === at ? "›" : " ", eventLine(step, steps[index - 1])]),
    ...sectionsOf(moment, now, asGiven).flatMap((section) => ["", ...sectionLines(section, false, (text) => [text])]),
  ];
}

/** A new daemon begins with its tree again. */
export const updateLines = (update: TreeUpdate, now: number): Text[] =>
  update.whole
    ? treeLines({ ...update, actors: update.actors.filter(({ status }) => status !== "ended") }, now)
    : update.steps.map((step) => eventLine(step, undefined, step.actor));

/** The selected task's graph with its step lit, beside the results so far. */
import type { Drawn } from "../../../actors/operations/workflows/show.ts";
import { drawWorkflow } from "../../cli/views/graph.ts";
import { resultStyle } from "../../cli/views/results.ts";
import { beside, box, clamp, position, type Frame, type Size } from "../../terminal/layout.ts";
import { clickable, spread, style, textOf, type Line } from "../../terminal/line.ts";
import { timeOf } from "../../wording.ts";
import type { Target } from "../mouse.ts";
import { selectedCard } from "../state.ts";
import { paragraph, type Canvas } from "./canvas.ts";
import { whyLines } from "./details.ts";

const { bold, dim, blue, red, yellow } = style;

/** It scrolls so as to keep the selected step in the middle. */
function graphBox(workflow: Drawn, selected: number, size: Size, frame: Frame): Line[] {
  const rows = drawWorkflow(workflow, { width: size.width - 5, lit: workflow.run?.step ?? undefined });
  const texts = rows.map(textOf);
  const rowsOf = (corner: RegExp) => texts.flatMap((text, at) => (corner.test(text) ? at : []));
  const [tops, bottoms] = [rowsOf(/^[╭┏]/), rowsOf(/^[╰┗]/)];
  const height = size.height - 2;
  const middle = ((tops[selected] ?? 0) + (bottoms[selected] ?? 0)) >> 1;
  const first = clamp(middle - (height >> 1), 0, rows.length - height);
  const lines = rows.slice(first, first + height).map((line, at) => {
    const row = tops.findIndex((top, step) => top <= first + at && first + at <= (bottoms[step] ?? 0));
    const target: Target = { list: "steps", ...(row >= 0 && { row }) };
    return clickable(target, [row === selected ? blue("▌") : " ", " ", line]);
  });
  return box(lines, size, { ...frame, footer: position(first, rows.length, height), padding: 0 });
}

/** The latest that fit. */
function trailLines({ run }: Drawn, { width, height }: Size): Line[] {
  if (!run) return [dim("It has not run.")];
  const all = run.steps.map(({ step, result, at }) =>
    spread([step, " ", resultStyle(result)(result)], width >= 32 && dim(timeOf(at)), width),
  );
  const { step, from } = run;
  const lines = [
    ...(from ? paragraph(`From run ${from.run}, at ${from.step}`, width, dim) : []),
    ...all,
    ...(step ? [bold(yellow(`at ${step}`))] : []),
  ];
  const hidden = lines.length - Math.max(height, 2);
  return hidden > 0 ? [dim(`… ${hidden + 1} earlier`), ...lines.slice(hidden + 1)] : lines;
}

export function workflowPage({ state }: Canvas, size: Size): Line[] {
  const card = selectedCard(state);
  const workflow = state.course?.workflow;
  if (!card || !workflow) {
    const problem = state.course?.problem;
    const lines = problem ? paragraph(problem, size.width - 4, red) : [dim("Reading the workflow…")];
    return box(lines, size, { title: bold("Workflow") });
  }
  const side = size.width < 68 ? 0 : clamp(Math.floor(size.width * 0.33), 24, 48);
  const title = [bold("Workflow"), " ", workflow.name];
  const graph = graphBox(
    workflow,
    state.listRows.steps,
    { ...size, width: size.width - side },
    { title, border: blue },
  );
  if (side === 0) return graph;
  const [width, height] = [side - 4, size.height - 2];
  const head = [
    ...paragraph(card.title, width, bold, width * 2),
    ...whyLines(card, state, { width, most: width * 6 }),
    "",
  ];
  const lines = [...head, ...trailLines(workflow, { width, height: height - head.length })];
  const frame = { title: bold(workflow.run ? `Run ${workflow.run.number}` : "Task"), note: dim(card.id) };
  return beside(graph, box(lines, { ...size, width: side }, frame));
}

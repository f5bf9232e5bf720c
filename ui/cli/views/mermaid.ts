import type { Workflow } from "../../../actors/workflows/load.ts";
import { shortened } from "../../wording.ts";
import { outlineOf, type Node } from "./outline.ts";

/** Quotes, HTML, Markdown, maths and `fa:` icons all mean something in a label, so each mark goes by its number. */
const escaped = (text: string): string =>
  text.replace(/[^\p{L}\p{N} ,._·…-]|(?<!\p{L})_|_(?!\p{L})/gu, (mark) => `#${mark.codePointAt(0)};`);

function shapeOf({ name, kind, text, facts }: Node): string {
  const label = [name, [kind, ...facts].join(" · "), ...(text ? [shortened(text, 60)] : [])].map(escaped).join("<br>");
  return kind === "gate" ? `{{"${label}"}}` : kind === "agent" || kind === "evaluate" ? `("${label}")` : `["${label}"]`;
}

/** Nodes go by number, as a step may be called `end`, `class` or another of Mermaid's own words. */
export function mermaidOf(workflow: Workflow): string[] {
  const nodes = outlineOf(workflow);
  const names = [
    ...new Set([
      ...nodes.map(({ name }) => name),
      workflow.start,
      ...nodes.flatMap(({ wires }) => wires.map(({ target }) => target)),
    ]),
  ];
  const id = (name: string) => `n${names.indexOf(name) + 1}`;
  const body = [
    `n0(("start")) --> ${id(workflow.start)}`,
    ...nodes.map((node) => id(node.name) + shapeOf(node)),
    ...names.slice(nodes.length).map((exit) => `${id(exit)}(["${escaped(exit)}"])`),
    ...nodes.flatMap(({ name, wires }) =>
      wires.map(({ results, target }) => `${id(name)} -->|"${escaped(results.join(", "))}"| ${id(target)}`),
    ),
  ];
  return ["flowchart TD", ...body.map((line) => `  ${line}`)];
}

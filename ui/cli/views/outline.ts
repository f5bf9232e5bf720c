/** A workflow as it is drawn, in the terminal and in Mermaid alike: which steps, in what order, with what words. */
import type { Step, Workflow } from "../../../actors/workflows/load.ts";
import { duration } from "../../wording.ts";
import { neutralise } from "../output.ts";

export interface Wire {
  /** All those of one step that lead to `target`. */
  results: string[];
  target: string;
}

export interface Node {
  name: string;
  kind: Step["kind"];
  /** The first line of its prompt, command or message. */
  text: string | null;
  facts: string[];
  /** The one that success takes comes first. */
  wires: Wire[];
}

const successes = ["completed", "passed", "approved"];

function wiresOf({ on, limit }: Step): Wire[] {
  const all = Object.entries({ ...on, ...(limit && { exhausted: limit.otherwise }) } as Record<string, string>)
    .filter(([result, target]) => result !== "unreported" || target !== on.completed)
    .sort(([a], [b]) => Number(successes.includes(b)) - Number(successes.includes(a)));
  return [...new Set(all.map(([, target]) => target))].map((target) => ({
    target,
    results: all.filter(([, to]) => to === target).map(([result]) => result),
  }));
}

const length = (ms: number): string => (ms < 1_000 ? `${ms / 1_000}s` : duration(ms).replace(/ 0[ms]$/, ""));

const compact = (count: number): string =>
  count >= 1e6 ? `${count / 1e6}M` : count >= 1e3 ? `${count / 1e3}k` : `${count}`;

const factsOf = ({ agent, profile, model, effort, limit, everyMs, timeoutMs, tokens, terminal }: Step): string[] =>
  [
    [agent, profile].filter(Boolean).join(":"),
    model,
    effort && `${effort} effort`,
    limit && `${limit.visits} visit${limit.visits === 1 ? "" : "s"}`,
    everyMs && `every ${length(everyMs)}`,
    timeoutMs && `up to ${length(timeoutMs)}`,
    tokens && `${compact(tokens)} tokens`,
    terminal && "terminal",
  ].flatMap((fact) => fact || []);

function firstLine(text = ""): string | null {
  const [first, ...rest] = neutralise(text).trim().split("\n");
  return first ? `${first.trim().slice(0, 200)}${rest.length > 0 || first.length > 200 ? " …" : ""}` : null;
}

/**
 * The steps that the start leads to, with the path of success first. Those that only
 * landing calls for are left out, unless the run is at one of them, as `also`.
 */
export function outlineOf({ start, steps }: Workflow, also?: string): Node[] {
  const seen = new Set<string>();
  const from = (name: string | undefined): Node[] => {
    const step = name !== undefined && !seen.has(name) && Object.hasOwn(steps, name) && steps[name];
    if (!step) return [];
    seen.add(name);
    const wires = wiresOf(step);
    const node = { name, kind: step.kind, text: firstLine(step.text), facts: factsOf(step), wires };
    return [node, ...wires.flatMap(({ target }) => from(target))];
  };
  return [...from(start), ...from(also)];
}

import { relative } from "node:path";
import type { workflowOperations } from "../../../actors/operations/workflows/index.ts";
import type { Listed } from "../../../actors/operations/workflows/show.ts";
import type { Problem } from "../../../actors/workflows/definition.ts";
import { counted } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { activityLines } from "./activity.ts";
import { drawWorkflow } from "./graph.ts";
import { mermaidOf } from "./mermaid.ts";
import { logLine } from "./progress.ts";

const { bold, dim, red, green, yellow } = style;

function listLines(all: readonly Listed[]): Text[] {
  const width = Math.max(...all.map(({ name }) => name.length));
  return [
    ...all.map(({ name, description, builtIn, usual }) => [
      usual ? green("* ") : "  ",
      bold(description ? name.padEnd(width + 2) : name),
      description?.replace(/\s+/g, " "),
      builtIn && dim(" (built in)"),
    ]),
    "",
    dim("* is for tasks that name none. `clt workflow NAME` draws one."),
  ];
}

/** `file:line:` first, as editors and terminals expect it. */
function problemLines({ file, line, message, hint }: Problem, severity: Text, cwd: string): Text[] {
  const near = relative(cwd, file) || ".";
  const place = `${near.length < file.length ? near : file}${line === null ? "" : `:${line}`}: `;
  return [[bold(place), severity, " ", message], hint !== "" && ["  ", dim(hint)]];
}

export const views: Views<typeof workflowOperations> = {
  workflow: {
    bare: true,
    lines(result, { input, screen }) {
      if (Array.isArray(result)) return listLines(result);
      if (input.mermaid) return mermaidOf(result);
      const { name, description, builtIn } = result;
      return [
        [bold(name), description && ["  ", dim(description)]],
        "",
        ...drawWorkflow(result, {
          width: (screen.terminal && process.stdout.columns) || 80,
          lit: result.run?.step ?? undefined,
        }),
        !builtIn && dim("\n@land runs the checks, if they are due."),
      ];
    },
  },
  validate: {
    lines: ({ workflows, problems, warnings }, { cwd }) => [
      ...problems.flatMap((problem) => problemLines(problem, red("error:"), cwd)),
      ...warnings.flatMap((warning) => problemLines(warning, yellow("warning:"), cwd)),
      problems.length > 0
        ? `${counted(problems.length, "problem")}.`
        : [green("No problems"), ` in the settings, the cards and ${counted(workflows.length, "workflow")}.`],
    ],
    exitCode: ({ problems }) => Number(problems.length > 0),
  },
  logs: {
    bare: true,
    jsonLines: () => true,
    progress:
      ({ screen }) =>
      (lines) => {
        if (lines.length > 0) screen.line(lines.map((line, at) => [at > 0 && "\n", logLine(line)]));
      },
    lines: () => [],
  },
  activity: { lines: (result, { input }) => activityLines(result, input) },
};

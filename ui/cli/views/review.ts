import type { reviewOperations } from "../../../actors/operations/review/index.ts";
import type { PastRun } from "../../../actors/operations/review/history.ts";
import type { receipt } from "../../../actors/operations/review/receipt.ts";
import { duration, money } from "../../wording.ts";
import { style, type Text, type View, type Views } from "../view.ts";
import { ordered, runLine } from "./progress.ts";
import { reportLines, reportMarkdown } from "./report.ts";
import { resultStyle } from "./results.ts";

const { bold, dim, red, green, cyan } = style;

const diffColours: Record<string, typeof red> = { "+": green, "-": red, "@": cyan };

function diffLine(line: string): Text {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return bold(line);
  return diffColours[line.charAt(0)]?.(line) ?? line;
}

export const diffView: View<unknown, { diff: string }, never> = {
  bare: true,
  lines({ diff }, { screen }) {
    if (screen.terminal) return diff === "" ? ["It changed nothing."] : diff.trimEnd().split("\n").map(diffLine);
    // Byte for byte, so that `git apply` can read it.
    screen.raw(diff);
    return [];
  },
};

const courseOf = ({ workflow, from }: PastRun): string =>
  from ? `${workflow}, from run ${from.run} at ${from.step}` : workflow;

const stepsShownMax = 8;

/** The usual course needs no line, as the run's own says how its checks went. */
function courseLine(run: PastRun): Text {
  if (run.workflow === "default" && !run.from) return null;
  const steps = run.steps.slice(-stepsShownMax).map(({ step, result }) => [step, " ", resultStyle(result)(result)]);
  const all = run.steps.length > steps.length ? ["…", ...steps] : steps;
  return [" ".repeat(9), dim(courseOf(run)), all.map((step, at) => [dim(at === 0 ? ": " : " → "), step])];
}

function stepLines({ steps, startedAt }: PastRun): Text[] {
  const width = Math.max(0, ...steps.map(({ step }) => step.length));
  return steps.map(({ step, result, at }, index) => [
    `${step.padEnd(width)}  `,
    resultStyle(result)(result),
    result !== "exhausted" && dim(` ${duration(at - (steps[index - 1]?.at ?? startedAt))}`),
  ]);
}

function receiptLines(run: Awaited<ReturnType<typeof receipt>>): Text[] {
  const { ranBy, session, verify, checks, tokens, dollars, commit, branch } = run;
  const rows: [string, readonly Text[]][] = [
    [
      "ran",
      [
        ranBy
          ? `${ranBy.agent}${ranBy.profile ? ` as ${ranBy.profile}` : ""}, model ${ranBy.model ?? "default"}, effort ${ranBy.effort}, access ${ranBy.access}`
          : run.reverts
            ? `the reversal of ${run.reverts}`
            : run.type,
        run.runner !== "local" && `on ${run.runner}`,
        session,
      ],
    ],
    ["workflow", [courseOf(run)]],
    ["steps", stepLines(run)],
    ["criteria", run.criteria],
    ["report", [run.report]],
    ["outcome", [run.reason, run.approved && "Approved by a person."]],
    ["checks", checks === "none" ? ["no checks"] : [checks ?? "not run", ...verify, run.failedCheck]],
    ["changes", run.diffstat.split("\n").map((line) => line.trim())],
    ["tokens", [ranBy && (tokens ? `${tokens.input} in (${tokens.cached} cached), ${tokens.output} out` : "unknown")]],
    ["cost", [ranBy && (dollars === null ? "unknown" : money(dollars))]],
    ["commit", [commit && `${commit} on ${branch}`, run.pullRequest]],
    ["files", [run.folder]],
  ];
  return [
    runLine(run),
    ...rows.flatMap(([label, values]) =>
      values.filter(Boolean).map((value, at) => [dim((at === 0 ? label : "").padEnd(9)), value]),
    ),
  ];
}

export const views: Views<typeof reviewOperations> = {
  report: {
    bare: true,
    lines: (report, { input, screen }) =>
      input.markdown
        ? reportMarkdown(report)
        : reportLines(report, screen.terminal ? process.stdout.columns || 80 : Infinity),
  },
  diff: diffView,
  approve: ordered,
  reject: ordered,
  revert: {
    ...ordered,
    lines: (summary) => (summary.tasks.every(({ state }) => state === "ready") ? [] : ordered.lines(summary)),
  },
  history: {
    lines: (runs) =>
      runs.length === 0
        ? ["No runs recorded."]
        : runs.flatMap((run) => [runLine(run), [" ".repeat(9), run.reason], courseLine(run)]),
  },
  receipt: { lines: receiptLines },
};

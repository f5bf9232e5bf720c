import type { runOperations } from "../../../actors/operations/runs/index.ts";
import type { Summary } from "../../../actors/operations/runs/orders.ts";
import type { Preview } from "../../../actors/operations/runs/preview.ts";
import { style, type Text, type Views } from "../view.ts";
import { counted, logLine, obstacleLines, runLine, showProgress, summaryLines, taskLines } from "./progress.ts";

const { bold, dim, red, green, cyan } = style;

const ordered = { lines: summaryLines, progress: showProgress, exitCode: ({ failed }: Summary) => Number(failed) };

function previewLines({ order, waiting, logins, obstacle }: Preview): Text[] {
  const how = ({ type, agent, model, access, verify, review }: Preview["order"][number]) =>
    [
      type === "agent"
        ? `${agent}${model === null ? "" : ` (${model})`}, ${access === "full" ? "full access" : "sandboxed"}`
        : type,
      type !== "gate" && (verify.length > 0 ? `checks: ${verify.join(", ")}` : "no checks"),
      review && "then Review",
    ]
      .filter(Boolean)
      .join("; ");
  return [
    bold(order.length > 0 ? "Ready, in this order:" : "No task is ready."),
    ...order.map((task, at) => [`${at + 1}. `, task.title, " ", dim(how(task))]),
    ...(waiting.length > 0 ? ["", bold("Will wait:"), ...waiting.flatMap(taskLines)] : []),
    ...logins.flatMap(({ agent, login }) => ["", `${agent} login: ${login}`]),
    ...(obstacle ? ["", ...obstacleLines(obstacle)] : []),
  ];
}

const diffColours: Record<string, typeof red> = { "+": green, "-": red, "@": cyan };

function diffLine(line: string): Text {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return bold(line);
  return diffColours[line.charAt(0)]?.(line) ?? line;
}

export const views: Views<typeof runOperations> = {
  run: {
    progress: showProgress,
    lines: (result) => ("order" in result ? previewLines(result) : summaryLines(result)),
    exitCode: (result) => Number("failed" in result && result.failed),
  },
  resume: ordered,
  reject: ordered,
  approve: ordered,
  stop: { lines: (tasks) => (tasks.length === 0 ? ["Nothing is running."] : tasks.flatMap(taskLines)) },
  wait: {
    progress: showProgress,
    lines: ({ tasks, timedOut }) => [
      ...tasks.flatMap((task) => (task.state === "done" ? [] : taskLines(task))),
      timedOut && "The time is up; the work goes on.",
      tasks.length === 0
        ? "Nothing is under way."
        : `${tasks.filter(({ state }) => state === "done").length} of ${counted(tasks.length, "task")} done.`,
    ],
    exitCode: ({ tasks, timedOut }) => Number(timedOut || tasks.some(({ state }) => state !== "done")),
  },
  why: {
    lines: (answer) =>
      "tasks" in answer
        ? [
            ...answer.tasks.flatMap(taskLines),
            answer.more > 0 && dim(`… and ${answer.more} more`),
            answer.ready > 0 && `${counted(answer.ready, "task")} ready.`,
            ...obstacleLines(answer),
          ]
        : taskLines(answer),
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
  diff: {
    bare: true,
    lines({ diff }, { screen }) {
      if (screen.terminal) return diff === "" ? ["It changed nothing."] : diff.trimEnd().split("\n").map(diffLine);
      // Byte for byte, so that `git apply` can read it.
      screen.raw(diff);
      return [];
    },
  },
  history: {
    lines: (runs) =>
      runs.length === 0 ? ["No runs recorded."] : runs.flatMap((run) => [runLine(run), [" ".repeat(9), run.reason]]),
  },
  verify: {
    progress:
      ({ screen }) =>
      ({ kind, text }) =>
        screen.line(kind === "command" ? bold(`$ ${text}`) : text),
    lines: ({ checks }) =>
      checks.map(({ command, code }) => [
        code === 0 ? green("passed ") : red("failed "),
        command,
        code !== 0 && dim(` (exit ${code})`),
      ]),
    exitCode: ({ passed }) => Number(!passed),
  },
};

import type { runOperations } from "../../../actors/operations/runs/index.ts";
import type { Preview } from "../../../actors/operations/runs/preview.ts";
import { counted } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { obstacleLines, ordered, showProgress, summaryLines, taskLines } from "./progress.ts";
import { scheduleLine } from "./schedules.ts";

const { bold, dim, red, green, yellow } = style;

function previewLines({ order, waiting, logins, obstacle, unseen }: Preview): Text[] {
  const how = ({ type, agent, profile, model, access, verify, review, git, runner }: Preview["order"][number]) =>
    [
      type === "agent"
        ? `${agent}${profile ? `:${profile}` : ""}${model === null ? "" : ` (${model})`}, ${access === "full" ? "full access" : "sandboxed"}`
        : type,
      type !== "gate" && runner !== "local" && `on ${runner}`,
      type !== "gate" && (verify.length > 0 ? `checks: ${verify.join(", ")}` : "no checks"),
      review && "then Review",
      git !== "off" && `Git: ${git}`,
    ]
      .filter(Boolean)
      .join("; ");
  return [
    bold(order.length > 0 ? "Ready, in this order:" : "No task is ready."),
    ...order.map((task, at) => [
      `${at + 1}. `,
      task.title,
      "  ",
      task.refusal ? yellow(task.refusal) : dim(`(${how(task)})`),
    ]),
    ...(waiting.length > 0 ? ["", bold("Will wait:"), ...waiting.flatMap(taskLines)] : []),
    logins.length > 0 && "",
    ...logins.map(({ agent, login, fallback }) => `${agent} login${fallback ? ", as a fallback" : ""}: ${login}`),
    unseen && yellow(unseen),
    ...(obstacle ? ["", ...obstacleLines(obstacle)] : []),
  ];
}

export const views: Views<typeof runOperations> = {
  run: {
    progress: showProgress,
    lines: (result) => ("order" in result ? previewLines(result) : summaryLines(result)),
    exitCode: (result) => Number("failed" in result && result.failed),
  },
  resume: ordered,
  attach: { progress: showProgress, lines: (task) => ("state" in task ? taskLines(task) : []) },
  console: {
    progress:
      ({ screen }) =>
      (text) =>
        screen.line(dim(text)),
    lines: ({ kept }) => (kept === null ? [] : [`Its box is kept until \`clt box remove ${kept}\`.`]),
    exitCode: ({ code }) => code,
  },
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
            ...answer.schedules.map(scheduleLine),
            ...answer.warnings.map(yellow),
            answer.ready > 0 && `${counted(answer.ready, "task")} ready.`,
            ...obstacleLines(answer),
          ]
        : taskLines(answer),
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

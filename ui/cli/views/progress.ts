/** What `run` and its kin print, while they work and when they are through. */
import type { PastRun } from "../../../actors/operations/review/history.ts";
import type { Summary, Update } from "../../../actors/operations/runs/orders.ts";
import type { Explained, Obstacle } from "../../../actors/operations/runs/standing.ts";
import type { LogLine } from "../../../actors/guardian/run-log.ts";
import { counted, duration, timeOf } from "../../wording.ts";
import { style, type Screen, type Text } from "../view.ts";

const { bold, dim, red, green, yellow, cyan, magenta } = style;

const colours: Record<string, (text: Text) => Text> = {
  done: green,
  running: cyan,
  review: magenta,
  blocked: red,
  failed: red,
  paused: red,
  stopped: yellow,
};

export const badge = (state: string): Text => (colours[state] ?? dim)(state.padEnd(8));

const again = (until: number | null): string => {
  if (until === null) return "";
  return until > Date.now()
    ? ` It can be tried again in ${duration(until - Date.now())}, at ${timeOf(until)}.`
    : " It is due to be tried again.";
};

export const nextLine = (next: string | null, indent = ""): Text => next !== null && [indent, dim("Next: "), next];

export function taskLines({ id, status, index, title, state, reason, until, next }: Explained): Text[] {
  const indent = " ".repeat(9);
  return [
    [badge(state), " ", bold(title.slice(0, 200)), " ", dim(id ?? `${status} ${index}`)],
    [indent, reason, again(until)],
    nextLine(next, indent),
  ];
}

export const obstacleLines = ({ reason, next }: Obstacle): Text[] => [reason, nextLine(next)];

export const runLine = ({
  id,
  run,
  title,
  outcome,
  startedAt,
  workedMs,
  checks,
  changedFiles,
  commit,
}: PastRun): Text => [
  [badge(outcome), " ", bold(title), " "],
  dim(
    [
      `${id} run ${run}`,
      timeOf(startedAt),
      duration(workedMs ?? Date.now() - startedAt),
      commit?.slice(0, 7),
      changedFiles !== null && `${counted(changedFiles, "file")} changed`,
      checks !== null && (checks === "none" ? "no checks" : `checks ${checks}`),
    ]
      .filter(Boolean)
      .join(" · "),
  ),
];

const logStyles: Partial<Record<LogLine["kind"], (text: Text) => Text>> = {
  step: (text) => bold(["── ", text]),
  command: cyan,
  action: cyan,
  session: dim,
  thought: dim,
  finished: dim,
  warning: yellow,
  failed: red,
};

export const logLine = ({ kind, text }: LogLine): Text => logStyles[kind]?.(text) ?? text;

/** A line for each turn in a task's course, under its title; on a terminal, also what it is doing right now. */
export function showProgress({ screen }: { screen: Screen }): (update: Update | object) => void {
  let titled: string | null = null;
  let last = "";
  return (given) => {
    const update = given as Update;
    if (update.kind === "notice") return screen.line(yellow(update.text));
    if (update.kind === "activity") return screen.status(dim(["  ", update.text.slice(0, 300)]));
    const { id, title, phase, reason, until } = update;
    screen.status(null);
    // After the daemon has been restarted, it says again how each task stands.
    if (reason === "It is starting." || last === (last = `${id} ${phase} ${reason}`)) return;
    if (titled !== (titled = id)) screen.line([bold(title.slice(0, 200)), " ", dim(id)]);
    const state =
      phase === "resting" || phase === "queued" || phase === "subtasks" || phase === "held" ? "waiting" : phase;
    screen.line(["  ", badge(state), " ", reason, again(phase === "paused" ? null : until)]);
  };
}

export const showCommands =
  ({ screen }: { screen: Screen }) =>
  (command: string): void =>
    screen.line(dim(`$ ${command}`));

export function summaryLines({ detached, underWay, tasks, ended, waiting, more, ready, obstacle }: Summary): Text[] {
  const open = [...tasks.filter(({ state }) => state !== "done" && state !== "idle"), ...waiting];
  if (detached && underWay) {
    const titles = tasks.map(({ title }) => `"${title}"`).join(", ");
    return [
      `It goes on in the background${titles && `: ${titles}`}.`,
      nextLine("clt logs -f to watch, clt wait to wait, clt stop to stop"),
    ];
  }
  const done = Math.max(ended, tasks.filter(({ state }) => state === "done").length);
  const isSaid = open.some(({ reason }) => reason === obstacle?.reason);
  const counts = [
    done > 0 && `${counted(done, "task")} done`,
    open.length > 0 && `${open.length + more} waiting`,
    ready > 0 && `${ready} ready`,
  ];
  return [
    tasks.length > 0 && !detached && "",
    ...open.flatMap(taskLines),
    more > 0 && dim(`… and ${more} more; see clt why`),
    ...(obstacle && !isSaid && (ready > 0 || tasks.length === 0 || obstacle.next === null)
      ? obstacleLines(obstacle)
      : []),
    counts.some(Boolean) ? `${counts.filter(Boolean).join(", ")}.` : "No task is ready. Add one with: clt add",
  ];
}

export const ordered = {
  lines: summaryLines,
  progress: showProgress,
  exitCode: ({ failed }: Summary) => Number(failed),
};

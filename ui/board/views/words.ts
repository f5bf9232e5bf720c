/** The names, marks and colours that several views share. */
import { goesOn, isActive, type ProjectStatus, type Readiness } from "../../../actors/operations/board/overview.ts";
import type { TaskState, TaskStatus } from "../../../actors/operations/terms.ts";
import { style, type Line } from "../../terminal/line.ts";
import { duration, shortened } from "../../wording.ts";
import type { State } from "../state.ts";

const { dim, red, green, yellow, blue, cyan, magenta } = style;

export type Paint = (text: Line) => Line;

/** Each state has a mark of its own, so none rests on colour alone. */
export const looks: Record<TaskState, { mark: string; paint: Paint }> = {
  idle: { mark: "○", paint: dim },
  ready: { mark: "○", paint: blue },
  waiting: { mark: "◌", paint: yellow },
  running: { mark: "●", paint: cyan },
  review: { mark: "◆", paint: magenta },
  blocked: { mark: "✗", paint: red },
  stopped: { mark: "‖", paint: yellow },
  done: { mark: "✓", paint: green },
};

const asking: (typeof looks)[TaskState] = { mark: "?", paint: magenta };

export const lookOfCard = ({ state, started }: Readiness) => (started?.question ? asking : looks[state]);

const otherLooks: Record<string, typeof asking> = { question: asking, halted: looks.blocked, stacked: looks.done };

/** For the wider set of words that lists use. */
export const lookOf = (state: string) => looks[state as TaskState] ?? otherLooks[state] ?? looks.waiting;

export const dot = dim(" · ");

export const quoted = ({ title }: { title: string }): string => `"${shortened(title, 48)}"`;

/** A path as a shell's prompt shows it. */
export const shortPath = (path: string, home: string): string =>
  `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;

export const countdown = (until: number | null | undefined, now: number): string | null =>
  until == null ? null : until > now ? `retry in ${duration(until - now)}` : "retry is due";

/** Work is under way, and nothing is there to take it further. */
export const isDaemonMissed = ({ daemon, status }: State): boolean => daemon === "stopped" && status.tasks.some(goesOn);

export const hasFailed = ({ phase }: TaskStatus): boolean =>
  phase === "paused" || phase === "held" || phase === "resting";

/** One word for a project, in the header and in the projects pane. */
export function agentLabel({ tasks, problem }: Pick<ProjectStatus, "tasks" | "problem">): {
  label: string;
  paint: Paint;
} {
  if (problem !== null) return { label: "ERROR", paint: red };
  if (tasks.some(({ attended }) => attended)) return { label: "INTERACTIVE", paint: magenta };
  if (tasks.some(({ phase }) => phase === "running")) return { label: "RUNNING", paint: cyan };
  if (tasks.some(hasFailed)) return { label: "ERROR", paint: red };
  if (tasks.some(isActive)) return { label: "WAITING", paint: yellow };
  const waiting = (["review", "blocked", "stopped"] as const).find((state) =>
    tasks.some(({ phase }) => phase === state),
  );
  return waiting ? { label: waiting.toUpperCase(), paint: looks[waiting].paint } : { label: "IDLE", paint: dim };
}

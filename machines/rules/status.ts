import type { Delivery, GitMode, Placement } from "./delivery.ts";
import type { Session, TaskOptions } from "./task.ts";
import type { Spent } from "./usage.ts";

/** How a started task stands, as its worker last told its project. */
export interface TaskStatus {
  id: string;
  title: string;
  /** Of the card's text when the task first started. */
  fingerprint: string;
  phase: Phase;
  /** One sentence: what it is doing, or why it waits. */
  reason: string;
  /** When the wait ends by itself, in epoch milliseconds. */
  until: number | null;
  /** Of its newest run; 0 until its card has moved to Doing. */
  generation: number;
  /** Its changes lie in the checkout, so no other task starts unless a person names it. */
  holds: boolean;
  /** Its card was away when it came to wait, so no note there is about this wait. */
  unmarked?: boolean;
  /** The `clt run` that it works for; null when the daemon picked it. */
  order: string | null;
  session: Session | null;
  placement: Placement;
  /** Its number in the pool, while it has the turn. */
  worktree: number | null;
  /** It is in Review until its pull request is merged. */
  proposed?: boolean;
  /** When its newest run began. */
  startedAt?: number;
  /** By all its runs so far. */
  spent?: Spent;
  /** The account whose pause it is waiting out. */
  awaits?: string;
  /** It waits for midnight, or for the day's budget to be raised. */
  overBudget?: true;
  /** A person has its session open, or is waiting to. */
  attended?: boolean;
  /** The workflow that it follows, unless that is the default, and the step that it is at. */
  workflow?: { name: string; step: string };
  /** What it has asked, until that is answered. It may still be running. */
  question?: { thread: string; text: string; options: string[] };
  lane?: Delivery["lane"];
}

export type Phase =
  /** Waits for its turn. */
  | "queued"
  /** Has the turn, and waits for a job slot. */
  | "waiting"
  | "running"
  /** Waits out a backoff, a usage limit or an outage. */
  | "resting"
  /** Its agent is missing or logged out, or the day's budget is spent. It keeps trying, but a person must put that right. */
  | "paused"
  /** Something in Git is in its way, such as a person's file or a remote out of reach. It keeps trying, and holds nothing up. */
  | "held"
  /** A goal whose subtasks are not all done. */
  | "subtasks"
  | "review"
  | "blocked"
  | "stopped";

export const hasTurn = ({ phase }: TaskStatus): boolean => phase === "waiting" || phase === "running";

/** It will go on without a person. */
export const isActive = (task: TaskStatus): boolean =>
  hasTurn(task) || task.phase === "queued" || task.phase === "resting";

/** It needs a daemon: it is active, or its landing is to be tried again. */
export const goesOn = (task: TaskStatus): boolean => isActive(task) || (task.phase === "held" && task.generation > 0);

/** An account that cannot work just now. No task spends an attempt on that. */
export interface Pause {
  agent: string;
  cause: "limit" | "outage" | "login" | "missing";
  detail: string;
  /** When one run may try again. */
  until: number;
  strikes: number;
  /** The worker that is trying now. The others wait to hear how it went. */
  probe: string | null;
}

export const pauseNeedsPerson = (cause: Pause["cause"]): boolean => cause === "login" || cause === "missing";

export type RunOptions = TaskOptions & { git?: GitMode; keep?: boolean };

export interface Reversal {
  commit: string;
  stop: boolean;
}

/** A person's request for work. It lasts until all that is left of it waits for a person. */
export interface Order {
  id: string;
  /** One task, with its subtasks; null for the whole board. */
  task: string | null;
  /** With no `task`, only this lane's. With one, its lane, whose work it also rebases and lands. */
  lane: string | null;
  /** Narrows to the first task that it picks. */
  once: boolean;
  /** Goes past a pause of the project. */
  force: boolean;
  options: RunOptions;
  /** Takes back the commit that `task` landed. With `stop`, its card then waits in Todo until it is resumed. */
  reverts?: Reversal;
  /** A person approves these tasks of a lane, each at this revision, to land as soon as those beneath it have. */
  lands?: Record<string, string>;
  /** What the person said on resuming the task. */
  message: string | null;
  /** Whether `task` has been started, so that it is never started a second time. */
  begun: boolean;
  /** The last tasks that it worked on, and how many in all came to an end. */
  worked: string[];
  ended: number;
}

/** What the daemon publishes for one project, so that board commands need not ask it. */
export interface ProjectStatus {
  tasks: TaskStatus[];
  /** Some `clt run`, or the daemon itself, is working through the board. */
  working: boolean;
  /** Why nothing starts, whatever the cards say. */
  problem: string | null;
  /** Such as that two runs are changing the same file. */
  warnings?: string[];
}

/** A task that the supervisor marked Done. It is remembered so that a board which Git puts back does not run it again. */
export interface Finished {
  id: string;
  fingerprint: string;
  /** The commit that it landed as. */
  commit?: string;
}

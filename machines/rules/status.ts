import type { AgentName, Session } from "./task.ts";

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
  generation: number;
  /** Its changes lie in the checkout, so no other task starts unless a person names it. */
  holds: boolean;
  /** The `clt run` that it works for; null when the daemon picked it. */
  order: string | null;
  session: Session | null;
}

export type Phase =
  /** Waits for its turn in the checkout. */
  | "queued"
  /** Has the turn, and waits for a job slot, a paused agent or a backoff. */
  | "waiting"
  | "running"
  /** A goal whose subtasks are not all done. */
  | "subtasks"
  | "review"
  | "blocked"
  | "stopped";

/** An agent that cannot work just now. No task spends an attempt on that. */
export interface Pause {
  agent: AgentName;
  cause: "limit" | "outage" | "login" | "missing";
  detail: string;
  /** When one run may try again. */
  until: number;
  strikes: number;
}

export const pauseNeedsPerson = (cause: Pause["cause"]): boolean => cause === "login" || cause === "missing";

/** What the daemon publishes for one project, so that board commands need not ask it. */
export interface ProjectStatus {
  tasks: TaskStatus[];
  /** Some `clt run`, or the daemon itself, is working through the board. */
  working: boolean;
  /** Why nothing starts, whatever the cards say. */
  problem: string | null;
}

/** A task that the supervisor marked Done. It is remembered so that a board which Git puts back does not run it again. */
export interface Finished {
  id: string;
  fingerprint: string;
}

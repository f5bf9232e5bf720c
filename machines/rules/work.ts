/** All that is known about one started task: the worker's context, and what a run's folder records. */
import type { Cut, ProcessEnd, Usage } from "./process.ts";
import type { Settings } from "./settings.ts";
import type { AgentName, Session, TaskOptions } from "./task.ts";
import type { Workflow, WorkType } from "./workflow.ts";

/** Frozen when a run starts, so that nothing edited meanwhile, by anyone, changes it. */
export interface Plan {
  type: WorkType;
  text: string;
  body: string;
  criteria: readonly string[];
  /** The title of the goal that it is a subtask of. */
  goal: string | null;
  directory: string;
  /** How many follow-up links lead from it back to a person's task. */
  depth: number;
  settings: Settings;
  workflow: Workflow;
}

/** A stretch of time for which the task had the checkout, as the Git trees before and after it. */
export interface Span {
  from: string;
  to: string;
}

export type Next =
  | { kind: "step" }
  | { kind: "rest"; phase: "resting" | "paused"; reason: string; until: number }
  | { kind: "wait"; phase: "review" | "blocked" | "stopped"; reason: string; until: number | null }
  | { kind: "finish" }
  /** The card is the person's again. The work stays where it is. */
  | { kind: "release" };

export type Halt = { kind: "stop" | "release" } | { kind: "block"; reason: string };

export interface Checks {
  result: "none" | "passed" | "failed";
  /** The one that failed, how, and on which tree. */
  failed?: { command: string; how: string; tree: string | null; already: boolean };
}

/** What the agent's next prompt must tell it, beside the task. Each entry stands until the agent finishes a turn. */
export type Briefing = Partial<Record<"earlier" | "interrupted" | "person" | "blocker" | "check" | "goOn", string>>;

/** The part that each new run starts afresh. */
export interface Run {
  plan: Plan;
  startedAt: number;
  step: string;
  /** Which of the step's commands is next. */
  item: number;
  visits: Record<string, number>;
  /** The processes that have ended, in order. */
  processes: { name: string; step: string; end: ProcessEnd; cut: Cut | null }[];
  awakeMs: number;
  goalTurns: number;
  /** Whether a lost session has been replaced, which happens once. */
  newSession: boolean;
  /** What the agent said it completed; null if its last message held no report. */
  report: string | null;
  checks: Checks | null;
  approved: boolean;
  mailRead: string[];
  /** What the agent gave as its blocker through `clt block`. */
  blocker: string | null;
}

export interface Work {
  root: string;
  /** The id of the project's actor. */
  project: string;
  id: string;
  title: string;
  fingerprint: string;
  order: string | null;
  /** A person named it, which overrides whatever kept it from being picked. */
  named: boolean;
  /** Those given to `clt run`, which beat the card's. */
  options: TaskOptions;
  /** Whose pause it must wait out. */
  agent: AgentName | null;
  /** Of the newest run that this task id ever had. */
  generation: number;
  run: Run | null;
  /** Whether going on means a new run. */
  fresh: boolean;
  next: Next;
  /** What a person asked for while it could not be done at once. */
  halt: Halt | null;
  attempts: number;
  /** The cause of the last failed run, if that run's task has changed nothing. */
  futile: string | null;
  session: Session | null;
  /** For the whole session. */
  usage: Usage | null;
  briefing: Briefing;
  /** What a person said on sending it back to work, until that is on its card. */
  said: string | null;
  /** Empty outside a Git repository. */
  spans: Span[];
  /** Whether a process has run since the last span's end was taken. */
  unmeasured: boolean;
  changed: number;
  /** Digests of what decides whether the work is good, and which of those the agent has changed. */
  guard: Record<string, string>;
  tampered: string[];
  followUps: number;
  /** Writes to the board that are still under way. */
  writes: number;
}

export const treeOf = (work: Work): string | null => work.spans.at(-1)?.to ?? null;

/** The name of the process that is running, or that would run next. */
export const processName = (run: Run): string => `${String(run.processes.length + 1).padStart(2, "0")}-${run.step}`;

/** How the checks stood when the task was marked Done, if not simply passed. */
export function caveatOf({ checks }: Run): "no checks" | "checks waived" | null {
  if (checks?.result === "passed") return null;
  return checks?.result === "failed" ? "checks waived" : "no checks";
}

export function completionNote(run: Run): string {
  const said = run.report ?? (run.plan.type === "command" ? "The command exited with 0." : "");
  const caveat = caveatOf(run);
  return [said, run.approved && "Approved.", caveat && `(${caveat})`].filter(Boolean).join(" ");
}

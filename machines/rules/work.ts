/** All that is known about one started task: the worker's context, and what a run's folder records. */
import type { AgentSetup } from "./account.ts";
import type { Delivery, Placement, Span } from "./delivery.ts";
import type { Cut, ProcessEnd } from "./process.ts";
import type { Settings } from "./settings.ts";
import type { Reversal, RunOptions } from "./status.ts";
import type { Session } from "./task.ts";
import type { Thread } from "./thread.ts";
import type { Spent, Usage } from "./usage.ts";
import type { Workflow, WorkType } from "./workflow.ts";

/** Frozen when a run starts, so that nothing edited meanwhile, by anyone, changes it. */
export interface Plan {
  type: WorkType;
  text: string;
  body: string;
  criteria: readonly string[];
  /** Of all that the card asks for, its notes aside. */
  signature: string;
  /** Where its text came from, if from outside. */
  source?: string;
  /** The title of the goal that it is a subtask of. */
  goal: string | null;
  directory: string;
  /** How many follow-up links lead from it back to a person's task. */
  depth: number;
  settings: Settings;
  /** Why the agent or the workflow that its card asks for cannot be used. */
  refusal?: string;
  /** The agents, best first, of each step that does not take the task's own. */
  casts?: Record<string, AgentSetup[]>;
  /** Files that its workflow is made of, beside clt.toml. */
  files?: string[];
  memory?: { handoff?: string; outside?: boolean };
  workflow: Workflow;
}

export type Next =
  | { kind: "step" }
  | {
      kind: "rest";
      phase: "resting" | "paused" | "held";
      reason: string;
      until: number;
      awaits?: string;
      overBudget?: true;
    }
  | { kind: "wait"; phase: "review" | "blocked" | "stopped"; reason: string; until: number | null }
  | { kind: "land" }
  | { kind: "finish" }
  /** The card is the person's again. The work stays where it is. */
  | { kind: "release" };

export type Halt = { kind: "stop" | "release" } | { kind: "block"; reason: string };

/** A person's time in the task's session. */
export interface Visit {
  /** The id of their `clt attach`. */
  call: string;
  /** `wanted` until the headless process is gone; `left` until the files have been measured. */
  stage: "wanted" | "open" | "left";
  /** The task stays stopped afterwards. */
  stay: boolean;
  /** The person left the session and wants it to go on. */
  handedBack?: boolean;
  /** How it stood, if that was in Review or past a workflow's agent step. */
  review?: Position & { next: Next; files: string | null };
}

export interface Checks {
  result: "none" | "passed" | "failed";
  /** The one that failed, how, and on which tree. */
  failed?: { command: string; how: string; tree: string | null; already: boolean };
}

/** What the agent's next prompt must tell it, beside the task. Each entry stands until the agent finishes a turn. */
export type Briefing = Partial<Record<"earlier" | "interrupted" | "person" | "blocker" | "check" | "goOn", string>>;

/** Where a run stands in its workflow. A person's visit that changes nothing puts all of it back. */
export interface Position {
  step: string;
  /** When it came to its step, and what that has used so far. */
  entered?: { at: number; awakeMs: number; tokens: number };

  // How far it is past that step. Entering a step clears all three.
  /** At a gate: whether a person has yet to decide, or what they decided. */
  gate?: "waiting" | "approved" | "rejected";
  /** The exit by which it has left a named workflow. Its last step is finished, and does not run again. */
  left?: { by: "@land" | "@review"; cause: string };
  /** Its steps and any review are through, and only landing is left. */
  landing: boolean;

  // Who has seen the work as it is now. These last from step to step, until one changes it.
  /** A step may have changed files since the checks last ran. */
  unchecked?: boolean;
  /** A person has passed one of its gates, and no step has changed anything since. */
  gatePassed?: boolean;
  /** A person has let it go on, knowing what its agent has tampered with. Only an agent's step undoes that. */
  seen?: boolean;
}

/** The part that each new run starts afresh. */
export interface Run extends Position {
  plan: Plan;
  startedAt: number;
  /** Which of the step's commands is next. */
  item: number;
  visits: Record<string, number>;
  /** The processes that have ended, in order. */
  processes: { name: string; step: string; end: ProcessEnd; cut: Cut | null; at?: number }[];
  /** Each step that it has left, with its result, in order. */
  trail?: { step: string; result: string; at: number }[];
  /** The run that it goes on from, if it did not begin at the workflow's start. */
  from?: { run: number; step: string };
  /** Whether an agent has worked in it, in a workflow in which none need. */
  byAgent?: boolean;
  /** Processes left out of `processes`: a poll keeps only its last. */
  omitted?: number;
  /** The evaluator, at such a step. */
  judge?: AgentSetup;
  /** The end of what the last step printed or said. */
  output?: string;
  kv?: Record<string, string>;
  /** Its process is being ended, because its question has had no reply. */
  parking?: boolean;
  awakeMs: number;
  goalTurns: number;
  /** Whether a lost session has been replaced, which happens once. */
  newSession: boolean;
  /** What the agent said it completed; null if its last message held no report. */
  report: string | null;
  checks: Checks | null;
  /** The worktree's set-up commands that have yet to run before the step, and whether all so far have passed. */
  setup: { left: string[]; ok: boolean } | null;
  used?: Usage[];
  /** One of its agents was answered and kept no count, so `used` is not all. */
  uncounted?: boolean;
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
  options: RunOptions;
  placement: Placement;
  /** What it has been given for its turn: its number in the pool, and the first of its ports. */
  worktree: number | null;
  portBase: number | null;
  /** The runner on which it holds a place, until it next waits. */
  box?: string;
  reverts: Reversal | null;
  /** Its run is over, and a person has since reverted work that was in no commit. */
  takenBack?: true;
  /** The account that works on it, or is about to. Null if no agent does. */
  agent: string | null;
  /** The chosen agent and then its fallbacks, as the settings last stood. */
  lineup?: AgentSetup[];
  /** The one of them that works on it, and has its session. */
  using?: AgentSetup;
  /** Of the newest run that this task id ever had. */
  generation: number;
  run: Run | null;
  /** Whether going on means a new run. */
  fresh: boolean;
  /** The step at which that new run begins, if not the first. */
  from?: string;
  threads?: Thread[];
  next: Next;
  /** What a person asked for while it could not be done at once. */
  halt: Halt | null;
  visit?: Visit;
  attempts: number;
  /** The cause of the last failed run, if that run's task has changed nothing. */
  futile: string | null;
  session: Session | null;
  /** By the processes that have ended, in all its runs. */
  spent?: Spent;
  recap?: string;
  briefing: Briefing;
  /** What a person said on sending it back to work, until that is on its card. */
  said: string | null;
  /** The stretches of time for which it had the checkout. Empty in a worktree, and outside a Git repository. */
  spans: Span[];
  delivery: Delivery | null;
  /** Its next run sets its work and its session aside, and begins again from the tip. */
  startOver: boolean;
  /** Changes that no commit can hold, such as those inside a submodule, and where they are kept. */
  stranded: string | null;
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

/** Whether it follows a workflow with a name, and so with steps of its own, rather than the default one. */
export const followsNamed = (run: Run | null): boolean => run?.plan.workflow.name !== undefined;

/** Whether its process is, or would be, a set-up command rather than the step's own. */
export const isSettingUp = (run: Run | null): boolean => !!run?.setup?.left.length;

export type Delivering = Work & { run: Run; delivery: Delivery };

export function delivering(work: Work): Delivering {
  if (!work.run || !work.delivery) throw new Error(`Task ${work.id} has nothing to land`);
  return work as Delivering;
}

/** The tree that its checks run on. */
export const treeOf = ({ delivery, spans }: Work): string | null => delivery?.patch.to ?? spans.at(-1)?.to ?? null;

/** What it has changed. */
export const changesOf = ({ delivery, spans }: Work): Span[] => (delivery ? [delivery.patch] : spans);

/** The name of the process that is running, or that would run next. */
export const processName = (run: Run): string =>
  `${String(run.processes.length + (run.omitted ?? 0) + 1).padStart(2, "0")}-${isSettingUp(run) ? "setup" : run.step}`;

/** How the checks stood when the task was marked Done, if not simply passed. */
export function caveatOf({ checks }: Run): "no checks" | "checks waived" | null {
  if (checks?.result === "passed") return null;
  return checks?.result === "failed" ? "checks waived" : "no checks";
}

/** How a task that has finished ended, in a sentence or two. */
export function outcomeNote({ run, delivery, reverts, placement }: Work): string {
  const { commit, remark } = delivery?.landed ?? {};
  const verb = { off: "", commit: "Committed", push: "Pushed", pr: "Merged" }[placement.git];
  const said = reverts
    ? `Took back ${reverts.commit.slice(0, 7)}; its card is in Todo again.`
    : run && completionNote(run);
  return [said, commit && `${verb} as ${commit.slice(0, 7)}.`, remark].filter(Boolean).join(" ");
}

export function completionNote(run: Run): string {
  const { type, workflow } = run.plan;
  const usual = type === "command" ? "The command exited with 0." : "";
  const said = run.report ?? (workflow.name === undefined ? usual : `It went through the workflow ${workflow.name}.`);
  const caveat = caveatOf(run);
  return [said, run.approved && "Approved.", caveat && `(${caveat})`].filter(Boolean).join(" ");
}

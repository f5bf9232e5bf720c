import type { GitMode } from "./delivery.ts";
import type { Effort, Isolation } from "./task.ts";

/** The settings in force for one run. Durations are in seconds, and 0 turns a timeout off. */
export interface Settings {
  /** `auto` is the first that is installed. */
  agent: string;
  profile: string | null;
  /** Further profiles that a card may name. */
  profiles: string[];
  /** Agents and profiles that take over, in this order, from one that is at its limit or logged out. */
  fallback: string[];
  /** A name that the agent knows, or `provider:name`. */
  model: string | null;
  effort: Effort;
  fast: boolean | null;
  /** Each amount is in dollars, as `$20`, or in tokens, as `5M`. */
  budget: string[];
  dailyBudget: string[];
  /** Where steps run, and further runners that a card or a workflow may name. */
  runner: string;
  runners: string[];
  /** A box stays on its runner however its run ends. */
  keepBoxes: boolean;
  access: "sandbox" | "full";
  /** Absolute paths that a sandboxed agent may write to, beside the usual ones. */
  writable: string[];
  review: boolean;
  workflow: string;
  /** The agent or profile that evaluates; null for the task's own. */
  evaluator: string | null;
  /** How long a run waits for the reply to `clt ask` before it gives up its job slot. */
  parkAfter: number;
  /** How much of the project's memory a run's prompt may carry; 0 for none. */
  memoryTokens: number;
  /** When tasks may start; null for always. */
  hours: string | null;
  /** Tasks that may fail in a row before the project halts; 0 for any number. */
  failures: number;
  verify: string[];
  /** Commands that make a fresh copy of the project ready for its checks. */
  setup: string[];
  /** Runs that one task may spend before it is blocked. */
  attempts: number;
  /** Times that a failed check goes back to the agent within one run. */
  repairs: number;
  /** Times that one run of a `/goal` task is resumed because it has not reported. */
  goalTurns: number;
  /** Follow-ups that one task may add to Todo. */
  followUps: number;
  stallTimeout: number;
  runTimeout: number;
  /** The first wait after a failed run or an outage. It doubles each time. */
  backoff: number;
  /** The first wait before a task that reported a blocker is checked again. It doubles each time. */
  recheck: number;
  git: GitMode;
  isolation: Isolation;
  /** Tasks at once, each in a worktree of its own. */
  parallel: number;
  /** A template, in which `{subject}`, `{title}` and `{id}` are filled in. */
  commitMessage: string;
  /** Paths of the checkout that Git does not track, and that a worktree gets as a copy or as a link. */
  copy: string[];
  link: string[];
  /** The folder that holds the pools, in place of the state folder. */
  worktrees: string | null;
  /** For a commit with its hooks and signing, a fetch or a push. */
  gitTimeout: number;
  /** A shell command that is told when something needs a person, and when nothing is left to run. */
  notify: string | null;
}

/** The settings that belong to the daemon rather than to a project. */
export interface DaemonSettings {
  /** Runs at once, over all projects. */
  jobs: number;
  /** Seconds between sweeps for board changes that no file event announced. */
  sweep: number;
  /** Days for which a finished task's run folders are kept. */
  retention: number;
}

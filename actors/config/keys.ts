/** Every setting: its name for people, its kind of value, its default and where it may be set. */
import type { DaemonSettings, Settings } from "../../machines/rules/settings.ts";
import type { KindName } from "./values.ts";

export type AllSettings = Settings & DaemonSettings;

export interface Key<Value = unknown> {
  /** In files and on the command line. */
  name: string;
  kind: KindName;
  initial: Value;
  /**
   * `shared`: anywhere, clt.toml included. `personal`: never in clt.toml, so that a repository cannot widen what an
   * agent may touch or spend. `daemon`: only for the user, as it spans all projects.
   */
  scope: "shared" | "personal" | "daemon";
  /** The original clt's environment variable for it. */
  variable?: string;
}

const failureBackoff = "CLT_AGENT_FAILURE_BACKOFF_SECONDS";

export const keys: { [Field in keyof AllSettings]: Key<AllSettings[Field]> } = {
  agent: { name: "agent", kind: "agent", initial: "auto", scope: "personal" },
  profile: { name: "profile", kind: "profile", initial: null, scope: "personal" },
  profiles: { name: "profiles", kind: "names", initial: [], scope: "personal" },
  fallback: { name: "fallback", kind: "names", initial: [], scope: "personal" },
  model: { name: "model", kind: "model", initial: null, scope: "personal" },
  effort: { name: "effort", kind: "effort", initial: "default", scope: "personal" },
  fast: { name: "fast", kind: "wish", initial: null, scope: "personal" },
  budget: { name: "budget", kind: "amounts", initial: ["$100", "250M"], scope: "personal" },
  dailyBudget: { name: "daily-budget", kind: "amounts", initial: [], scope: "personal" },
  runner: { name: "runner", kind: "runner", initial: "local", scope: "personal" },
  runners: { name: "runners", kind: "runners", initial: [], scope: "personal" },
  keepBoxes: { name: "keep-boxes", kind: "switch", initial: false, scope: "personal" },
  access: { name: "access", kind: "access", initial: "sandbox", scope: "personal" },
  writable: { name: "writable", kind: "paths", initial: [], scope: "personal" },
  review: { name: "review", kind: "switch", initial: false, scope: "shared" },
  workflow: { name: "workflow", kind: "name", initial: "default", scope: "shared" },
  evaluator: { name: "evaluator", kind: "profile", initial: null, scope: "personal" },
  parkAfter: { name: "park-after", kind: "duration", initial: 90, scope: "shared" },
  memoryTokens: { name: "memory-tokens", kind: "count", initial: 1_000, scope: "personal" },
  hours: { name: "hours", kind: "hours", initial: null, scope: "personal" },
  failures: { name: "failures", kind: "count", initial: 5, scope: "personal" },
  verify: { name: "verify", kind: "commands", initial: [], scope: "shared" },
  setup: { name: "setup", kind: "commands", initial: [], scope: "shared" },
  attempts: { name: "attempts", kind: "positive", initial: 3, scope: "personal" },
  repairs: { name: "repairs", kind: "count", initial: 2, scope: "shared" },
  goalTurns: { name: "goal-turns", kind: "count", initial: 10, scope: "personal" },
  followUps: { name: "follow-ups", kind: "count", initial: 5, scope: "personal" },
  stallTimeout: { name: "stall-timeout", kind: "duration", initial: 1800, scope: "shared" },
  runTimeout: {
    name: "run-timeout",
    kind: "duration",
    initial: 0,
    scope: "shared",
    variable: "CLT_AGENT_RUN_TIMEOUT_SECONDS",
  },
  backoff: { name: "backoff", kind: "duration", initial: 10, scope: "personal", variable: failureBackoff },
  recheck: { name: "recheck", kind: "duration", initial: 300, scope: "personal", variable: failureBackoff },
  git: { name: "git", kind: "git", initial: "off", scope: "personal" },
  isolation: { name: "isolation", kind: "isolation", initial: "worktree", scope: "personal" },
  parallel: { name: "parallel", kind: "positive", initial: 1, scope: "personal" },
  commitMessage: { name: "commit-message", kind: "template", initial: "{subject}", scope: "shared" },
  copy: { name: "copy", kind: "projectPaths", initial: [], scope: "shared" },
  link: { name: "link", kind: "projectPaths", initial: [], scope: "shared" },
  worktrees: { name: "worktrees", kind: "folder", initial: null, scope: "personal" },
  gitTimeout: { name: "git-timeout", kind: "interval", initial: 600, scope: "shared" },
  notify: { name: "notify", kind: "command", initial: null, scope: "personal" },
  jobs: { name: "jobs", kind: "positive", initial: 12, scope: "daemon", variable: "CLT_AGENT_MAX_GLOBAL_JOBS" },
  sweep: { name: "sweep", kind: "interval", initial: 60, scope: "daemon", variable: "CLT_AGENT_POLL_INTERVAL_SECONDS" },
  retention: { name: "retention", kind: "days", initial: 30, scope: "daemon" },
};

export const fields = Object.keys(keys) as (keyof AllSettings)[];

export const settingNames = fields.map((field) => keys[field].name);

export const fieldNamed = (name: string): keyof AllSettings | undefined =>
  fields.find((field) => keys[field].name === name);

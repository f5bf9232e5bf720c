import type { ProcessSpec } from "../machines/rules/process.ts";
import type { TaskStatus } from "../machines/rules/status.ts";
import type { Performer } from "../runtime/actor.ts";
import { Failure } from "../runtime/errors.ts";
import type { Runners } from "./guardian/runners/runner.ts";
import type { Env } from "./redact.ts";

/** What effects need from the daemon that they run in. None of it is ever stored. */
export interface Surroundings {
  runners: Runners;
  /** The daemon's descriptors that no child may inherit. */
  hidden: readonly number[];
  /** Whether the daemon works through every enabled project. */
  serving: boolean;
  /** Null when the daemon has restarted or let go of it, and nobody has lent it one since. */
  envOf(root: string, order: string | null): Env | null;
  tasksOf(root: string): TaskStatus[];
  log(line: string): void;
  /** The latest thing that a process did, for whoever is watching. */
  showActivity(spec: ProcessSpec, text: string): void;
}

/** Work that needs an environment waits, as it would for a full disk, until it has one. */
export function requireEnv(
  around: Pick<Surroundings, "envOf">,
  { root, order }: { root: string; order: string | null },
): Env {
  const env = around.envOf(root, order);
  if (env) return env;
  const cause = "The daemon no longer has the environment that this began with, and none is ever stored.";
  throw new Failure("environment", cause, "Run `clt run` or `clt wait` in the project to lend it yours.");
}

export type Performers<Effects, Result> = { [Name in keyof Effects]: Performer<Effects[Name], Result> };

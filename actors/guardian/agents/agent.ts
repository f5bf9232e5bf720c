/** What differs from one agent CLI to the next. */
import type * as z from "zod/mini";
import type { AgentJob, Verdict } from "../../../machines/rules/process.ts";
import type { Usage } from "../../../machines/rules/usage.ts";
import type { Provider } from "../../config/catalog.ts";
import type { Env } from "../../redact.ts";
import type { Site } from "../runners/runner.ts";
import type { AgentEvent, Fault, Tally } from "./events.ts";
import type { McpServer } from "./mcp.ts";

export interface Agent {
  /** As its makers write it. */
  title: string;
  /** How to get it, for a person who lacks it. */
  install: string;
  program(env: Env): string;
  /** Its config folder: the variable that moves it, and its usual place in the home folder. */
  home: { variable: string; usual: string } | null;
  login: Login;
  /** Whether it can be pointed at one of clt's providers. */
  takesProviders: boolean;
  /** The one of them that its own configuration points it at. */
  usualProvider?(home: string): string | null;
  /** Null if it can be confined here. */
  sandboxProblem(this: void, env: Env): Promise<{ cause: string; fix: string } | null>;
  /** A setting of its own that would let it out of the sandbox, and that `command` cannot overrule. */
  widening?(bounds: Bounds, writable: readonly string[]): Widening | null;
  /** Throws a Refusal if it cannot be started as the job asks. */
  command(job: AgentJob, setting: Setting): Command;
  /** Nothing for a line that says nothing of interest, or that is not the agent's JSON at all. */
  read(line: string): AgentEvent[];
  /** Why it did not finish, where its events alone do not say. */
  diagnose(tally: Tally, stderr: string, home: string | null): Fault | null | Promise<Fault | null>;
  /** The files in which it records each request as it goes, and from which it resumes. Any may be missing. */
  transcripts(this: void, home: string, session: string, since: number): string[];
  /** Matches the path of any such file in its folder, and of nothing that it would run or take for a setting. */
  sessionFile: RegExp | null;
  readRequest(line: string): Request | null;
  /** Removes what a process that began at `since` has left behind, and that is no part of its work. */
  tidy?(left: { cwd: string; since: number; home: string | null; session: string | null }): void;
}

export interface Widening {
  cause: string;
  fix: string;
  /** Otherwise it holds for every project. */
  ofProject?: boolean;
}

export interface Login {
  /** The variables from which it takes an API key. A key that is meant for it is put in the first. */
  keys: readonly string[];
  /** Variables that hold a login, and would beat a profile's. */
  overrides: readonly string[];
  /** Variables that say where its requests go, and what goes with them. They belong to its usual login. */
  routing: RegExp | null;
  /** The variables that its own configuration names for its endpoint. Null if it has no endpoint of its own. */
  endpointKeys(this: void, home: string, env: Env): { all: string[]; needed?: string } | null;
  /** The arguments that log in and out. */
  in: readonly string[];
  out: readonly string[] | null;
  /** The file in its config folder that holds a login which it refreshes. */
  file: string | null;
  /** A few words on the login that it has in this environment, or null if it has none. Throws if it cannot tell. */
  status(program: string, env: Env, home: string): Promise<string | null>;
}

/** Where a job is to run. */
export interface Setting {
  site: Omit<Site, "bin">;
  /** With the login already chosen. */
  env: Env;
  home: string;
  provider: Provider | null;
  /** For an agent that is told the id of a new session. */
  newSession: string;
  /** A sandbox must then keep it from changing its working directory too. */
  readOnly: boolean;
  /** clt's own server, in a run. */
  mcp?: McpServer;
}

/** All of it that decides what a sandbox lets through. */
export type Bounds = Pick<Setting, "site" | "env" | "home">;

export interface Command {
  argv: string[];
  /** Is added to the caller's. */
  env: Env;
  stdin: string;
  /** For an agent whose output names its session late, or never. */
  session?: string;
}

/** One answer of the model. */
export interface Request extends Omit<Usage, "reported"> {
  /** A transcript may repeat a request. */
  id: string;
  at: number;
}

/** Nothing was started, and no model was asked. */
export class Refusal extends Error {
  constructor(readonly verdict: Exclude<Verdict, { kind: "finished" }>) {
    super(verdict.detail);
  }
}

/** For what a person must put right before any task can use this agent. */
export const lacking = (detail: string, cause: "missing" | "login" = "missing"): Refusal =>
  new Refusal({ kind: "unavailable", cause, detail, resetsAt: null });

/** Anything else may be taken for a session's name or for a flag, or silently start a new session. */
export const isUuid = (id: string | null): id is string => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id ?? "");

export function parseLine<T>(schema: z.ZodMiniType<T>, line: string): T | null {
  try {
    return schema.safeParse(JSON.parse(line)).data ?? null;
  } catch {
    return null;
  }
}

/** What differs from one agent CLI to the next. */
import type { Job, Usage, Verdict } from "../../../machines/rules/process.ts";
import type { Env } from "../../redact.ts";
import type { Site } from "../runners/runner.ts";

export type AgentJob = Extract<Job, { kind: "agent" }>;

export type AgentEvent =
  | { kind: "session"; id: string }
  | { kind: "message" | "thought" | "warning" | "action"; text: string }
  | { kind: "command"; command: string }
  | { kind: "output"; text: string; code: number | null }
  | { kind: "finished"; usage: Usage | null }
  | { kind: "failed"; text: string };

/** What a stream came to. */
export interface Account {
  session: string | null;
  answered: boolean;
  message: string;
  result: Extract<AgentEvent, { kind: "finished" | "failed" }> | null;
}

export interface Agent {
  /** How to get it, for a person who lacks it. */
  install: string;
  /** A command whose last line says how it is logged in. */
  loginCommand(env: Env): string[];
  /** The prompt goes to stdin. `env` is added to the caller's. */
  command(job: AgentJob, site: Site, env: Env): { argv: string[]; env: Env; home: string };
  /** Null for a line that says nothing of interest, or that is not the agent's JSON at all. */
  read(line: string): AgentEvent | null;
  /** Why it did not finish, if its events or its last words on stderr say. */
  diagnose(
    account: Account,
    stderr: string,
    home: string | null,
  ): Promise<Exclude<Verdict, { kind: "finished" }> | null>;
}

export const emptyAccount: Account = { session: null, answered: false, message: "", result: null };

export function tally(account: Account, event: AgentEvent | null): Account {
  if (!event || event.kind === "warning") return account;
  if (event.kind === "session") return { ...account, session: event.id };
  if (event.kind === "failed") return { ...account, result: event };
  if (event.kind === "finished") return { ...account, answered: true, result: event };
  // A message counts as final only while nothing else has been done since.
  const message = event.kind === "message" ? event.text : event.kind === "command" ? "" : account.message;
  return { ...account, answered: true, message };
}

/** For a person to read. Null for what is not worth a line. */
export function describeEvent(event: AgentEvent): string | null {
  switch (event.kind) {
    case "session":
      return `session ${event.id}`;
    case "command":
      return `$ ${event.command}`;
    case "output":
      return [event.text.trimEnd(), event.code ? `(exit ${event.code})` : ""].filter(Boolean).join("\n") || null;
    case "finished":
      return event.usage && `${event.usage.input} tokens in, ${event.usage.output} out, over the whole session`;
    case "failed":
      return `failed: ${event.text}`;
    default:
      return event.text;
  }
}

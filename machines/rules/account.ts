/** Who does a task's work, and on whose bill. */
import type { Effort, TaskOptions } from "./task.ts";

/** An agent CLI, with all that has been chosen for it. */
export interface AgentSetup {
  agent: string;
  /** Null for the login that the agent has by itself. */
  profile: string | null;
  /** Null for the endpoint that the agent is configured with. */
  provider: string | null;
  model: string | null;
  effort: Effort;
  /** Null leaves it to the agent. */
  fast: boolean | null;
}

/** What a usage limit, a logout or an outage strikes. */
export type Account = Pick<AgentSetup, "agent" | "profile" | "provider">;

/** Such as `codex`, `claude:work` or `codex@ollama`. */
export const accountOf = ({ agent, profile, provider }: Account): string =>
  `${agent}${profile ? `:${profile}` : ""}${provider ? `@${provider}` : ""}`;

/** A session lies in the config folder of the agent and profile that began it, and remembers its provider. */
export const sharesSessions = (one: AgentSetup, other: AgentSetup): boolean =>
  one.agent === other.agent &&
  (one.profile ?? null) === (other.profile ?? null) &&
  (one.provider ?? "openai") === (other.provider ?? "openai");

export type Choices = Pick<TaskOptions, "agent" | "profile" | "model" | "effort">;

/** Those that were given. */
export const choicesIn = ({ agent, profile, model, effort }: Choices): Choices =>
  Object.fromEntries(Object.entries({ agent, profile, model, effort }).filter(([, value]) => value !== undefined));

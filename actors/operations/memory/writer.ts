/** Tells a person from an agent that they are running, whose shell has no mark of a run. */
import type { Origin } from "../../../machines/rules/memory.ts";
import type { AgentName } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import type { Env } from "../../redact.ts";
import { agentSessionIn } from "../agent-session.ts";

export const sessionOrigin = (agent?: AgentName): Origin => ({ by: "session", agent });

/** Null for a person. An agent may not pass its mark to an MCP server, so that sets `CLT_MCP` on its calls. */
export function sessionAround(env: Env): Origin | null {
  const agent = agentSessionIn(env)?.agent;
  return agent || env.CLT_MCP ? sessionOrigin(agent) : null;
}

export function requirePerson(command: string, env: Env): void {
  if (sessionAround(env))
    throw new Failure("denied", `Only a person may run \`clt memory ${command}\`.`, "Run it in your own terminal.");
}

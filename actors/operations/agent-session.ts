import { agentNames, type AgentName } from "../../machines/rules/task.ts";
import type { Env } from "../redact.ts";

/** What each agent tells the commands that it runs. */
const variables: Record<AgentName, string> = {
  codex: "CODEX_THREAD_ID",
  claude: "CLAUDE_CODE_SESSION_ID",
  copilot: "COPILOT_AGENT_SESSION_ID",
};

/** The session from whose shell a command was called. */
export const agentSessionIn = (env: Env): { agent: AgentName; id: string } | undefined =>
  agentNames.map((agent) => ({ agent, id: env[variables[agent]] ?? "" })).find(({ id }) => id !== "");

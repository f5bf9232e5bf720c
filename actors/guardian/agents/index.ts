import type { AgentName } from "../../../machines/rules/task.ts";
import type { Agent } from "./agent.ts";
import { codex } from "./codex.ts";

export const agents: Record<AgentName, Agent> = { codex };

/** Where each agent looks for skills and MCP servers. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { agentNames, type AgentName } from "../../machines/rules/task.ts";
import { isInstalled } from "../../runtime/programs.ts";
import { homeOf } from "../config/profiles.ts";
import { agentNamed } from "../guardian/agents/index.ts";
import type { Env } from "../redact.ts";

export type { AgentName };

export interface Places {
  skills: string;
  /** Its other folders of skills, where a copy of the original clt's may lie. */
  alsoReads: string[];
  /** The same, in a project. */
  inProject: string[];
  servers: string;
}

const configFolder = (agent: AgentName, env: Env): string => homeOf(agentNamed(agent), null, env);

export function placesOf(agent: AgentName, env: Env): Places {
  const [home, own] = [env.HOME ?? homedir(), configFolder(agent, env)];
  const shared = { skills: join(home, ".agents/skills"), alsoReads: [join(own, "skills")] };
  switch (agent) {
    case "codex":
      return { ...shared, inProject: [".agents", ".codex"], servers: join(own, "config.toml") };
    case "copilot":
      return { ...shared, inProject: [".agents", ".claude", ".github"], servers: join(own, "mcp-config.json") };
    case "claude": {
      const servers = join(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
      return { skills: join(own, "skills"), alsoReads: [], inProject: [".claude"], servers };
    }
  }
}

export const agentsPresent = (env: Env): AgentName[] =>
  agentNames.filter(
    (agent) => isInstalled(agentNamed(agent).program(env), env) || existsSync(configFolder(agent, env)),
  );

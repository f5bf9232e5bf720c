/** How a run's agent is to start clt's MCP server. */
import { join } from "node:path";
import type { Env } from "../../redact.ts";

export interface McpServer {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** The name under which agents know it. A run's takes the place of one that the person has registered. */
export const serverName = "clt";

/** Longer than the server takes over any call, whatever the person has set for their other servers. */
export const toolTimeoutSeconds = 60;

/**
 * A Node process for the length of each run would be fifty times its keeper. So a shell waits in its place, and starts
 * the server when a message comes; the server exits when it is idle. `read` takes no byte beyond its line.
 */
const relay = `exec 4<&0; while IFS= read -r clt_line; do printf '%s\\n' "$clt_line" | "$@" 3<&0 <&4 4<&- || exit; done`;

/** Codex passes on only what is named. No secret is among these, as they go on a command line. */
export const serverVariables = [
  ...["CLT_RUN", "CLT_INBOX", "CLT_PROJECT", "CLT_WORKTREE"],
  ...["CLT_AGENT_STATE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"],
];

/** `bin` is the run's folder with a `clt` in it, and `env` the run's environment. */
export const serverOfRun = (bin: string, env: Env, readOnly: boolean): McpServer => ({
  command: "/bin/sh",
  args: ["-c", relay, "clt-mcp", join(bin, "clt"), "mcp", "--woken", ...(readOnly ? ["--read-only"] : [])],
  env: Object.fromEntries(serverVariables.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
});

/** As Claude Code and Copilot take it. `own` are the keys that one of them needs. */
export const mcpConfig = (server: McpServer, own: object = {}): string =>
  JSON.stringify({ mcpServers: { [serverName]: { ...server, timeout: toolTimeoutSeconds * 1_000, ...own } } });

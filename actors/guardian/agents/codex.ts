import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import type { Env } from "../../redact.ts";
import type { Agent, AgentEvent } from "./agent.ts";
import { livesInTemp, writableFolders } from "./access.ts";
import { diagnoseCodex } from "./codex-failure.ts";

/** Codex takes anything else for a thread's name, or a flag, and may silently start a new thread. */
const isThreadId = (id: string): boolean => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);

const programIn = (env: Env): string => env.CLT_AGENT_CODEX_PATH || "codex";

const item = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["agent_message", "reasoning"]), text: z.string() }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("command_execution"),
    command: z.string(),
    aggregated_output: z.catch(z.string(), ""),
    exit_code: z.catch(z.nullable(z.number()), null),
  }),
  z.object({ type: z.literal("file_change"), changes: z.array(z.object({ path: z.string(), kind: z.string() })) }),
  z.object({ type: z.literal("mcp_tool_call"), server: z.string(), tool: z.string() }),
  z.object({ type: z.literal("web_search"), query: z.string() }),
]);

const usage = z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() });

const line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string().check(z.refine(isThreadId)) }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("turn.completed"), usage: z.catch(z.nullable(usage), null) }),
  z.object({
    type: z.literal("turn.failed"),
    error: z.catch(z.object({ message: z.string() }), { message: "no cause given" }),
  }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

function readItem(it: z.infer<typeof item>, completed: boolean): AgentEvent | null {
  if (it.type === "command_execution") {
    if (completed) return { kind: "output", text: it.aggregated_output, code: it.exit_code };
    return { kind: "command", command: it.command.replace(/^\S*sh -l?c (?:'([^']*)'$)?/, "$1") };
  }
  if (!completed) return null;
  switch (it.type) {
    case "agent_message":
      return { kind: "message", text: it.text };
    case "reasoning":
      return { kind: "thought", text: it.text };
    case "error":
      return { kind: "warning", text: it.message };
    case "file_change":
      return { kind: "action", text: it.changes.map(({ kind, path }) => `${kind} ${path}`).join("\n") };
    case "mcp_tool_call":
      return { kind: "action", text: `call ${it.server}.${it.tool}` };
    case "web_search":
      return { kind: "action", text: `search ${it.query}` };
  }
}

export const codex: Agent = {
  install: "Install it with `npm install -g @openai/codex`, or set CLT_AGENT_CODEX_PATH.",

  loginCommand: (env) => [programIn(env), "login", "status"],

  command({ model, effort, access, writable, session }, site, env) {
    const confined = access === "sandbox";
    const ownTemp = confined && livesInTemp(site, env);
    const config = [
      "approval_policy=never",
      // A login shell would reset PATH.
      "allow_login_shell=false",
      // Otherwise it waits for the network for ever, holding a job slot.
      "features.unbounded_connection_retries=false",
      confined && "sandbox_workspace_write.network_access=true",
      ownTemp && "sandbox_workspace_write.exclude_slash_tmp=true",
      effort !== "default" && `model_reasoning_effort=${effort}`,
    ].filter((setting) => setting !== false);
    // A resumed session keeps none of these, and refuses some of them after `resume`.
    const argv = [
      programIn(env),
      ...["exec", "--json", "--skip-git-repo-check", "--cd", site.cwd],
      ...["--sandbox", confined ? "workspace-write" : "danger-full-access"],
      ...config.flatMap((setting) => ["-c", setting]),
      ...(confined ? writableFolders(site, env, writable).map((folder) => `--add-dir=${folder}`) : []),
      ...(model === null ? [] : [`--model=${model}`]),
      ...(session !== null && isThreadId(session) ? ["resume", session] : []),
      "-",
    ];
    const home = resolve(env.CODEX_HOME || join(env.HOME ?? homedir(), ".codex"));
    return { argv, env: ownTemp ? { TMPDIR: site.temp } : {}, home };
  },

  read(text) {
    let event: z.infer<typeof line>;
    try {
      event = line.parse(JSON.parse(text));
    } catch {
      return null;
    }
    switch (event.type) {
      case "thread.started":
        return { kind: "session", id: event.thread_id };
      case "item.started":
      case "item.completed":
        return readItem(event.item, event.type === "item.completed");
      case "turn.completed": {
        const used = event.usage;
        return {
          kind: "finished",
          usage: used && { input: used.input_tokens, cached: used.cached_input_tokens, output: used.output_tokens },
        };
      }
      case "turn.failed":
        return { kind: "failed", text: event.error.message };
      // Retries are reported this way too, and the turn may still complete.
      case "error":
        return { kind: "warning", text: event.message };
    }
  },

  diagnose: diagnoseCodex,
};

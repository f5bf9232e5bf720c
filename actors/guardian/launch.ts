/** Turns a job into the program, input and environment that a runner starts. */
import type { ProcessSpec } from "../../machines/rules/process.ts";
import { tracesOf, type Env } from "../redact.ts";
import { agents } from "./agents/index.ts";
import type { Launch, Site } from "./runners/runner.ts";

/** The supervisor's own tuning, an enclosing run, and the repository of a Git hook that called us. */
const withheld =
  /^(CLT_(AGENT_(?!STATE_DIR$).*|RUN|INBOX|PROJECT|WORKTREE|PORT_BASE)|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)|OLDPWD|_)$/;

export const environmentFor = (callers: Env): Env =>
  Object.fromEntries(Object.entries(callers).filter(([name]) => !withheld.test(name)));

/** One stream keeps its lines in the order in which a terminal would show them. */
export const shellArgv = (command: string): string[] => ["/bin/sh", "-c", `exec 2>&1; ${command}`];

export function launchFor(
  { root, task, generation, job, tree, portBase }: ProcessSpec,
  site: Site,
  callers: Env,
): Launch {
  const env = environmentFor(callers);
  if (portBase !== null) env.CLT_PORT_BASE = String(portBase);
  if (typeof tree === "object" && job.kind !== "check") env.CLT_WORKTREE = tree.folder;
  if (job.kind !== "check")
    Object.assign(env, { CLT_PROJECT: root, CLT_RUN: `${task}/${generation}`, CLT_INBOX: site.inbox });
  if (job.kind !== "agent") {
    return {
      argv: shellArgv(job.command),
      stdin: "",
      env,
      label: { title: job.command, agent: null, home: null, traces: tracesOf(env) },
    };
  }
  const { argv, env: own, home } = agents[job.agent].command(job, site, callers);
  const PATH = [site.bin, env.PATH].filter(Boolean).join(":");
  return {
    argv,
    stdin: job.prompt,
    env: { ...env, ...own, PATH },
    label: { title: job.agent, agent: job.agent, home, traces: tracesOf(env) },
  };
}

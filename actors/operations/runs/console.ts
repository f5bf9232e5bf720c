/** `clt console`: an agent in the person's own terminal, set up as it would be for a run, but part of none. */
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import { accountOf } from "../../../machines/rules/account.ts";
import type { AgentJob } from "../../../machines/rules/process.ts";
import { isBuiltIn, type Card, type Session, type TaskOptions } from "../../../machines/rules/task.ts";
import { Failure, messageOf } from "../../../runtime/errors.ts";
import { makePrivateFolder, removePath } from "../../../runtime/files.ts";
import { lineupFor } from "../../accounts/lineup.ts";
import { readBoard } from "../../board/board.ts";
import { loadSettings } from "../../config/settings.ts";
import { Refusal } from "../../guardian/agents/agent.ts";
import { agentNamed } from "../../guardian/agents/index.ts";
import { agentCommand, environmentFor } from "../../guardian/launch.ts";
import { projectPath } from "../../state/paths.ts";
import { latestRun } from "../../state/runs.ts";
import { lineupOf, planFor } from "../../worker/plan.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";

export function requireTerminal(command: string, instead = "clt logs -f"): void {
  if (!isatty(0) || !isatty(1))
    throw new Failure(
      "no-terminal",
      `\`clt ${command}\` needs a terminal.`,
      `Run it in one; \`${instead}\` needs none.`,
    );
}

export function setupFor(
  card: Card | undefined,
  options: TaskOptions,
  session: Session | null,
  { root, env }: Call<unknown>,
) {
  const { settings } = loadSettings(root, env);
  const earlier = session && card?.id ? latestRun(root, card.id)?.work : undefined;
  if (earlier?.using && earlier.session?.id === session?.id) return { ...settings, ...earlier.using };
  const { refusal } = card ? planFor(card, { root, options }, env) : {};
  if (refusal) throw new Failure("denied", refusal);
  const wishes = session ? { ...options, agent: session.agent } : options;
  return { ...settings, ...(card ? lineupOf(card, wishes, settings, env) : lineupFor(settings, wishes, env))[0] };
}

function jobFor(setup: ReturnType<typeof setupFor>, session: Session | null): AgentJob {
  if (!isBuiltIn(setup.agent))
    throw new Failure(
      "not-possible",
      `clt does not know how to open a session of ${setup.agent}.`,
      "Choose another with --agent.",
    );
  return { ...setup, kind: "agent", prompt: "", title: "", session: session?.id ?? null, interactive: true };
}

function newFolder(root: string): string {
  makePrivateFolder(projectPath(root, "consoles"));
  return mkdtempSync(join(projectPath(root, "consoles"), "tmp-"));
}

function refused(error: unknown): never {
  throw error instanceof Refusal ? new Failure("not-possible", error.message) : error;
}

export async function openConsole(
  card: Card | undefined,
  options: TaskOptions,
  session: Session | null,
  call: Call<unknown>,
) {
  const { root, env } = call;
  const setup = setupFor(card, options, session, call);
  const job = jobFor(setup, session);
  const runner = options.runner ?? card?.options.runner ?? setup.runner;
  const instead = session ? "" : ` \`clt console --runner ${runner}\` opens one there.`;
  if (runner !== "local") call.warn?.(`This session opens on this machine, not on the runner ${runner}.${instead}`);
  const temp = newFolder(root);
  const [cwd, startedAt] = [join(root, card?.options.directory ?? "."), Date.now()];
  try {
    const {
      argv: [program = "", ...args],
      env: own,
    } = await agentCommand(job, { cwd, temp, inbox: temp }, env, randomUUID()).catch(refused);
    const { status, error } = spawnSync(program, args, {
      cwd,
      env: { ...environmentFor(own), PWD: cwd },
      stdio: "inherit",
    });
    if (error)
      throw new Failure("launch", `${program} did not start: ${messageOf(error)}.`, "`clt doctor` may say why.");
    agentNamed(setup.agent).tidy?.({ cwd, since: startedAt, home: null, session: null });
    return { account: accountOf(setup), code: status ?? 1 };
  } finally {
    removePath(temp);
  }
}

export async function freshConsole({ task, keep, ...options }: InputOf<"console">, call: Call<string>) {
  if (call.daemon) throw new Failure("no-terminal", "`clt console` runs in a terminal, not in the daemon.");
  requireTerminal("console");
  const { root } = call;
  const { runner = "local" } = options;
  const card = task && readBoard(root).find(task);
  if (runner === "local") return { ...(await openConsole(card, options, null, call)), kept: null };

  const settings = setupFor(card, options, null, call);
  const { consoleInBox } = await import("../../guardian/runners/remote/console.ts");
  const wish = {
    job: jobFor(settings, null),
    runner,
    directory: card?.options.directory ?? ".",
    setup: settings.setup,
    keep: keep ?? settings.keepBoxes,
    folder: newFolder(root),
  };
  return { account: accountOf(settings), ...(await consoleInBox(wish, call).catch(refused)) };
}

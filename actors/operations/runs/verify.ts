import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Failure } from "../../../runtime/errors.ts";
import { readBoard } from "../../board/board.ts";
import { environmentFor, shellArgv } from "../../guardian/launch.ts";
import { redactor } from "../../redact.ts";
import { planFor } from "../../worker/plan.ts";
import type { Call } from "../operation.ts";
import { settingsFor } from "../settings.ts";
import type { InputOf } from "./index.ts";

export type VerifyUpdate = { kind: "command" | "output"; text: string };

export async function verify({ task }: InputOf<"anyTask">, call: Call<VerifyUpdate>) {
  const { root, env, signal } = call;
  const settings = settingsFor(call);
  const plan = task ? planFor(readBoard(root).find(task), { root, options: {} }, env) : { settings, directory: "." };
  if (plan.settings.verify.length === 0) {
    throw new Failure("no-checks", "There are no checks to run.", 'Put them in clt.toml, as in: verify = ["npm test"]');
  }
  const redact = redactor(env);
  const checks: { command: string; code: number }[] = [];
  for (const command of plan.settings.verify) {
    call.progress({ kind: "command", text: command });
    const [program = "", ...args] = shellArgv(command);
    const child = spawn(program, args, {
      cwd: join((call.run && env.CLT_WORKTREE) || root, plan.directory),
      env: environmentFor(env),
      stdio: ["ignore", "pipe", "pipe"],
      signal,
    });
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => call.progress({ kind: "output", text: redact(line) }));
    }
    const [code, killedBy] = (await once(child, "close")) as [number | null, NodeJS.Signals];
    checks.push({ command, code: code ?? 128 + constants.signals[killedBy] });
  }
  return { passed: checks.every(({ code }) => code === 0), checks };
}

/** `clt run --dry-run`. */
import { execFile } from "node:child_process";
import type { RunOptions } from "../../../machines/rules/status.ts";
import { mayStart } from "../../../machines/rules/survey.ts";
import type { AgentName } from "../../../machines/rules/task.ts";
import type { Plan } from "../../../machines/rules/work.ts";
import { loadSettings } from "../../config/settings.ts";
import { agents } from "../../guardian/agents/index.ts";
import { redactor, type Env } from "../../redact.ts";
import { planFor } from "../../worker/plan.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { explained, refusal, Standing, type Explained, type Obstacle } from "./standing.ts";
import { unseenNotice } from "./unseen.ts";

const loginCheckMs = 10_000;

export interface Preview {
  order: (Explained &
    Pick<Plan, "type"> &
    Pick<Plan["settings"], "agent" | "model" | "access" | "verify" | "review" | "git">)[];
  waiting: Explained[];
  logins: { agent: AgentName; login: string }[];
  obstacle: Obstacle | null;
  /** Which uncommitted files a worktree will lack. */
  unseen: string | null;
}

function loginOf(name: AgentName, env: Env): Promise<string> {
  const agent = agents[name];
  const [program = "", ...args] = agent.loginCommand(env);
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: loginCheckMs }, (error, stdout, stderr) => {
      const said = `${stdout}${stderr}`.trim().split("\n").at(-1);
      resolve(
        error?.code === "ENOENT"
          ? `${program} was not found. ${agent.install}`
          : redactor(env)(said || "It gave no answer."),
      );
    });
  });
}

export async function preview(
  { task, once, lane }: InputOf<"run">,
  options: RunOptions,
  call: Pick<Call, "root" | "env" | "daemon">,
): Promise<Preview> {
  const { root, env } = call;
  const standing = new Standing(call);
  const target = task && standing.find(task);
  if (target && !(target.card && mayStart(target.card, target.readiness, true))) throw refusal(target, "cannot be run");
  const ready = target?.card
    ? [target.card]
    : standing.survey.candidates({ task: null, lane: lane ?? null, begun: false });
  const order = ready.slice(0, once ? 1 : undefined).map((card) => {
    const { type, settings } = planFor(card, { root, options }, env);
    const { agent, model, access, verify, review, git } = settings;
    return { ...explained(standing.of(card)), type, agent, model, access, verify, review, git };
  });
  const chosen = new Set(ready);
  const open = standing.board
    .all()
    .filter((card) => !target && !chosen.has(card) && (card.status === "todo" || card.status === "doing"));
  const waiting = open
    .map((card) => explained(standing.of(card)))
    .filter(({ state }) => state !== "ready" && state !== "done");
  const used = new Set(order.flatMap(({ type, agent }) => (type === "agent" || type === "goal" ? agent : [])));
  const logins = await Promise.all([...used].map(async (agent) => ({ agent, login: await loginOf(agent, env) })));
  const unseen = await unseenNotice(root, loadSettings(root, env).settings, options);
  return { order, waiting, logins, unseen, obstacle: standing.obstacle() };
}

/** `clt run --dry-run`. */
import { accountOf, type AgentSetup } from "../../../machines/rules/account.ts";
import type { RunOptions } from "../../../machines/rules/status.ts";
import { mayStart } from "../../../machines/rules/survey.ts";
import type { Card } from "../../../machines/rules/task.ts";
import type { Plan } from "../../../machines/rules/work.ts";
import { describeLogin } from "../../accounts/login.ts";
import { withLaneOptions } from "../../lanes/settings.ts";
import { lineupOf, planFor } from "../../worker/plan.ts";
import type { Call } from "../operation.ts";
import { settingsFor } from "../settings.ts";
import type { InputOf } from "./index.ts";
import { explained, refusal, Standing, type Explained, type Obstacle } from "./standing.ts";
import { unseenNotice } from "./unseen.ts";

export interface Preview {
  order: (Explained &
    Pick<Plan, "type"> &
    Pick<Plan["settings"], "agent" | "profile" | "model" | "access" | "verify" | "review" | "git" | "runner"> & {
      refusal: string | null;
    })[];
  waiting: Explained[];
  logins: { agent: string; login: string; fallback: boolean }[];
  obstacle: Obstacle | null;
  /** Which uncommitted files a worktree will lack. */
  unseen: string | null;
}

export async function preview(
  { task, once, lane }: InputOf<"run">,
  options: RunOptions,
  call: Pick<Call, "root" | "env" | "daemon" | "warn">,
): Promise<Preview> {
  const { root, env } = call;
  const base = settingsFor(call);
  const standing = new Standing(call);
  const target = task && standing.find(task);
  if (target && !(target.card && mayStart(target.card, target.readiness, true))) throw refusal(target, "cannot be run");
  const ready = target?.card
    ? [target.card]
    : standing.survey.candidates({ task: null, lane: lane ?? null, begun: false });
  const accounts = new Map<string, AgentSetup & { fallback: boolean; ofRunner: boolean }>();
  const order = ready.slice(0, once ? 1 : undefined).map((card) => {
    const { type, settings, refusal = null } = planFor(card, { root, options }, env);
    const lineup = type === "agent" && !refusal ? lineupOf(withLaneOptions(root, card), options, base, env) : [];
    for (const [at, setup] of lineup.entries()) {
      const ofRunner = settings.runner !== "local" && setup.profile === null;
      const name = ofRunner ? `${accountOf(setup)} on ${settings.runner}` : accountOf(setup);
      if (at === 0 || !accounts.has(name)) accounts.set(name, { ...setup, fallback: at > 0, ofRunner });
    }
    const { agent, profile, model, access, verify, review, git, runner } = settings;
    const plan = { type, agent, profile, model, access, verify, review, git, runner, refusal };
    return { ...explained(standing.of(card)), ...plan };
  });
  const chosen = new Set<Card | null>(ready);
  const waiting = (target ? [] : standing.open())
    .filter(({ card, readiness: { state } }) => !chosen.has(card) && state !== "ready" && state !== "done")
    .map(explained);
  const logins = await Promise.all(
    [...accounts].map(async ([agent, setup]) => ({
      agent,
      login: setup.ofRunner ? "whatever login it has there" : (await describeLogin(setup, env)).login,
      fallback: setup.fallback,
    })),
  );
  const unseen = await unseenNotice(root, base, options);
  return { order, waiting, logins, unseen, obstacle: standing.obstacle() };
}

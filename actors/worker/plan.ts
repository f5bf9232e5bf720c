import type { Card } from "../../machines/rules/task.ts";
import type { Plan, Work } from "../../machines/rules/work.ts";
import { defaultWorkflow } from "../../machines/rules/workflow.ts";
import { loadSettings } from "../config/settings.ts";
import type { Env } from "../redact.ts";

const typeOf = (card: Card): Plan["type"] => (card.subtasks ? "goal" : (card.options.type ?? "agent"));

/** Task beats project beats user, and what `clt run` was given beats them all. */
export function planFor(card: Card, { root, options }: Pick<Work, "root" | "options">, env: Env): Plan {
  const type = typeOf(card);
  const { settings: base } = loadSettings(root, env);
  const { agent = base.agent, model = base.model, effort = base.effort, ...chosen } = { ...card.options, ...options };
  const verify = (chosen.verify ?? base.verify).filter(Boolean);
  const settings = {
    ...base,
    agent,
    model,
    effort,
    verify,
    review: chosen.review ?? (type === "agent" && base.review),
  };
  return {
    type,
    text: card.text,
    body: card.body,
    criteria: card.criteria,
    goal: card.parent?.title ?? null,
    directory: chosen.directory ?? ".",
    depth: card.options.depth ?? 0,
    settings,
    workflow: defaultWorkflow(type, settings),
  };
}

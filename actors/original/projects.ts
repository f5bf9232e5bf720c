/** Carries the original's projects over, with their settings and the default model. */
import { isAbsolute } from "node:path";
import { gitModes } from "../../machines/rules/delivery.ts";
import { explain, Failure, isTrouble } from "../../runtime/errors.ts";
import { hasBoard } from "../board/root.ts";
import { isEndpoint } from "../config/catalog.ts";
import { keys } from "../config/keys.ts";
import { readProject, updateProject } from "../config/registry.ts";
import { decidingLayer, layersOf } from "../config/settings.ts";
import { readValue } from "../config/values.ts";
import { setForUser } from "../operations/setup/set.ts";
import { realPathOf } from "./processes.ts";
import type { ProviderIds } from "./providers.ts";
import type { Tables } from "./registry.ts";
import type { Transfer } from "./transfer.ts";

type Field = "git" | "agent" | "model" | "effort" | "fast";
type Values = Partial<Record<Field, unknown>>;

/** Picks the settings that the person has left open, for one project or, with no root, for all. */
class Choices {
  readonly values: Values = {};
  readonly #subject: string;
  readonly #layers;

  constructor(
    root: string | null,
    private readonly transfer: Transfer,
  ) {
    this.#subject = root ?? "defaults";
    this.#layers = layersOf(root, {}).filter(({ source }) => source !== "default");
  }

  #chosen(field: Field, offered: unknown): unknown {
    // A default that an import brought is no reason to drop a project's own value. Nor is one that would publish more.
    const rank = (mode: unknown) => gitModes.findIndex((each) => each === mode);
    const yields = ({ git }: Values) =>
      this.#isImportedDefault(field) || (field === "git" && rank(git) > rank(offered));
    const own = this.#layers.filter(({ source, values }) => source !== "user" || !yields(values));
    return own.findLast(({ values }) => values[field] !== undefined)?.values[field];
  }

  #isImportedDefault(field: Field): boolean {
    const isSo = ({ subject, what, outcome }: Transfer["items"][number]) =>
      subject === "defaults" && what.startsWith(`${field} `) && (outcome === "carried" || outcome === "same");
    return this.#subject !== "defaults" && this.transfer.items.some(isSo);
  }

  /** Returns whether the setting now has that value. */
  offer(field: Field, given: string): boolean {
    const [subject, what] = [this.#subject, `${field} ${given}`];
    try {
      const value = readValue(keys[field], given, "Here");
      const chosen = this.#chosen(field, value);
      const here =
        chosen === undefined ? "open" : chosen === value ? "same" : { chosen: `You chose ${JSON.stringify(chosen)}.` };
      if (this.transfer.offer({ subject, key: field, what, here })) this.values[field] = value;
      return here === "same" || field in this.values;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.transfer.skip(subject, what, explain(error));
      return false;
    }
  }

  /** Off, which also stands in for a mode that is unknown here, needs saying only where the person's default is another. */
  offerGit(mode: string): void {
    if (mode !== "off") this.offer("git", mode);
    const isOff = mode === "off" || !gitModes.some((each) => each === mode);
    if (isOff && this.#layers.some(({ values: { git = "off" } }) => git !== "off")) this.offer("git", "off");
  }

  /** Whether the project will run on that model, or on one that the person has chosen for this very project. */
  settlesOn(target: string | null, isDefault: boolean): boolean {
    const layer = decidingLayer(this.#layers, "model");
    if (layer?.source === "project" || (isDefault && this.#isImportedDefault("model") && this.transfer.dryRun))
      return true;
    return target !== null && (this.values.model ?? layer?.values.model) === target;
  }

  /** The original runs only Codex, so its models and their options mean nothing to another agent. */
  offerForCodex(settings: { model?: string | null; effort?: string | null; fast?: string | null }): void {
    const given = Object.entries(settings).filter((entry): entry is [Field, string] => Boolean(entry[1]));
    if (given.length === 0) return;
    if (this.offer("agent", "codex")) for (const [field, value] of given) this.offer(field, value);
    else for (const entry of given) this.transfer.skip(this.#subject, entry.join(" "), "It is meant for Codex.");
  }

  /** The model's name here, unless its provider did not come along. */
  target(provider: string | null | undefined, model: string | null | undefined, ids: ProviderIds): string | null {
    const id = ids.get(provider || "openai");
    if (model && !id) this.transfer.skip(this.#subject, `model ${provider}:${model}`, "Its provider was not.");
    return model && id ? `${id}:${model}` : null;
  }
}

export function carryDefaults({ agent_settings: [row] }: Tables, ids: ProviderIds, transfer: Transfer): void {
  const choices = new Choices(null, transfer);
  choices.offerForCodex({ model: choices.target(row?.default_provider, row?.default_model, ids) });
  transfer.apply(() => {
    for (const [field, value] of Object.entries(choices.values)) setForUser(keys[field as Field], value);
  });
}

type Row = Tables["projects"][number];

/** The provider that the project's code went to, if here it would go somewhere else. */
function lostProvider(row: Row, [usual]: Tables["agent_settings"], ids: ProviderIds, choices: Choices): string | null {
  const isDefault = !row.codex_provider && !row.codex_model;
  const provider = (isDefault ? usual?.default_provider : row.codex_provider) || null;
  const model = isDefault ? usual?.default_model : row.codex_model;
  if (provider === null || !isEndpoint(provider.toLowerCase())) return null;
  const id = ids.get(provider);
  return choices.settlesOn(id && model ? `${id}:${model}` : null, isDefault) ? null : provider;
}

function carryProject(root: string, row: Row, tables: Tables, ids: ProviderIds, transfer: Transfer): void {
  const [ours, choices] = [readProject(root), new Choices(root, transfer)];
  choices.offerGit(row.git_mode?.replace("commit-and-push", "push") || "off");
  choices.offerForCodex({
    model: choices.target(row.codex_provider, row.codex_model, ids),
    effort: row.codex_reasoning_effort,
    fast: row.codex_fast_enabled ? "on" : null,
  });
  const lost = row.enabled === 0 || ours?.registered ? null : lostProvider(row, tables.agent_settings, ids, choices);
  const paused = row.enabled === 0 || lost !== null;
  const registers = transfer.offer({
    subject: root,
    key: "registration",
    what: paused ? "registered, paused" : "registered",
    here: !ours?.registered
      ? "open"
      : ours.paused === paused
        ? "same"
        : { chosen: `Here it is ${ours.paused ? "paused" : "enabled"}.` },
  });
  if (registers && lost !== null)
    transfer.skip(
      root,
      "enabled",
      `It ran on ${lost}, and here it would not. Choose its model with \`clt models default MODEL --here\`, then run \`clt agent resume\`.`,
    );
  const changes = registers || Object.keys(choices.values).length > 0;
  // In one write, so that a running daemon never starts a task before its settings are there.
  transfer.apply(
    () =>
      changes &&
      updateProject(root, (project) => ({
        ...project,
        ...(registers && { registered: true, paused }),
        settings: Object.assign(project.settings, choices.values),
      })),
  );
}

const unfinished = ["working", "tracking", "commit_pending", "push_pending"];

export function carryProjects(tables: Tables, ids: ProviderIds, transfer: Transfer): void {
  const { projects, git_finalizations } = tables;
  for (const row of projects) {
    const root = realPathOf(row.path);
    if (!isAbsolute(row.path) || !hasBoard(root)) {
      transfer.skip(row.path, "project", "No board is there. If its drive is not mounted, import again once it is.");
      continue;
    }
    try {
      carryProject(root, row, tables, ids, transfer);
    } catch (error) {
      if (!isTrouble(error)) throw error;
      transfer.skip(root, "project", explain(error));
    }
    if (git_finalizations.some(({ project_id, state }) => project_id === row.id && unfinished.includes(state ?? "")))
      transfer.skip(root, "a commit or push that the original has not finished", "Let it finish, or see `git status`.");
  }
}

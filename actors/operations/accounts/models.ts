/** `clt models`: the list, and what is chosen for each model. */
import type { Effort } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import { codexDefault, setCodexDefault, setCodexEffort } from "../../accounts/codex-default.ts";
import { isModelName } from "../../accounts/discover.ts";
import {
  isPreset,
  newModel,
  presets,
  readProviders,
  splitTarget,
  type Model,
  type Provider,
} from "../../config/catalog.ts";
import { updateProviders } from "../../config/catalog-edit.ts";
import { keys } from "../../config/keys.ts";
import { touchRegistry } from "../../config/registry.ts";
import { layersOf, userConfigPath } from "../../config/settings.ts";
import { price as priceShape } from "../../config/tables.ts";
import { editToml, withSetting } from "../../config/toml-edit.ts";
import { Prices, type KnownPrice } from "../../cost/prices.ts";
import type { Call } from "../operation.ts";
import { settingsFor } from "../settings.ts";
import { setForProject, setForUser } from "../setup/set.ts";
import type { InputOf } from "./index.ts";
import { providerIn } from "./providers.ts";

export interface ModelRow extends Omit<Model, "price"> {
  /** What `--model` and the `model` setting take. */
  target: string;
  price: KnownPrice | null;
}

export interface ProviderRow extends Omit<Provider, "models"> {
  /** Whether its key's variable is set for this command. Null if it needs none. */
  keySet: boolean | null;
  /** Favourites first, then those that are enabled. */
  models: ModelRow[];
  /** Disabled models that were left out. */
  hidden: number;
}

export interface Catalog {
  providers: ProviderRow[];
  /** Those that have not been added. */
  presets: { id: string; name: string }[];
  /** With no `user` default, Codex follows its own. */
  defaults: Record<"user" | "project" | "codex", string | null>;
  /** In this project. */
  effort: Effort;
  fast: boolean | null;
}

export function list({ provider: only, all = false }: InputOf<"models">, call: Call): Catalog {
  const { root, env } = call;
  const { effort, fast } = settingsFor(call);
  const known = readProviders();
  const layers = layersOf(root, env);
  const chosenBy = (from: string) => layers.find(({ source }) => source === from)?.values.model ?? null;
  const defaults = { user: chosenBy("user"), project: chosenBy("project"), codex: codexDefault(env) };
  const prices = new Prices();
  const rank = ({ favourite, enabled }: ModelRow) => (favourite ? 0 : enabled ? 1 : 2);
  const providers = (only === undefined ? known : [providerIn(known, only)]).map((provider) => {
    const rows = provider.models.map((model) => ({
      ...model,
      target: `${provider.id}:${model.id}`,
      price: prices.of(`${provider.id}:${model.id}`),
    }));
    const shown = rows.filter(
      (row) => all || only !== undefined || rank(row) < 2 || Object.values(defaults).includes(row.target),
    );
    const keySet = provider.key === null ? null : !!env[provider.key];
    return { ...provider, keySet, models: shown.sort((a, b) => rank(a) - rank(b)), hidden: rows.length - shown.length };
  });
  const absent = Object.entries(presets).flatMap(([id, { name }]) =>
    known.some((one) => one.id === id) ? [] : { id, name },
  );
  return { providers, presets: absent, defaults, effort, fast };
}

/** A model's name is enough if only one provider has it. With `orAdd`, one that was never listed is entered. */
function modelIn(providers: Provider[], target: string, orAdd = false): { provider: Provider; model: Model } {
  const { provider: id, model: name } = splitTarget(target);
  const among = id === null ? providers : [providerIn(providers, id)];
  const [found, ...others] = among.flatMap((provider) =>
    provider.models.flatMap((model) => (model.id === name ? { provider, model } : [])),
  );
  if (found && others.length === 0) return found;
  if (found)
    throw new Failure("ambiguous", `Several providers have ${name}.`, `Give one, as in ${found.provider.id}:${name}.`);
  const [provider] = among;
  if (!orAdd || id === null || !provider || !isModelName(name))
    throw new Failure(
      "not-found",
      `No provider lists the model '${target}'.`,
      "See `clt models --all`, or enter it with `clt models enable PROVIDER:MODEL`.",
    );
  const model = newModel(name);
  provider.models.push(model);
  return { provider, model };
}

const enabling =
  (enabled: boolean) =>
  ({ targets }: InputOf<"enable">) =>
    updateProviders((providers) =>
      targets.map((target) => {
        if (isPreset(target) || providers.some(({ id }) => id === target))
          return { target: Object.assign(providerIn(providers, target), { enabled }).id, enabled };
        const { provider, model } = modelIn(providers, target, enabled);
        model.enabled = enabled;
        return { target: `${provider.id}:${model.id}`, enabled };
      }),
    );

export const enable = enabling(true);
export const disable = enabling(false);

export function set({ target, favourite, effort }: InputOf<"set">, { env }: Call) {
  if (favourite === undefined && effort === undefined)
    throw new Failure("usage", "Nothing to set.", "Give --favourite, --no-favourite or --effort.");
  const changed = updateProviders((providers) => {
    const { provider, model } = modelIn(providers, target);
    Object.assign(model, { favourite: favourite ?? model.favourite, effort: effort ?? model.effort });
    return { target: `${provider.id}:${model.id}`, favourite: model.favourite, effort: model.effort };
  });
  return {
    ...changed,
    codexConfig: effort !== undefined && codexDefault(env) === changed.target ? setCodexEffort(effort, env) : null,
  };
}

export function setDefault({ target, here = false, codex = false }: InputOf<"default">, { root, env }: Call) {
  if (here && codex)
    throw new Failure("usage", "Codex has one default for all projects.", "Give --here or --codex, not both.");
  const { provider, model } = updateProviders((providers) => {
    const found = modelIn(providers, target, true);
    found.provider.enabled = found.model.enabled = true;
    return found;
  });
  const full = `${provider.id}:${model.id}`;
  if (codex)
    return { target: full, scope: "codex" as const, path: setCodexDefault(provider, model.id, model.effort, env) };
  if (here) setForProject(root, "model", full);
  else setForUser(keys.model, full);
  return { target: full, scope: here ? ("project" as const) : ("user" as const), path: here ? root : userConfigPath() };
}

export function price({ model, input, cached, output, unset = false }: InputOf<"price">) {
  const dollars = (text?: string) =>
    text === undefined ? undefined : /^\$?\d*\.?\d+$/.test(text) ? Number(text.replace("$", "")) : NaN;
  const given = [input, cached, output].some((text) => text !== undefined);
  const parsed = priceShape.safeParse({ input: dollars(input), cached: dollars(cached), output: dollars(output) });
  if ((given && (unset || !parsed.success)) || !isModelName(model))
    throw new Failure(
      "usage",
      "A price needs a model, --input and --output, in dollars for a million tokens.",
      "For example: clt models price my-model --input 2 --cached 0.2 --output 10",
    );
  const path = userConfigPath();
  if ((given || unset) && editToml(path, (text) => withSetting(path, text, model, parsed.data, ["prices"])))
    touchRegistry();
  return { model, price: new Prices().of(model) };
}

/** Which agent, profile and model a task gets, and which take over from them. */
import { accountOf, type AgentSetup, type Choices } from "../../machines/rules/account.ts";
import type { Settings } from "../../machines/rules/settings.ts";
import { agentNames, isBuiltIn } from "../../machines/rules/task.ts";
import { isInstalled } from "../../runtime/programs.ts";
import { findProvider, isEndpoint, readProviders, splitTarget } from "../config/catalog.ts";
import { listProfiles, readProfile } from "../config/profiles.ts";
import { loadTables } from "../config/settings.ts";
import { agentNamed, builtIn, isAgent } from "../guardian/agents/index.ts";
import { nearest } from "../operations/suggest.ts";
import type { Env } from "../redact.ts";

const providerOf = (model: string | null): string | null => splitTarget(model ?? "").provider;

/** `begunBy` has the task's session. With none installed it is Codex, whose launch then says how to get one. */
function installedAgent(model: string | null, env: Env, begunBy?: string): string {
  const able = agentNames.filter((name) => builtIn[name].takesProviders || providerOf(model) === null);
  const installed = able.filter((name) => isInstalled(builtIn[name].program(env), env));
  return installed.find((name) => name === begunBy) ?? installed[0] ?? "codex";
}

function withModel(setup: Omit<AgentSetup, "provider">): AgentSetup {
  if (setup.model === null) return { ...setup, provider: null };
  const { provider, model } = splitTarget(setup.model);
  const usual = findProvider(provider)?.models.find(({ id }) => id === model)?.effort ?? "default";
  return { ...setup, provider, model, effort: setup.effort === "default" ? usual : setup.effort };
}

/**
 * A profile says which agent it is. A profile and a model that were chosen for one agent do not pass to another,
 * except that a provider's model passes to any that can use it.
 */
export function lineupFor(
  settings: Settings,
  choices: Choices,
  env: Env,
  begunBy?: string,
): [AgentSetup, ...AgentSetup[]] {
  const agentOf = (profile?: string | null) => (profile ? readProfile(profile)?.agent : undefined);
  const usual =
    settings.agent !== "auto"
      ? settings.agent
      : (agentOf(settings.profile) ??
        installedAgent(choices.model ?? settings.model, env, settings.model ? undefined : begunBy));
  const agent = agentOf(choices.profile) ?? (choices.agent === "auto" ? undefined : choices.agent) ?? usual;
  const usualProfile = (agentOf(settings.profile) ?? usual) === agent ? settings.profile : null;
  const inherits =
    agent === usual || (isEndpoint(providerOf(settings.model)) && isBuiltIn(agent) && builtIn[agent].takesProviders);
  const first = {
    agent,
    profile: choices.profile ?? usualProfile,
    model: choices.model === "default" ? null : (choices.model ?? (inherits ? settings.model : null)),
    effort: choices.effort ?? settings.effort,
    fast: settings.fast,
  };
  const chosen = withModel(first);
  const fallbacks = settings.fallback.map((name) => {
    const other = isAgent(name) ? { agent: name, profile: null } : { agent: agentOf(name) ?? agent, profile: name };
    const model = other.agent === agent ? first.model : other.agent === usual ? settings.model : null;
    // Whatever stops a provider would stop it for this one too.
    const isStruck = isEndpoint(chosen.provider) && providerOf(model) === chosen.provider;
    return withModel({ ...first, ...other, model: isStruck ? null : model });
  });
  return [chosen, ...fallbacks.filter((one) => accountOf(one) !== accountOf(chosen))];
}

function unknown(what: string, name: string, known: readonly string[], otherwise: string): string {
  const guess = nearest(name, known);
  return `There is no ${what} '${name}'.${guess ? ` Did you mean ${guess}?` : ""} ${otherwise}`;
}

export function agentProblem(name: string): string | null {
  if (name === "auto" || isAgent(name)) return null;
  const known = [...agentNames, ...Object.keys(loadTables().agents)];
  return unknown("agent", name, known, `Valid values: ${known.join(", ")}.`);
}

export function profileProblem(name: string): string | null {
  if (readProfile(name)) return null;
  const known = listProfiles().map((profile) => profile.name);
  return unknown("profile", name, known, `\`clt auth login ${name}\` makes it.`);
}

/** For a name in `profiles`. */
export function allowanceProblem(name: string): string | null {
  if (isAgent(name) || findProvider(name) || readProfile(name)) return null;
  return `'${name}' is no profile, agent or provider. \`clt auth list\` and \`clt models\` show them.`;
}

export function providerProblem({ agent, provider }: Pick<AgentSetup, "agent" | "provider">): string | null {
  const { title, takesProviders } = agentNamed(agent);
  if (provider === null || takesProviders) return null;
  return `${title} cannot use a model of ${findProvider(provider)?.name ?? provider}. Give the task to Codex or Copilot, or choose another model.`;
}

/** Why nobody could have these, whoever asks. */
export function choiceProblem(choices: Choices, settings: Settings, env: Env): string | null {
  const { agent, profile, model } = choices;
  const missing = (agent && agentProblem(agent)) || (profile && profileProblem(profile));
  if (missing) return missing;
  const owner = profile && readProfile(profile)?.agent;
  if (owner && agent && agent !== "auto" && owner !== agent)
    return `The profile ${profile} is for ${owner}, not for ${agent}. Leave out the agent.`;
  // A pair that the settings alone make is not the task's fault: it waits, as it would for a login.
  return model ? providerProblem(lineupFor(settings, choices, env)[0]) : null;
}

/** A bare name that clt does not list is the agent's own business. One that it lists goes to OpenAI, if that has it. */
function disabledProblem(target: string): string | null {
  const { provider, model } = splitTarget(target);
  const listed = readProviders()
    .filter(({ id }) => provider === null || id === provider)
    .flatMap(({ id, enabled, models }) =>
      models
        .filter((one) => one.id === model)
        .map((one) => ({ id, off: [...(enabled ? [] : [id]), ...(one.enabled ? [] : [`${id}:${model}`])] })),
    );
  const meant = listed.find(({ id }) => !isEndpoint(id)) ?? listed.find(({ off }) => off.length === 0) ?? listed[0];
  const off = meant?.off ?? (provider === null ? [] : [target]);
  return off.length === 0
    ? null
    : `Cards may name only models that are enabled. Run \`clt models enable ${off.join(" ")}\`.`;
}

/** Anyone who can change the repository can write a card, so a card reaches only accounts that the person opened to it. */
export function cardProblem(choices: Choices, settings: Settings, env: Env = process.env): string | null {
  const { agent, profile, model } = choices;
  if (!agent && !profile && !model) return null;
  const impossible = choiceProblem(choices, settings, env);
  if (impossible) return impossible;
  const opened = [...settings.profiles, ...settings.fallback];
  const closed = (what: string, name: string) =>
    `Cards of this project may not ${what}. To let them, run \`clt agent set profiles ${[...settings.profiles, name].join(" ")}\`.`;
  if (profile && profile !== settings.profile && !opened.includes(profile))
    return closed(`use the profile ${profile}`, profile);
  const [usual, [setup]] = [providerOf(settings.model), lineupFor(settings, choices, env)];
  const goal = setup.provider ?? setup.profile ?? setup.agent;
  if (isEndpoint(usual) && setup.provider !== usual && !opened.includes(goal))
    return closed(`leave ${usual} for ${goal}`, goal);
  const isUsual = model === settings.model || `openai:${model}` === settings.model;
  return !model || model === "default" || isUsual ? null : disabledProblem(model);
}

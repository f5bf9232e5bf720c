/** Which login an agent uses, and so which of the environment's keys it gets to see. */
import type { Account } from "../../machines/rules/account.ts";
import { messageOf } from "../../runtime/errors.ts";
import { isInstalled } from "../../runtime/programs.ts";
import { findProvider, type Provider } from "../config/catalog.ts";
import { homeOf, profileHome, readProfile } from "../config/profiles.ts";
import { lacking, Refusal, type Agent } from "../guardian/agents/agent.ts";
import { agentNamed, builtIn } from "../guardian/agents/index.ts";
import { redactor, type Env } from "../redact.ts";
import { agentProblem, profileProblem, providerProblem } from "./lineup.ts";
import { namedKeys } from "./secret-names.ts";

export interface Login {
  env: Env;
  /** The agent's config folder. */
  home: string;
  provider: Provider | null;
  /** In a few words. Null if it is whichever the agent has stored, which only the agent knows. */
  described: string | null;
}

const modelKeys = [
  ...builtIn.codex.login.keys,
  ...builtIn.claude.login.keys,
  ...["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN", "OPENROUTER_API_KEY"],
];

/** Every variable that is known to pay for a model. GH_TOKEN does so only for Copilot. */
function keysToWithhold(agent: Agent, forProfile: boolean): Set<string> {
  const logins = Object.values(builtIn).flatMap((one) => (one === agent && !forProfile ? [] : one.login.overrides));
  return new Set([...modelKeys, ...agent.login.keys, ...logins, ...namedKeys()]);
}

/** The environment less every key. For a profile it is pointed at that folder, and no longer at the usual endpoint. */
export function keylessEnv(agent: Agent, profile: string | null, given: Env): Env {
  const withheld = keysToWithhold(agent, !!profile);
  const passes = (name: string) => !withheld.has(name) && !(profile && agent.login.routing?.test(name));
  const env = Object.fromEntries(Object.entries(given).filter(([name]) => passes(name)));
  return profile && agent.home ? { ...env, [agent.home.variable]: profileHome(profile) } : env;
}

function requireProvider(account: Account, home: string): Provider | null {
  const { agent, provider: id } = account;
  const unable = providerProblem(account);
  if (unable) throw lacking(unable);
  const provider = findProvider(id ?? agentNamed(agent).usualProvider?.(home) ?? null);
  if (provider?.enabled === false)
    throw lacking(`The provider ${provider.id} is disabled. Run \`clt models enable ${provider.id}\`.`);
  if (!id) return null;
  if (!provider) throw lacking(`The provider ${id} has not been added. Run \`clt models add ${id}\`.`);
  // Only Codex can reach OpenAI with a login.
  return provider.url === null && agent !== "codex" ? { ...provider, key: "OPENAI_API_KEY" } : provider;
}

const unset = (key: string, whose: string): Refusal =>
  lacking(`${whose} needs its key in ${key}, which is not set where clt runs its work.`, "login");

/** Throws a Refusal that says what is missing. */
export async function loginFor(account: Account, given: Env): Promise<Login> {
  const { profile: name } = account;
  const problem = agentProblem(account.agent) ?? (name ? profileProblem(name) : null);
  if (problem) throw lacking(problem);
  const agent = agentNamed(account.agent);
  const program = agent.program(given);
  if (!isInstalled(program, given)) throw lacking(`${program} was not found. ${agent.install}`);
  const { keys, endpointKeys } = agent.login;
  const home = homeOf(agent, name, given);
  const provider = requireProvider(account, home);
  const login = { env: keylessEnv(agent, name, given), home, provider };
  const withKey = (from: string, to: string, whose: string): Login => {
    if (!given[from]) throw unset(from, whose);
    return { ...login, env: { ...login.env, [to]: given[from] }, described: `the API key in ${from}` };
  };

  if (provider?.key) return withKey(provider.key, provider.key, provider.name);
  if (provider?.url) return { ...login, described: `${provider.name}, which needs no key` };
  const own = provider ? null : endpointKeys(home, name ? login.env : given);
  const profileKey = name && readProfile(name)?.key;
  if (profileKey) return withKey(profileKey, own?.all[0] ?? keys[0] ?? profileKey, `The profile ${name}`);
  if (own) {
    if (own.needed && !given[own.needed]) throw unset(own.needed, agent.title);
    const set = own.all.filter((key) => given[key]);
    const env = { ...login.env, ...Object.fromEntries(set.map((key) => [key, given[key]])) };
    return {
      ...login,
      env,
      described: `its own configuration${set.length > 0 ? `, with the key in ${set.join(" and ")}` : ""}`,
    };
  }
  // A profile that is logged out stays so. An agent that cannot say whether it has a login is taken to have one.
  const spare = name ? undefined : keys.find((key) => given[key]);
  if (!spare || (await agent.login.status(program, login.env, home).catch(() => "unknown")) !== null)
    return { ...login, described: null };
  const { env } = withKey(spare, spare === "OPENAI_API_KEY" ? "CODEX_API_KEY" : spare, agent.title);
  return { ...login, env, described: `the API key in ${spare}, as it has no other login` };
}

export const loginCommand = ({ agent, profile }: Pick<Account, "agent" | "profile">): string =>
  profile ? `clt auth login ${profile}` : [agent, ...agentNamed(agent).login.in].join(" ");

export interface LoginState {
  state: "ready" | "unknown" | "out" | "missing";
  /** Which login a run will use, or what is wrong and how to put it right. */
  login: string;
}

/** Asks the agent's CLI, and never its model. */
export async function describeLogin(account: Account, given: Env): Promise<LoginState> {
  const agent = agentNamed(account.agent);
  try {
    const { described, env, home } = await loginFor(account, given);
    const stored = described ?? (await agent.login.status(agent.program(env), env, home));
    const unused = described ? [] : agent.login.keys.filter((key) => given[key]);
    const aside =
      unused.length > 0 ? `; ${unused.join(" and ")} ${unused.length > 1 ? "are" : "is"} not passed on` : "";
    if (stored !== null) return { state: "ready", login: redactor(given)(stored + aside) };
    if (account.agent === "copilot" && !account.profile && isInstalled("gh", env))
      return { state: "unknown", login: "none of its own, so that of the GitHub CLI, if it has one" };
    return { state: "out", login: `${agent.title} is not logged in; run \`${loginCommand(account)}\`.` };
  } catch (error) {
    if (!(error instanceof Refusal))
      return { state: "unknown", login: redactor(given)(`${agent.title} did not say: ${messageOf(error)}`) };
    return {
      state: "cause" in error.verdict && error.verdict.cause === "login" ? "out" : "missing",
      login: error.message,
    };
  }
}

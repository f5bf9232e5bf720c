/** `clt auth`. */
import { spawnSync } from "node:child_process";
import { agentNames, isBuiltIn, isDone, isPlainName } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import { ask, isInstalled } from "../../../runtime/programs.ts";
import { lineupFor, profileProblem } from "../../accounts/lineup.ts";
import { describeLogin, keylessEnv, type LoginState } from "../../accounts/login.ts";
import { readBoard } from "../../board/board.ts";
import { hasBoard } from "../../board/root.ts";
import { homeOf, listProfiles, readProfile, removeProfile, writeProfile, type Profile } from "../../config/profiles.ts";
import { knownProjects } from "../../config/registry.ts";
import { layersOf, loadSettings, loadTables } from "../../config/settings.ts";
import { variableName } from "../../config/tables.ts";
import { agentNamed, builtIn, isAgent } from "../../guardian/agents/index.ts";
import { readStatus } from "../../state/published.ts";
import { readCheckpoint } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import { settingsFor } from "../settings.ts";
import type { InputOf } from "./index.ts";

export interface AccountRow extends LoginState {
  agent: string;
  profile: string | null;
  folder: string | null;
  /** What it is to this project. */
  role: "default" | "fallback" | null;
}

export async function list(_input: unknown, call: Call): Promise<AccountRow[]> {
  const { env } = call;
  const lineup = lineupFor(settingsFor(call), {}, env);
  const accounts = [
    ...[...agentNames, ...Object.keys(loadTables().agents)].map((agent) => ({ agent, profile: null })),
    ...listProfiles().map(({ agent, name }) => ({ agent, profile: name })),
  ];
  return Promise.all(
    accounts.map(async ({ agent, profile }) => {
      const at = lineup.findIndex((one) => one.agent === agent && one.profile === profile);
      const state = await describeLogin({ agent, profile, provider: lineup[at]?.provider ?? null }, env);
      const folder = isBuiltIn(agent) ? homeOf(agentNamed(agent), profile, env) : null;
      return { agent, profile, folder, role: at < 0 ? null : at === 0 ? "default" : "fallback", ...state };
    }),
  );
}

/** The message never repeats the value, which may be the key itself. */
export function requireVariableName(key: string | undefined): void {
  if (key !== undefined && !variableName.safeParse(key).success)
    throw new Failure(
      "usage",
      "--key takes the name of a variable, such as WORK_API_KEY.",
      "clt never stores a key itself.",
    );
}

function profileFor({ name, agent: wanted, key }: InputOf<"login">, { root, env }: Call): Profile {
  if (!isPlainName(name) || isAgent(name) || ["auto", "default"].includes(name)) {
    const own = isBuiltIn(name) ? ` For its usual login, run \`${[name, ...builtIn[name].login.in].join(" ")}\`.` : "";
    throw new Failure("usage", `'${name}' cannot name a profile.`, `Take a word in lower case, such as work.${own}`);
  }
  requireVariableName(key);
  const earlier = readProfile(name);
  if (earlier && wanted && wanted !== earlier.agent)
    throw new Failure(
      "exists",
      `The profile ${name} is for ${earlier.agent}.`,
      "Each agent needs one of its own; take another name.",
    );
  const agent = earlier?.agent ?? wanted ?? lineupFor(loadSettings(root, env).settings, {}, env)[0].agent;
  if (!isBuiltIn(agent))
    throw new Failure("usage", `${agent} has no profiles.`, `Give --agent ${agentNames.join(", ")}.`);
  return { name, agent, key: key ?? null };
}

export async function login(input: InputOf<"login">, call: Call): Promise<AccountRow> {
  const profile = profileFor(input, call);
  const { name } = profile;
  const agent = builtIn[profile.agent];
  const program = agent.program(call.env);
  if (!isInstalled(program, call.env)) throw new Failure("not-found", `${program} was not found.`, agent.install);
  if (call.daemon && !profile.key)
    throw new Failure("no-terminal", "Logging in needs a terminal.", `Run \`clt auth login ${name}\` in one.`);
  const earlier = readProfile(name);
  if (profile.key || !earlier) writeProfile(profile);
  if (!profile.key) {
    const args = [...agent.login.in, ...(input.args ?? [])];
    const { status } = spawnSync(program, args, {
      env: keylessEnv(agent, name, call.env),
      stdio: [0, call.json ? 2 : 1, 2],
    });
    if (status !== 0 && !earlier) removeProfile(name);
    if (status !== 0)
      throw new Failure("login", `${agent.title} did not log in, so nothing was changed.`, "See its message above.");
    writeProfile(profile);
  }
  const account = { agent: profile.agent, profile: name };
  return {
    ...account,
    folder: homeOf(agent, name, call.env),
    role: null,
    ...(await describeLogin({ ...account, provider: null }, call.env)),
  };
}

const titled = (root: string, { title }: { title: string }): string => `"${title}" in ${root}`;

/** One in Review, blocked or stopped would go on in a session that lies in the profile's folder. */
const startedWith = (name: string, root: string): string[] =>
  readStatus(root).tasks.flatMap((task) => {
    const { using, options } = readCheckpoint(root, task.id)?.work ?? {};
    return using?.profile === name || options?.profile === name ? titled(root, task) : [];
  });

const cardsNaming = (name: string, root: string): string[] =>
  (hasBoard(root) ? readBoard(root).all() : [])
    .filter((card) => card.options.profile === name && !isDone(card))
    .map((card) => titled(root, card));

export async function remove({ name }: InputOf<"remove">, call: Call) {
  const profile = readProfile(name);
  if (!profile) throw new Failure("not-found", profileProblem(name) ?? "");
  const projects = knownProjects();
  const started = projects.flatMap(({ root }) => startedWith(name, root));
  if (started.length > 0)
    throw new Failure(
      "busy",
      `The profile ${name} is in use by ${started.join(", ")}.`,
      "Finish that work first, or move it back to Todo with `clt status`.",
    );
  const cards = projects.flatMap(({ root }) => cardsNaming(name, root));
  const agent = builtIn[profile.agent];
  // A login may lie in the system's keychain rather than in the folder.
  if (agent.login.out && !profile.key)
    await ask([agent.program(call.env), ...agent.login.out], keylessEnv(agent, name, call.env));
  removeProfile(name);
  const names = ({ profile, fallback = [] }: { profile?: string | null; fallback?: string[] }) =>
    profile === name || fallback.includes(name);
  const stillNamedBy = [
    ...(layersOf(null, {}).some(({ values }) => names(values)) ? ["your config.toml"] : []),
    ...projects.filter(({ settings }) => names(settings)).map(({ root }) => root),
  ];
  return { name, agent: profile.agent, stillNamedBy, cards };
}

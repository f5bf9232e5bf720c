/** Whether each account that some project would use can work, and be confined. */
import { accountOf, type Account } from "../../machines/rules/account.ts";
import type { Settings } from "../../machines/rules/settings.ts";
import { agentNames, isBuiltIn } from "../../machines/rules/task.ts";
import { ask, isInstalled } from "../../runtime/programs.ts";
import { describeLogin } from "../accounts/login.ts";
import { homeOf, listProfiles } from "../config/profiles.ts";
import { agentNamed } from "../guardian/agents/index.ts";
import { redactor, type Env } from "../redact.ts";
import { projectPath } from "../state/paths.ts";
import { about, type Finding } from "./finding.ts";

export interface Use extends Account {
  /** Whether a task would wait for want of it. */
  needed: boolean;
  /** Where its sandbox would let it write. Null with full access. */
  confined: { root: string; writable: readonly string[] } | null;
}

export const boundsOf = (root: string, { access, writable }: Settings): Use["confined"] =>
  access === "sandbox" ? { root, writable } : null;

async function login(use: Use, env: Env): Promise<Finding> {
  const { ok, warn, fail } = about(accountOf(use));
  const { state, login } = await describeLogin(use, env);
  if (state === "unknown") return warn(`Its login is ${login}.`, "Run it once by hand to see.");
  if (state !== "ready") {
    const [, detail = login, fix = "See `clt auth list`."] = /^(.*?[.?])\s+([A-Z`].*)$/s.exec(login) ?? [];
    return (use.needed ? fail : warn)(detail, fix);
  }
  if (!isBuiltIn(use.agent)) return ok(`With ${login}.`);
  const { code, stdout, stderr } = await ask([agentNamed(use.agent).program(env), "--version"], env);
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  if (code === 0) return ok(`${version ? `Version ${version}, with` : "With"} ${login}.`);
  return (use.needed ? fail : warn)(
    `It does not start: ${redactor(env)(stderr.trim().split("\n")[0] ?? "")}`,
    agentNamed(use.agent).install,
  );
}

function wideningOf({ agent: name, profile, confined }: Use, env: Env) {
  if (!confined) return null;
  const [agent, own] = [agentNamed(name), projectPath(confined.root)];
  const site = { cwd: confined.root, inbox: own, temp: own };
  return agent.widening?.({ site, env, home: homeOf(agent, profile, env) }, confined.writable);
}

/** `uses` are those of one agent, with the needed ones first. */
async function sandbox(agent: string, uses: readonly Use[], env: Env): Promise<Finding> {
  const { ok, warn, fail } = about(`${agent} sandbox`);
  const broken = await agentNamed(agent).sandboxProblem(env);
  for (const use of uses) {
    const problem = broken ?? wideningOf(use, env);
    if (problem) return (use.needed ? fail : warn)(problem.cause, problem.fix);
  }
  return ok("It starts.");
}

/** What is installed or logged in, though no project uses it, is looked at too. */
export function agentFindings(uses: readonly Use[], env: Env): Promise<Finding[]> {
  const isThere = (agent: string) => isInstalled(agentNamed(agent).program(env), env);
  const spare = [
    ...agentNames.filter(isThere).map((agent) => ({ agent, profile: null })),
    ...listProfiles().map(({ agent, name }) => ({ agent, profile: name })),
  ].map((account) => ({ ...account, provider: null, needed: false, confined: null }));
  const all = [...uses.toSorted((a, b) => Number(b.needed) - Number(a.needed)), ...spare];
  const firstOfEach = (some: readonly Use[], key: (use: Use) => string) =>
    [...new Map(some.toReversed().map((use) => [key(use), use])).values()].reverse();
  const confined = all.filter((use) => use.confined && isThere(use.agent));
  return Promise.all([
    ...firstOfEach(all, accountOf).map((use) => login(use, env)),
    ...firstOfEach(confined, ({ agent }) => agent).map(({ agent }) =>
      sandbox(
        agent,
        confined.filter((use) => use.agent === agent),
        env,
      ),
    ),
  ]);
}

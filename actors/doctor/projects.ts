/** Whether a project's folder, board, settings and repository would let its tasks through. */
import { readdirSync } from "node:fs";
import { branchName } from "../../machines/rules/delivery.ts";
import type { Settings } from "../../machines/rules/settings.ts";
import { isDone, type Card } from "../../machines/rules/task.ts";
import { errnoOf, Failure, messageOf } from "../../runtime/errors.ts";
import { ask, isInstalled } from "../../runtime/programs.ts";
import { cardProblem, lineupFor } from "../accounts/lineup.ts";
import { addressOf, readBoard } from "../board/board.ts";
import { requireBoard } from "../board/root.ts";
import type { Project } from "../config/registry.ts";
import { cardRunnerProblem } from "../config/runner-names.ts";
import { loadSettings } from "../config/settings.ts";
import { Keepers, lastWords } from "../git/kept.ts";
import { findTarget } from "../git/target.ts";
import { environmentFor } from "../guardian/launch.ts";
import type { Env } from "../redact.ts";
import { projectPath } from "../state/paths.ts";
import { readStatus } from "../state/published.ts";
import { lineupOf, needsAgent } from "../worker/plan.ts";
import { boundsOf, type Use } from "./agents.ts";
import { about, checking, type Finding } from "./finding.ts";
import { runnersFindings } from "./runners.ts";

const remoteMs = 30_000;
const cardsShownMax = 10;

export async function gitVersion(env: Env): Promise<Finding[]> {
  const { ok, fail } = about("git");
  const [version, major = 0, minor = 0] = /(\d+)\.(\d+)\S*/.exec((await ask(["git", "--version"], env)).stdout) ?? [];
  if (Number(major) * 1_000 + Number(minor) >= 2_035) return [ok(`Version ${version}.`)];
  return [fail(version ? `Version ${version} is too old.` : "It was not found.", "Install Git 2.35 or newer.")];
}

function requireFolder(root: string, name: string): void {
  try {
    readdirSync(root);
  } catch (error) {
    const drop = `\`clt agent unregister ${name}\``;
    if (errnoOf(error) === "ENOENT") {
      const onDrive = /^\/(Volumes|mnt|media|run\/media)\//.test(root);
      throw new Failure(
        "gone",
        `${root} is not there.`,
        `${onDrive ? "Mount its drive" : "Put it back, or mount its drive"}; or run ${drop}.`,
      );
    }
    const grant =
      process.platform === "darwin"
        ? "Give Node.js Full Disk Access in System Settings, then run `clt agent restart`."
        : "Check its permissions, and that its drive is mounted.";
    throw new Failure("unreadable", `${root} cannot be read: ${messageOf(error)}.`, grant);
  }
}

/** Pushes nothing: the dry run only has the remote say whether it would accept. */
async function delivery({ root, name }: Project, env: Env, hidden: readonly number[]): Promise<Finding[]> {
  const { git } = loadSettings(root, env).settings;
  if (git === "off") return [];
  const { ok, fail } = about(`${name} git`);
  const keepers = new Keepers(projectPath(root, "calls", "doctor"), environmentFor(env), remoteMs, hidden);
  const { branch, remote } = (await findTarget(root, git, keepers)).target;
  if (!remote) return [ok(`Tasks land on ${branchName(branch)}.`)];
  const argv = ["git", "push", "--dry-run", "--no-verify", "--quiet", "--", remote.url, "HEAD:refs/heads/clt/doctor"];
  const pushed = await keepers.run("git push", argv, { cwd: root });
  if (pushed.code !== 0)
    return [
      fail(
        `Its remote cannot be pushed to: ${lastWords(pushed)}`,
        "Give the daemon a key or a credential helper that needs no prompt.",
      ),
    ];
  if (git === "pr" && !isInstalled("gh", env))
    return [fail("Pull requests need `gh`, which was not found.", "Install the GitHub CLI.")];
  return [ok(`Its remote can be pushed to, for ${branchName(remote.ref)}.`)];
}

function cardFindings(name: string, cards: readonly Card[], settings: Settings, env: Env): Finding[] {
  const { fail } = about(name);
  const broken = cards.flatMap((card) => {
    const cause =
      card.error ??
      cardRunnerProblem(card.options.runner, settings) ??
      (needsAgent(card) ? cardProblem(card.options, settings, env) : null);
    if (cause === null) return [];
    const fix = `Correct it: clt edit ${card.id ?? addressOf(card)}, or open its file.`;
    return fail(`"${card.title}" cannot run: ${cause}`, fix);
  });
  const more = broken.splice(cardsShownMax).length;
  return more > 0 ? [...broken, fail(`${more} more cards cannot run.`, "See `clt list`.")] : broken;
}

/** The accounts that the project and these cards would work with. */
function usesOf(root: string, cards: readonly Card[], settings: Settings, env: Env): Use[] {
  const able = cards.filter((card) => needsAgent(card) && !card.error && !cardProblem(card.options, settings, env));
  // Cards that choose alike get the same agents.
  const kinds = new Map(
    able.map((card) => [[card.options.agent, card.options.profile, card.options.model].join(), card]),
  );
  const lineups = [...kinds.values()].map((card) => lineupOf(card, {}, settings, env));
  const confined = boundsOf(root, settings);
  return [lineupFor(settings, {}, env), ...lineups].flatMap((lineup) =>
    lineup.map((setup, at) => ({ ...setup, needed: at === 0 && settings.runner === "local", confined })),
  );
}

export async function projectFindings(project: Project, env: Env, hidden: readonly number[]) {
  const { root, name } = project;
  const { ok, warn, fail } = about(name);
  let uses: Use[] = [];
  const findings = await checking(name, async () => {
    requireFolder(root, name);
    requireBoard(root);
    const { settings, problem } = loadSettings(root, env);
    const open = readBoard(root)
      .all()
      .filter((card) => !isDone(card) && card.status !== "backlog");
    uses = usesOf(root, open, settings, env);
    const halted = readStatus(root).problem;
    const found = [
      problem !== null && warn(problem, "Correct that file."),
      halted !== null && fail(halted, "See `clt why`."),
      project.paused && warn("It is paused.", `Run \`clt agent resume ${name}\`.`),
      settings.verify.length === 0 &&
        warn("It has no checks, so its tasks finish unchecked.", 'Put them in clt.toml, as in: verify = ["npm test"]'),
      ...cardFindings(name, open, settings, env),
    ].flatMap((finding) => finding || []);
    const tasks = `${open.length} open ${open.length === 1 ? "task" : "tasks"}`;
    return [
      ...(found.length > 0 ? found : [ok(`Its board and settings can be read; ${tasks}.`)]),
      ...(await checking(`${name} git`, () => delivery(project, env, hidden))),
      ...(await runnersFindings(root, settings, env, hidden)),
    ];
  });
  return { findings, uses };
}

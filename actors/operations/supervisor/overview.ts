/** All projects at a glance. */
import { join } from "node:path";
import { goesOn, type TaskStatus } from "../../../machines/rules/status.ts";
import type { Settings } from "../../../machines/rules/settings.ts";
import { explain } from "../../../runtime/errors.ts";
import { readBoard } from "../../board/board.ts";
import { knownProjects, type Project } from "../../config/registry.ts";
import { loadSettings } from "../../config/settings.ts";
import { sightDaemon } from "../../daemon/sight.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { RunLog, type LogLine } from "../../guardian/run-log.ts";
import { serviceState } from "../../service/state.ts";
import { stateFolder } from "../../state/paths.ts";
import { readStatus } from "../../state/published.ts";
import type { Call } from "../operation.ts";
import { recentRuns } from "../review/history.ts";

const recentMax = 5;
const logLinesMax = 20;

export interface ProjectOverview extends Pick<Project, "root" | "name" | "registered" | "paused"> {
  todo: number | null;
  doing: number | null;
  tasks: TaskStatus[];
  settings: Pick<Settings, "agent" | "model" | "effort" | "access" | "review" | "git" | "parallel"> | null;
  problem: string | null;
}

function overviewOf({ root, name, registered, paused }: Project, call: Call): ProjectOverview {
  const { tasks, problem } = readStatus(root);
  const unread = { todo: null, doing: null, settings: null };
  const overview: ProjectOverview = { root, name, registered, paused, ...unread, tasks, problem };
  try {
    const board = readBoard(root);
    [overview.todo, overview.doing] = [board.cards("todo").length, board.cards("doing").length];
    const loaded = loadSettings(root, call.env);
    const { agent, model, effort, access, review, git, parallel } = loaded.settings;
    return {
      ...overview,
      settings: { agent, model, effort, access, review, git, parallel },
      problem: problem ?? loaded.problem,
    };
  } catch (error) {
    return { ...overview, problem: explain(error) };
  }
}

/** Restarts a dead daemon if any project has work under way. */
export async function allProjects(call: Call): Promise<Project[]> {
  const all = knownProjects((problem) => call.warn?.(problem));
  const busy = all.find(({ root }) => readStatus(root).tasks.some(goesOn));
  if (busy) await reviveDaemon({ ...call, root: busy.root });
  return all;
}

export async function projects(_input: unknown, call: Call): Promise<ProjectOverview[]> {
  return (await allProjects(call)).filter(({ registered }) => registered).map((project) => overviewOf(project, call));
}

async function latestRuns(all: readonly Project[]) {
  const runs = await Promise.all(
    all.map(async ({ root, name }) =>
      (await recentRuns(root, recentMax)).map((run) => ({ root, project: name, ...run })),
    ),
  );
  return runs
    .flat()
    .sort((a, b) => b.startedAt - a.startedAt)
    .slice(0, recentMax);
}

export async function status(_input: unknown, call: Call) {
  // Reviving would wait for a hung daemon, and this is the command that must say that it is hung.
  const isSilent = (await sightDaemon()) === "silent";
  const all = isSilent ? knownProjects() : await allProjects(call);
  const daemon = isSilent ? "silent" : await sightDaemon();
  const service = await serviceState(daemon);
  return {
    stateFolder: stateFolder(),
    store: join(stateFolder(), "store"),
    service,
    /** What is wrong with the service. */
    findings: service ? await (await import("../../service/findings.ts")).serviceTroubles(call.env, service) : [],
    daemon:
      daemon === "silent" ? null : daemon && { pid: daemon.pid, version: daemon.version, serving: daemon.serving },
    silent: daemon === "silent",
    projects: all
      .filter(({ root, registered }) => registered || readStatus(root).tasks.length > 0)
      .map((project) => overviewOf(project, call)),
    runs: await latestRuns(all),
  };
}

export async function logs(_input: unknown, call: Call) {
  const runs = await latestRuns(await allProjects(call));
  return Promise.all(
    runs.map(async (run) => {
      const lines: LogLine[] = [];
      const log = new RunLog(run.root, run.id, run.run, { raw: false, env: call.env, tail: logLinesMax });
      for await (const page of log.pages(true)) lines.push(...page);
      return { ...run, lines };
    }),
  );
}

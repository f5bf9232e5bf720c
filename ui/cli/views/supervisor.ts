import type { supervisorOperations } from "../../../actors/operations/supervisor/index.ts";
import type { ProjectOverview } from "../../../actors/operations/supervisor/overview.ts";
import type { Paused } from "../../../actors/operations/supervisor/pause.ts";
import { counted, timeOf } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { logLine, runLine, showCommands, showProgress, taskLines } from "./progress.ts";
import { findingLines, serviceSummary } from "./service.ts";
import { projectLine } from "./setup.ts";
import { table } from "./table.ts";

const { bold, dim, red } = style;

function projectLines(
  { root, name, registered, paused, todo, doing, tasks, settings, problem }: ProjectOverview,
  at: number,
): Text[] {
  const row = (label: string, text: Text): Text => ["   ", dim(label.padEnd(9)), text];
  const described = settings && Object.entries(settings).map(([key, value]) => `${key}=${value ?? "default"}`);
  return [
    [`${at + 1}. `, bold(name), ` [${registered ? (paused ? "paused" : "enabled") : "not registered"}]`],
    row("queue", todo === null ? "unknown" : `${todo} todo, ${doing} doing`),
    ...(tasks.length === 0
      ? ["idle"]
      : tasks.map(({ id, title, phase, reason }) => `${phase}: "${title}" ${id}. ${reason}`)
    ).map((text) => row("activity", text)),
    row("settings", described?.join(" ") ?? "unknown"),
    row("health", problem === null ? "ok" : red(problem)),
    row("path", root),
  ];
}

const pauseView = (verb: string, ofTask: string) => ({
  lines: ({ tasks = [], ...result }: Paused) => [
    projectLine(`${verb} project`, result),
    ...tasks.map((title) => `${ofTask}: ${title}`),
  ],
});

export const views: Views<typeof supervisorOperations> = {
  "agent pause": pauseView("Paused", "Parked"),
  "agent resume": pauseView("Resumed", "Taken up again"),
  "agent daemon": {
    bare: true,
    jsonLines: () => true,
    progress:
      ({ screen }) =>
      (line) =>
        screen.line([dim(timeOf(Date.now())), " ", line]),
    lines: () => ["The daemon has ended."],
  },
  "agent run": {
    bare: true,
    progress: showProgress,
    lines({ scanned, projects }) {
      const tasks = projects.flatMap((project) => project.tasks);
      const pending = projects.filter((project) => project.tasks.length > 0).length;
      const counts = {
        scanned,
        pending_projects: pending,
        active_agent_jobs: tasks.filter(({ state }) => state === "running").length,
        deferred_projects: projects.length - pending,
        runs_started: tasks.length,
        runs_recorded: tasks.filter(({ state }) => state !== "running").length,
      };
      return [
        ...projects.map(({ name, problem }) => problem !== null && red(`${name}: ${problem}`)),
        `Scheduler pass complete: ${Object.entries(counts)
          .map(([key, count]) => `${key}=${count}`)
          .join(" ")}`,
      ];
    },
  },
  "agent projects": {
    bare: true,
    lines: (projects) =>
      projects.length === 0
        ? ["No registered projects."]
        : [`Registered projects (${projects.length}):`, ...projects.flatMap(projectLines)],
  },
  "agent status": {
    bare: true,
    lines({ stateFolder, store, service, findings, daemon, silent, projects, runs }) {
      const tasks = projects.flatMap((project) => project.tasks);
      const running = tasks.filter(({ phase }) => phase === "running").length;
      return [
        "Agent status:",
        `state_dir=${stateFolder}`,
        `database=${store}`,
        `service=${service ? serviceSummary(service) : "not-installed"}`,
        `daemon=${daemon ? `${daemon.serving ? "running" : "on-demand"} pid=${daemon.pid} version=${daemon.version}` : silent ? "silent" : "stopped"}`,
        `projects=${projects.length} running=${running} waiting=${tasks.length - running}`,
        ...findings.flatMap(findingLines),
        ...(projects.length > 0 ? ["", ...projects.flatMap(projectLines)] : []),
        ...(runs.length > 0
          ? ["", "Recent runs:", ...runs.map((run) => [runLine(run), dim(` · ${run.project}`)])]
          : []),
      ];
    },
  },
  "agent logs": {
    bare: true,
    lines: (runs) =>
      runs.length === 0
        ? ["No agent runs recorded."]
        : [
            "Recent agent logs:",
            ...runs.flatMap((run) => [
              "",
              [runLine(run), dim(` · ${run.project}`)],
              ...run.lines.map((line) => ["  ", logLine(line)]),
            ]),
          ],
  },
  "agent git-commit": {
    lines: (result) => [
      projectLine(
        `Set Git mode to ${result.git} for project`,
        result,
        " (subsequent runs; active runs keep their current mode)",
      ),
    ],
  },
  worktree: {
    progress: showCommands,
    lines: (rows) =>
      rows.length === 0
        ? ["This project has no worktree."]
        : rows.map(({ path, state, reason }) => [state.padEnd(8), path, reason && dim(`: ${reason}`)]),
  },
  box: {
    lines: (rows) =>
      rows.length === 0
        ? ["This project has no box."]
        : table([["State", "Run", "Runner", "Box"], ...rows.map((row) => [row.state, row.run, row.runner, row.name])]),
  },
  "agent retry": { lines: (result) => [projectLine("Queued project for immediate retry", result)] },
  "agent reconcile": {
    lines: ({ root, tasks }) => [
      ...tasks.flatMap(taskLines),
      `Reconciled ${root}: ${counted(tasks.length, "started task")}. Its settings are unchanged.`,
    ],
  },
  "agent recover": {
    bare: true,
    lines: ({ recovery, restarted, started }) => [
      recovery
        ? `The store was damaged (${recovery.damage}) and has been rebuilt. The old one is in ${recovery.quarantine}.`
        : "The store is whole.",
      restarted > 0 && `Restarted ${counted(restarted, "actor")} that had been set aside.`,
      `It holds ${counted(started, "started task")}.`,
    ],
  },
  "agent clean": {
    bare: true,
    lines: ({ projects, runs, boxes, failuresCleared }) => [
      `Cleaned agent state: projects=${projects} runs_deleted=${runs} failures_cleared=${failuresCleared}`,
      ...(boxes > 0 ? [`Removed from runners: ${boxes}`] : []),
    ],
  },
};

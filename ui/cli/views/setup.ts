import type { BoardPart } from "../../../actors/board/init.ts";
import type { setupOperations } from "../../../actors/operations/setup/index.ts";
import type { SetResult, SettingRow } from "../../../actors/operations/setup/set.ts";
import type { Starter } from "../../../actors/workflows/starter.ts";
import { style, type Text, type Views } from "../view.ts";
import { nextLine } from "./progress.ts";

const quoted = (path: string): string => JSON.stringify(path);

function partLine({ path, kind, created }: BoardPart): string {
  if (created) return `Created ${kind}: ${quoted(path)}`;
  return `${kind === "file" ? "File" : "Directory"} already exists: ${quoted(path)}`;
}

const starterLines = ({ workflow, files, tasks }: Starter, config: string): Text[] => [
  workflow.created
    ? `Added workflow ${workflow.name} to the end of ${quoted(config)}`
    : `Workflow already exists: ${workflow.name}`,
  ...files.map((file) => partLine({ ...file, kind: "file" })),
  ...tasks.map(({ title, created }) => `${created ? "Added task" : "Task already exists"}: ${title}`),
  files.some(({ created }) => created) &&
    "With Git on, commit these files first: a worktree holds only what is committed.",
];

export const projectLine = (done: string, { root, found }: { root: string; found: boolean }, after = ""): string =>
  found ? `${done}: ${root}${after}` : `Project was not registered: ${root}`;

function valueOf({ key, value }: SettingRow): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (Array.isArray(value)) return value.length > 0 ? value.map(quoted).join(" ") : "none";
  if (typeof value !== "number") return typeof value === "string" ? value : "default";
  if (key.endsWith("-timeout")) return value === 0 ? "none" : `${value}s`;
  return key === "retention" ? `${value}d` : ["backoff", "recheck", "sweep"].includes(key) ? `${value}s` : `${value}`;
}

const sourceOf = ({ source, origin }: SettingRow): string => origin ?? (source === "project" ? "this project" : source);

/** A long list of commands would push every other row's source off the screen. */
const valueWidthMax = 32;

function settingsTable(rows: readonly SettingRow[]): Text[] {
  const keyWidth = Math.max(...rows.map(({ key }) => key.length));
  const valueWidth = Math.min(valueWidthMax, Math.max(...rows.map((row) => valueOf(row).length)));
  return rows.map((row) => [
    `${row.key.padEnd(keyWidth)}  ${valueOf(row).padEnd(valueWidth)}  `,
    row.source === "default" ? style.dim("default") : sourceOf(row),
  ]);
}

function changeLines({ key, scope, unset }: NonNullable<SetResult["changed"]>, now?: SettingRow): Text[] {
  const done = `${unset ? "Unset" : "Set"} ${key} for ${scope === "user" ? "all your projects" : "this project"}`;
  if (!now) return [`${done}.`];
  if (!unset && now.source === scope) return [`${done}: ${valueOf(now)}`];
  return [`${done}. Here it is ${unset ? "now" : "still"} ${valueOf(now)} (${sourceOf(now)}).`];
}

const script = { bare: true, lines: (result: { script: string }) => [result.script] } as const;

export const views: Views<typeof setupOperations> = {
  init: {
    lines: ({ board, config, starter }) => [
      ...board.map(partLine),
      partLine({ ...config, kind: "file" }),
      config.created && ["\n", style.dim(config.text.replace(/^(?=.)/gm, "  "))],
      config.created &&
        config.verify.length === 0 &&
        style.yellow("No test command was found. Until `verify` names one, tasks finish unchecked."),
      ...(starter ? starterLines(starter, config.path) : []),
      "Initialization complete.",
      starter && nextLine(`clt workflow ${starter.workflow.name} to see it, clt run to run the tasks`),
    ],
  },
  "agent register": {
    lines: ({ name, root, already }) => [
      `${already ? "Project already registered" : "Registered project"}: ${name} (${root})`,
    ],
  },
  "agent unregister": { lines: (result) => [projectLine("Unregistered project", result)] },
  "agent set": {
    lines: ({ changed, settings, problem }) => [
      ...(changed ? changeLines(changed, settings[0]) : settingsTable(settings)),
      problem !== null && [style.yellow("Warning:"), " ", problem],
    ],
  },
  "shell-init": script,
  completion: script,
};

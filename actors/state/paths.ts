import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import fnv1a from "@sindresorhus/fnv1a";

export const digestOf = (text: string): string => fnv1a(text, { size: 64 }).toString(36);

/** The original clt keeps its own state in the parent folder, so ours has a folder to itself. */
export function stateFolder(): string {
  const { CLT_AGENT_STATE_DIR, XDG_STATE_HOME } = process.env;
  const usual =
    process.platform === "darwin"
      ? join(homedir(), "Library/Application Support")
      : XDG_STATE_HOME || join(homedir(), ".local/state");
  return resolve(CLT_AGENT_STATE_DIR || join(usual, "clt"), "supervisor");
}

export const projectsFolder = (): string => join(stateFolder(), "projects");

export const projectKey = (root: string): string =>
  `${basename(root).replace(/\W+/g, "-").slice(0, 32)}-${digestOf(root)}`;

/** A path in the state that belongs to the project at `root`. */
export const projectPath = (root: string, ...parts: string[]): string =>
  join(projectsFolder(), projectKey(root), ...parts);

export const runFolder = (root: string, task: string, generation: number): string =>
  projectPath(root, "runs", task, String(generation));

export const daemonLogPath = (): string => join(stateFolder(), "daemon.log");

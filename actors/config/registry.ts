/** The projects that this person has used, and their choices for each. Board commands load it, so it stays light. */
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Settings } from "../../machines/rules/settings.ts";
import type { Lane } from "../../machines/rules/stack.ts";
import { Failure, messageOf } from "../../runtime/errors.ts";
import { listFolder, makePrivateFolder, readJson, writeJson } from "../../runtime/files.ts";
import { projectPath, projectsFolder, stateFolder } from "../state/paths.ts";
import { withSettingsLock } from "./lock.ts";

export interface Project {
  root: string;
  name: string;
  /** Whether `clt agent daemon` works through it. */
  registered: boolean;
  paused: boolean;
  /** The tasks that `clt agent pause --hard` stopped. */
  parked?: string[];
  settings: Partial<Settings>;
  lanes?: Lane[];
}

const entryName = "project.json";

export const entryPath = (root: string): string => projectPath(root, entryName);

export const registryChangedPath = (): string => join(stateFolder(), "registry.changed");

/** Wakes a running daemon, which watches this file, after any change to the registry or to settings. */
export function touchRegistry(): void {
  makePrivateFolder(stateFolder());
  writeFileSync(registryChangedPath(), `${Date.now()} ${process.pid}\n`, { mode: 0o600 });
}

function isProject(value: unknown): value is Project {
  const {
    root,
    name,
    registered,
    paused,
    settings,
    parked = [],
    lanes = [],
  } = Object(value) as Record<string, unknown>;
  const types = [root, name, registered, paused, settings].map((field) => typeof field).join();
  const isLane = (lane: Partial<Lane> | null) => typeof lane?.name === "string" && lane.options instanceof Object;
  const hasLists = Array.isArray(parked) && Array.isArray(lanes) && (lanes as Partial<Lane>[]).every(isLane);
  return types === "string,string,boolean,boolean,object" && settings !== null && hasLists;
}

function readEntry(path: string): Project | null {
  const entry = readJson<unknown>(path);
  if (entry === null || isProject(entry)) return entry;
  throw new Failure("damaged", `${path} is damaged: it is not a project entry.`, "Repair that file or delete it.");
}

export const readProject = (root: string): Project | null => readEntry(entryPath(root));

/** Its entry, or the one that it would start out with. */
export const projectAt = (root: string): Project =>
  readProject(root) ?? { root, name: basename(root) || root, registered: false, paused: false, settings: {} };

/** `change` returns the new one and must not wait. */
export function updateProject(root: string, change: (project: Project) => Project): Project {
  return withSettingsLock(() => {
    const project = change(projectAt(root));
    makePrivateFolder(projectPath(root));
    writeJson(entryPath(root), project);
    touchRegistry();
    return project;
  });
}

export const ensureProject = (root: string): Project => readProject(root) ?? updateProject(root, (project) => project);

/** Registered or not, by name. An entry that cannot be read is reported to `onDamaged` and hides no other. */
export function knownProjects(onDamaged?: (problem: string) => void): Project[] {
  const projects = listFolder(projectsFolder()).flatMap((key) => {
    try {
      return readEntry(join(projectsFolder(), key, entryName)) ?? [];
    } catch (error) {
      onDamaged?.(messageOf(error));
      return [];
    }
  });
  const order = ({ name, root }: Project): string => `${name}\0${root}`;
  return projects.sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

export const listProjects = (onDamaged?: (problem: string) => void): Project[] =>
  knownProjects(onDamaged).filter(({ registered }) => registered);

export function projectNamed(name: string): Project {
  const projects = knownProjects();
  const named = projects.filter((project) => project.name === name);
  const [match, ...others] = named.some(({ registered }) => registered)
    ? named.filter(({ registered }) => registered)
    : named;
  if (!match) {
    const names = listProjects()
      .map((project) => project.name)
      .join(", ");
    const hint = names ? `Registered projects: ${names}.` : "Give a path, or run `clt agent register` in the project.";
    throw new Failure("not-found", `'${name}' is neither a folder nor a registered project.`, hint);
  }
  if (others.length === 0) return match;
  const roots = [match, ...others].map(({ root }) => root).join(", ");
  throw new Failure("ambiguous", `Several projects are named '${name}'.`, `Give one of their paths: ${roots}.`);
}

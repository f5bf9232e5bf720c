import { hasBoard } from "../../board/root.ts";
import { readProject, updateProject } from "../../config/registry.ts";
import type { Call } from "../operation.ts";
import { rootOf } from "../setup/projects.ts";

const modes = { enable: "commit", push: "push", pr: "pr", disable: "off" } as const;

/** `clt run` needs no registration, so neither does this. */
export function gitCommit(input: { mode: keyof typeof modes; path?: string }, call: Call) {
  const root = rootOf(input, call);
  const git = modes[input.mode];
  const found = hasBoard(root) || readProject(root) !== null;
  if (found) updateProject(root, (project) => ({ ...project, settings: { ...project.settings, git } }));
  return { root, found, git };
}

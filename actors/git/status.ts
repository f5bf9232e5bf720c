/** What differs between a checkout, its index and its HEAD. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, type GitOptions } from "./git.ts";

export interface Dirty {
  path: string;
  /** What the index holds, if that differs from HEAD. */
  staged: string | null;
  isSubmodule: boolean;
}

export async function statusOf(
  cwd: string,
  flags: readonly string[],
  options?: GitOptions,
): Promise<{ head: string; branch: string; dirty: Dirty[] }> {
  const { stdout } = await git(
    cwd,
    ["status", "--porcelain=v2", "-z", "--no-renames", "--branch", "--no-ahead-behind", ...flags],
    options,
  );
  const dirty = stdout.split("\0").flatMap((line): Dirty | [] => {
    const [kind, xy = "", sub = "", , , , , id = ""] = line.split(" ");
    const fields = { "1": 8, u: 10, "?": 1 }[kind ?? ""];
    if (fields === undefined) return [];
    const staged = kind === "?" || xy.startsWith(".") ? null : id;
    return { path: line.split(" ").slice(fields).join(" "), staged, isSubmodule: kind !== "?" && sub.startsWith("S") };
  });
  return {
    head: /# branch\.oid (\w+)/.exec(stdout)?.[1] ?? "",
    branch: /# branch\.head ([^\0]+)/.exec(stdout)?.[1] ?? "",
    dirty,
  };
}

/** From `top`. */
export async function dirtySubmodules(top: string, options?: GitOptions): Promise<string[]> {
  if (!existsSync(join(top, ".gitmodules"))) return [];
  const { dirty } = await statusOf(top, ["--ignore-submodules=none"], options);
  return dirty.flatMap(({ path, isSubmodule }) => (isSubmodule && existsSync(join(top, path, ".git")) ? path : []));
}

/** Git's arguments for the ignored paths. A folder that is ignored whole is one entry, which ends in a slash. */
export const listIgnored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];

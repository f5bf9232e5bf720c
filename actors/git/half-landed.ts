/** Takes back what a landing had written to a checkout when a full disk or a kill cut it short. */
import { existsSync, lstatSync, readFileSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText, removePath } from "../../runtime/files.ts";
import { git } from "./git.ts";
import { type Repository } from "./repository.ts";
import { statusOf } from "./status.ts";
import { changesBetween, isAbsent, isAncestor, type FileChange } from "./trees.ts";

/** From just before a landing writes its first file until it is whole: `<old commit> <tree> <new commit>`. */
export const landingNote = (gitDir: string): string => join(gitDir, "clt-landing");

/** Whether the file is no more than the start of what we were writing, or were putting back. */
async function isOurWriting(top: string, { path, before, after }: FileChange): Promise<boolean> {
  if (!lstatSync(join(top, path)).isFile()) return false;
  // It may have been cut off inside a character.
  const text = readFileSync(join(top, path), "utf8").replace(/\uFFFD$/, "");
  for (const { id } of [after, before].filter((entry) => !isAbsent(entry) && entry.mode.startsWith("100")))
    if ((await git(top, ["cat-file", "--filters", `--path=${path}`, id])).stdout.startsWith(text)) return true;
  return false;
}

/** With the folders above it, as Git does. One of them may stand where a file has to go back. */
function removeIfEmpty(top: string, folder: string): void {
  try {
    for (let at = folder; at !== "."; at = dirname(at)) rmdirSync(join(top, at));
  } catch {
    // It holds something, or was never made.
  }
}

/** Otherwise those files would pass for the person's changes, and stand in the way of every later landing. */
export async function undoHalfLanding({ top, gitDir }: Repository): Promise<void> {
  const note = readText(landingNote(gitDir));
  if (note === null || existsSync(join(gitDir, "index.lock"))) return;
  const [, old, files, commit] = /^(\w+) (\w+) (\w+)\n/.exec(note) ?? [];
  if (old && files && commit && !(await isAncestor(top, commit, "HEAD"))) {
    const { dirty } = await statusOf(top, ["--untracked-files=all", "--ignore-submodules=all"]);
    const unstaged = new Set(dirty.flatMap(({ path, staged }) => (staged === null ? path : [])));
    const changes = await changesBetween(top, old, files);
    const touched = changes.filter(({ path }) => unstaged.has(path));
    for (const change of touched)
      if (existsSync(join(top, change.path)) && (await isOurWriting(top, change))) removePath(join(top, change.path));
    for (const { path, before } of changes) if (isAbsent(before)) removeIfEmpty(top, dirname(path));
    const gone = touched.filter(({ path, before }) => !isAbsent(before) && !existsSync(join(top, path)));
    // Unforced, it overwrites nothing.
    const stdin = gone.map(({ path }) => `${path}\0`).join("");
    if (stdin) await git(top, ["checkout-index", "--quiet", "-z", "--stdin"], { stdin, accept: [1, 128] });
  }
  removePath(landingNote(gitDir));
}

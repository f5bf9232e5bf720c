/** Showing what a task changed, and taking it back. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Span } from "../../machines/rules/delivery.ts";
import { Failure } from "../../runtime/errors.ts";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { inTurn } from "../../runtime/turns.ts";
import { git, gitLine } from "./git.ts";
import { indexPath, work } from "./indexes.ts";
import { isAncestor } from "./trees.ts";

const diffTree = (root: string, { from, to }: Span, ...options: string[]) =>
  git(root, ["diff-tree", "-r", "--relative", ...options, from, to, ...work]);

const withChanges = (spans: readonly Span[]) => spans.filter(({ from, to }) => from !== to);

export async function changedFiles(root: string, spans: readonly Span[]): Promise<string[]> {
  const lists = await Promise.all(withChanges(spans).map((span) => diffTree(root, span, "--name-only", "-z")));
  return [...new Set(lists.flatMap(({ stdout }) => stdout.split("\0").filter(Boolean)))];
}

export async function patchOf(root: string, spans: readonly Span[], format: "--patch" | "--stat"): Promise<string> {
  const patches = await Promise.all(withChanges(spans).map((span) => diffTree(root, span, "-M", format)));
  return patches.map(({ stdout }) => stdout).join("");
}

/** Applies the spans backwards: all of them, or with a Failure none. With `onto`, only tries that, on that commit. */
async function reverse(root: string, spans: readonly Span[], onto?: string): Promise<void> {
  const reversed = withChanges(spans).toReversed();
  const [file, index] = [indexPath(root, "reversal"), indexPath(root, "reversed")];
  const top = await gitLine(root, ["rev-parse", "--show-toplevel"]);
  makePrivateFolder(dirname(file));
  try {
    // Through a file, because a patch need not be UTF-8.
    const parts: Buffer[] = [];
    for (const { from, to } of reversed) {
      await git(root, ["diff-tree", "-r", "--patch", "--binary", `--output=${file}`, to, from, ...work]);
      parts.push(readFileSync(file));
    }
    writeFileSync(file, Buffer.concat(parts));
    if (onto) await git(top, ["read-tree", onto], { index });
    const args = ["apply", "--allow-empty", "--whitespace=nowarn", ...(onto ? ["--cached", "--3way"] : []), file];
    const { code, stderr } = await git(top, args, { index, accept: [1] });
    if (code === 0) return;
    const message = `Its changes have been changed again since, so nothing was taken back. ${stderr.trim().split("\n").at(-1)}`;
    throw new Failure("conflict", message, "Undo them by hand; `clt diff` shows them.");
  } finally {
    for (const path of [file, index]) removePath(path);
  }
}

/** Takes the changes back out of the working files. The person's index is not touched. */
export const takeBack = (root: string, spans: readonly Span[]): Promise<void> =>
  inTurn(`${root} reversal`, () => reverse(root, spans));

/** Throws a Failure if the commit's change cannot be taken back on the current branch. One that the branch lacks passes. */
export async function requireReversible(root: string, commit: string): Promise<void> {
  if (await isAncestor(root, commit, "HEAD"))
    await inTurn(`${root} reversal`, () => reverse(root, [{ from: `${commit}^`, to: commit }], "HEAD"));
}

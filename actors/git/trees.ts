/** Comparing and making trees and commits, with no working files involved. */
import { dirname } from "node:path";
import type { Span } from "../../machines/rules/delivery.ts";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { projectPath } from "../state/paths.ts";
import { git, gitLine, type GitOptions } from "./git.ts";

export interface Entry {
  /** "000000" if the path is absent. */
  mode: string;
  id: string;
}

/** `path` is from the top of the repository. */
export interface FileChange {
  path: string;
  before: Entry;
  after: Entry;
}

/** The mode of a submodule, or of any other repository inside this one. */
export const gitlink = "160000";

export const isAbsent = ({ mode }: Entry): boolean => mode === "000000";

export const isUnder = (path: string, folder: string): boolean =>
  `${path}/`.startsWith(`${folder.replace(/\/$/, "")}/`);

export const literally = (path: string): string => `:(top,literal)${path}`;

const raw = ["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev"];
const rememberedMax = 8;

/** Objects never change, and one landing asks for the same few comparisons again and again. */
const remembered = new Map<string, FileChange[]>();

function readChanges(from: string, to: string, output: string): FileChange[] {
  const changes = [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
    ([, m1 = "", m2 = "", id1 = "", id2 = "", path = ""]) => ({
      path,
      before: { mode: m1, id: id1 },
      after: { mode: m2, id: id2 },
    }),
  );
  remembered.set(`${from} ${to}`, changes);
  for (const key of remembered.keys()) if (remembered.size > rememberedMax) remembered.delete(key);
  return changes;
}

/** Both must be object ids. */
export async function changesBetween(cwd: string, from: string, to: string): Promise<readonly FileChange[]> {
  if (from === to) return [];
  return remembered.get(`${from} ${to}`) ?? readChanges(from, to, (await git(cwd, [...raw, from, to])).stdout);
}

export async function readHead(
  cwd: string,
  options: GitOptions,
): Promise<{ commit: string; parents: string[]; changes: readonly FileChange[] }> {
  const { stdout } = await git(cwd, [...raw, "--always", "--parents", "HEAD", "--"], options);
  const [commit = "", ...parents] = (/^[\da-f ]+/.exec(stdout)?.[0] ?? "").split(" ");
  return { commit, parents, changes: parents.length === 1 ? readChanges(parents[0] ?? "", commit, stdout) : [] };
}

/** For `update-index -z --index-info`. Removals come first, so that a file can take a folder's place. */
export const indexInfo = (entries: readonly (readonly [string, Entry])[]): string =>
  entries
    .toSorted(([, a], [, b]) => Number(isAbsent(b)) - Number(isAbsent(a)))
    .map(([path, { mode, id }]) => `${mode} ${id}\t${path}\0`)
    .join("");

let scratches = 0;

/** `tree` with these entries in place of its own. */
export async function treeWith(
  root: string,
  top: string,
  tree: string,
  entries: readonly (readonly [string, Entry])[],
): Promise<string> {
  const index = projectPath(root, "indexes", `${process.pid}-scratch-${scratches++}`);
  makePrivateFolder(dirname(index));
  try {
    await git(top, ["read-tree", tree], { index });
    if (entries.length > 0)
      await git(top, ["update-index", "-z", "--index-info"], { index, stdin: indexInfo(entries) });
    return await gitLine(top, ["write-tree"], { index });
  } finally {
    removePath(index);
  }
}

/** For our own records, which no branch holds, and so neither hooks nor signing apply to. */
export const commitTree = (cwd: string, tree: string, message: string, parents: readonly string[] = []) =>
  gitLine(cwd, ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree]);

/** A commit whose own change is the span. */
export const commitSpan = async (
  cwd: string,
  name: string,
  { from, to, base }: Span & { base?: string },
): Promise<string> =>
  commitTree(cwd, to, `The work of ${name}`, [base ?? (await commitTree(cwd, from, `Before ${name}`))]);

export async function isAncestor(cwd: string, commit: string, of: string): Promise<boolean> {
  return (
    commit === of || (await git(cwd, ["merge-base", "--is-ancestor", commit, of], { accept: [1, 128] })).code === 0
  );
}

/** The newest commit in `range` that one of this task's runs made, after the first `runsBefore`. */
export async function commitOfTask(
  cwd: string,
  range: string,
  task: string,
  made?: string,
  runsBefore = 0,
): Promise<string | null> {
  const commits = await commitsIn(cwd, [range, ...(made ? [] : ["--fixed-strings", `--grep=CLT-Run: ${task}/`])]);
  return commits.find((one) => one.commit === made || (one.task === task && one.run > runsBefore))?.commit ?? null;
}

/** Each with the task that its trailer names. The same words in a subject or a body do not count. */
export async function commitsIn(
  cwd: string,
  selection: readonly string[],
): Promise<{ commit: string; task: string | null; run: number }[]> {
  const format = "--format=%H %(trailers:key=CLT-Run,valueonly,separator=%x20)";
  const { stdout } = await git(cwd, ["log", "--no-show-signature", format, ...selection]);
  return [...stdout.matchAll(/^(\w+) (?:([\w-]+)\/(\d+))?/gm)].map(([, commit = "", task = null, run = 0]) => ({
    commit,
    task,
    run: Number(run),
  }));
}

export async function fileAt(cwd: string, tree: string, path: string): Promise<string | null> {
  const { code, stdout } = await git(cwd, ["cat-file", "blob", `${tree}:./${path}`], { accept: [128] });
  return code === 0 ? stdout : null;
}

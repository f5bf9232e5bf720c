/** A project in commit or push mode, and the questions that specs of landing keep asking of its repository. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { command, scene } from "../runs/scene.ts";
import { writeFiles } from "../support/index.ts";

export const done = "COMPLETED: Done.";

/** The usual task. It also counts its runs, outside any worktree. */
export const job = (work = "echo task > work.txt") => command(`echo ran >> "$HOME/runs"; ${work}`, "id=jjj111");

/** The commits that clt made on `ref`, oldest first. */
export const landed = (repository, ref = "main") =>
  repository
    .git("rev-list", "--reverse", "--author=CLT Agent <clt-agent@localhost>", ref, "--")
    .split("\n")
    .filter(Boolean);

export const pathsIn = (repository, commit) =>
  repository.git("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", commit).split("\0").filter(Boolean);

export const hook = (p, name, body) => p.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`);

export function commitFiles(p, files, message = "By a person") {
  p.write(files);
  p.git("add", "--", ...Object.keys(files));
  p.git("commit", "--message", message, "--", ...Object.keys(files));
}

export const committing = ({ settings = "", ...rest } = {}) =>
  scene({ todo: [job()], settings: `git = "commit"\n${settings}`, ...rest });

/** Like `job`, but it stays at work until `whileRunning` lets it go. */
export const heldJob = (gate, work = "echo task > work.txt") => job(`${work}; ${gate().wait}`);

export async function whileRunning({ p, gate }, meanwhile) {
  const run = p.start("run");
  await gate().reached();
  meanwhile();
  gate().open();
  await run.exited;
}

/** Gives the project a bare upstream, whose `pushes` are the ref updates that it has accepted since. */
export function addRemote(w, p, name = "origin") {
  const path = `${p.root}-${name}.git`;
  const git = (...args) => p.git("--git-dir", path, ...args);
  p.git("init", "--bare", "--template=", path);
  p.git("remote", "add", name, path);
  p.git("push", ...(name === "origin" ? ["--set-upstream"] : []), name, "main");
  const setHook = (hookName, body) => writeFiles(path, { [`hooks/${hookName}`]: `#!/bin/sh\n${body}\n` });
  setHook("post-receive", "cat >> pushes");
  const pushAsColleague = (files) => {
    const other = w.project();
    other.git("clone", path, ".");
    commitFiles(other, files, "By a colleague");
    other.git("push");
  };
  return { path, git, hook: setHook, pushAsColleague, pushes: () => p.lines(`../${path.split("/").at(-1)}/pushes`) };
}

export async function pushing({ settings = "", ...rest } = {}) {
  const made = await scene({ todo: [job()], settings: `git = "push"\n${settings}`, ...rest });
  return { ...made, remote: addRemote(made.w, made.p) };
}

/** An environment whose `git` is this script, in which `$git` is the real one. */
export function withGitShim(w, body) {
  const real = execFileSync("sh", ["-c", "command -v git"], { env: w.env, encoding: "utf8" }).trim();
  const folder = join(w.folder, "shim");
  writeFiles(folder, { git: `#!/bin/sh\ngit='${real}'\n${body}\n` });
  return { PATH: `${folder}:${w.env.PATH}` };
}

/** A waiting task tries again by itself, so any one look may fall in the middle of a try. */
const standing = (p, message) => expect.poll(() => p.json("why jjj111"), { timeout: 20_000, message });

/** The task is not Done, and `why` gives the cause. */
export async function expectWaiting(p, ...words) {
  const state = expect.not.stringMatching("done");
  for (const word of words) await standing(p).toMatchObject({ state, reason: expect.stringContaining(word) });
}

/** Runs what is left, and returns what that printed. The usual task has then run once, and landed once. */
export async function expectToLand(p, repository = p) {
  const { stdout, stderr } = await p.clt("run");
  await standing(p, stdout + stderr).toMatchObject({ state: "done" });
  expect(landed(repository)).toHaveLength(1);
  expect(p.lines("../runs")).toEqual(["ran"]);
  return stdout;
}

/** A project whose runner, `far`, is one of the rigs. */
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scene } from "../runs/scene.ts";
import { writeFiles } from "../support/index.ts";

export const task = "Work <!-- clt id=www111 -->";

/** `start` makes the rig; without it the runner is local. `table` is more lines of the runner's table. */
export async function away(start, { settings = 'git = "commit"', table = "", ...rest } = {}) {
  const s = await scene({ todo: [task], settings: `${start ? 'runner = "far"\n' : ""}${settings}`, ...rest });
  if (!start) return { ...s, rig: null };
  const rig = await start(s.w);
  onTestFinished(rig.close);
  Object.assign(s.w.env, rig.env);
  appendFileSync(join(s.w.home, ".config/clt/config.toml"), `\n[runners.far]\n${rig.toml}${table}\n`);
  return { ...s, rig };
}

/** For `settings`, last: an agent that is a shell script, where all that matters is that the task is an agent's. */
export const shellAgent = (script) => `agent = "shell"
access = "full"
backoff = 0.05
[agents.shell]
command = ${JSON.stringify(["sh", "-c", `cat >/dev/null; ${script}`])}`;

/** As `away`, with a profile that has this stored login, and `script` in the place of Codex there. */
export async function withLogin(start, login, script, settings = "") {
  const made = await away(start, {
    settings: `git = "commit"\naccess = "full"\nprofile = "work"\n${settings}`,
    table: 'env = { CLT_AGENT_CODEX_PATH = "$HOME/stand-in" }',
  });
  writeFiles(made.rig.home, { "stand-in": `#!/bin/sh\n${script}\n` });
  writeFiles(join(made.w.state, "profiles/work"), {
    "profile.json": JSON.stringify({ name: "work", agent: "codex", key: null }),
    "home/auth.json": login,
  });
  return made;
}

/** Waits until `clt why` gives such a reason. Until the daemon has published it, no command is spent on asking. */
export async function untilWhy(w, p, id, pattern) {
  await w.until(() => pattern.test(readFileSync(join(p.state(), "status.json"), "utf8")));
  await w.until(async () => pattern.test((await p.json(`why ${id}`)).reason));
}

/** Where a script waits until the spec opens it. It can be named before there is a world. */
export const atGate = 'touch "$SPEC_WORLD/tmp/gate.reached"; until [ -e "$SPEC_WORLD/tmp/gate" ]; do sleep 0.05; done';

/** An answer of the model that is held back until the spec lets it go. A box shares no file with the spec. */
export function held(answer) {
  let open, reach;
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (reach = resolve));
  return { open, reached, step: () => (reach(), opened.then(() => answer)) };
}

/** A `sleep` that no other spec has, and how many of it this machine is running, in whatever namespace. */
export function sleeper() {
  const command = `sleep ${1e8 + Math.floor(Math.random() * 1e8)}`;
  const all = () => execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8", maxBuffer: Infinity }).split("\n");
  return { command, count: () => all().filter((line) => line.trim() === command).length };
}

export const places = async (rig) => ((await rig?.boxes()) ?? []).filter(({ name }) => name.startsWith("clt-"));

export const filesOf = (p, commit = "HEAD") =>
  p
    .git("show", "--name-only", "--format=", commit)
    .split("\n")
    .filter((path) => !path.startsWith("tasks/"));

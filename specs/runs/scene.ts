/** A project with a board, and the few things that specs of runs keep doing to one. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { signal, world } from "../support/index.ts";

const headers = { todo: "To Do", doing: "Doing", done: "Done", backlog: "Backlog" };

export const command = (text, options = "") => `${text} <!-- clt type=command${options && ` ${options}`} -->`;

export const boardFiles = (cards) =>
  Object.fromEntries(
    Object.entries(headers).map(([status, header]) => [
      `tasks/${status}.md`,
      [`# ${header} Tasks`, ...(cards[status] ?? []).map((card) => `- ${card}`), ""].join("\n"),
    ]),
  );

/** The first line of the task in a prompt. */
export const taskIn = (prompt) => prompt.split("\n")[2];

/** A script that makes one change for each prompt, and reports it. */
export const completes = ({ results, turn, prompt }) =>
  results.length === 0
    ? { run: `echo '${taskIn(prompt).slice(0, 20)} ${turn}' >> work.txt` }
    : { say: "COMPLETED: Did it." };

/** A script that answers the nth prompt of the spec with `turns[n]`: shell commands, then a message or a failure. */
export function inTurn(...turns) {
  const prompts = [];
  return ({ thread, turn, results }) => {
    if (!prompts.includes(`${thread} ${turn}`)) prompts.push(`${thread} ${turn}`);
    const steps = [turns[Math.min(prompts.indexOf(`${thread} ${turn}`), turns.length - 1)]].flat();
    const step = steps[Math.min(results.length, steps.length - 1)];
    if (typeof step !== "string") return typeof step === "function" ? step() : step;
    return results.length < steps.length - 1 ? { run: step } : { say: step };
  };
}

export async function scene({ script = completes, env = {}, settings = "", ...first } = {}) {
  const w = await world({ script, env });
  // Short waits, unless a spec is about them.
  const config = `${settings}\n${settings.includes("backoff") ? "" : "backoff = 0.05"}\n`;
  const project = ({ git = true, files = {}, verify, ...cards } = {}) => {
    const checks = verify && { "clt.toml": `verify = ${JSON.stringify([verify].flat())}\n` };
    return inspectable(w, w.project({ git, files: { ...boardFiles(cards), ...checks, ...files } }));
  };
  const p = project(first);
  p.write(join(w.home, ".config/clt/config.toml"), config);

  /** Something that a process waits at until the spec opens it. */
  const gate = (name = "gate") => {
    const path = join(w.folder, "tmp", name);
    return {
      wait: `touch ${path}.reached; until [ -e ${path} ]; do sleep 0.02; done`,
      reached: () => w.until(() => existsSync(`${path}.reached`)),
      open: () => writeFileSync(path, ""),
    };
  };

  const killDaemon = async () => {
    const pid = await w.until(w.daemonPid);
    signal(pid, "SIGKILL");
    await w.until(() => !w.pids().includes(pid));
  };

  /** The prompts that reached the model, each once. */
  const prompts = () => w.model.requests.filter(({ results }) => results.length === 0);
  return { w, p, project, gate, killDaemon, prompts };
}

function inspectable(w, p) {
  const state = () => {
    const projects = join(w.state, "projects");
    const isThis = (key) => JSON.parse(readFileSync(join(projects, key, "project.json"), "utf8")).root === p.root;
    return join(projects, readdirSync(projects).find(isThis));
  };
  /** The folder of the newest process of a task's first run. */
  const processFolder = (id) => {
    const run = join(state(), "runs", id, "1");
    return join(
      run,
      readdirSync(run).findLast((name) => /^\d/.test(name)),
    );
  };
  const pidIn = (id, file) => parseInt(readFileSync(join(processFolder(id), file), "utf8").split("\n")[1]);
  return {
    ...p,
    state,
    processFolder,
    keeperPid: (id) => pidIn(id, "claim"),
    childPid: (id) => pidIn(id, "child"),
    /** Each task's state, by its title. */
    states: async () => Object.fromEntries((await p.json("list")).map(({ title, state }) => [title, state])),
    lines: (path) => (p.exists(path) ? p.read(path).trimEnd().split("\n") : []),
  };
}

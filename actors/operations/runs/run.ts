import { isAbsolute, normalize } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { choicesIn } from "../../../machines/rules/account.ts";
import type { RunOptions } from "../../../machines/rules/status.ts";
import { mayStart } from "../../../machines/rules/survey.ts";
import { Failure } from "../../../runtime/errors.ts";
import { readTimeout, validTimeout } from "../../board/timeout.ts";
import { readProject } from "../../config/registry.ts";
import { loadSettings } from "../../config/settings.ts";
import { usageError } from "../input.ts";
import type { TaskRef } from "../operation.ts";
import { taskOptions } from "../task-options.ts";
import type { InputOf } from "./index.ts";
import { daemonOf, findOrder, follow, idOf, lookAt, place, workOf, type OrderCall, type Summary } from "./orders.ts";
import type { Preview } from "./preview.ts";
import { refusal, Standing } from "./standing.ts";
import { unseenNotice } from "./unseen.ts";

function optionsOf(input: InputOf<"run">): RunOptions {
  const { directory, timeout } = input;
  if (timeout !== undefined && readTimeout(timeout) === undefined)
    throw usageError("run", `--timeout must be ${validTimeout}, not '${timeout}'.`);
  if (directory !== undefined && (isAbsolute(directory) || normalize(directory).split("/")[0] === "..")) {
    throw new Failure(
      "usage",
      `--directory '${directory}' is outside the project.`,
      "Give a path relative to its root.",
    );
  }
  // For `run`, the lane picks tasks.
  const isOption = (name: string) =>
    ["git", "keep"].includes(name) || (name !== "lane" && Object.hasOwn(taskOptions, name));
  return Object.fromEntries(Object.entries(input).filter(([name, value]) => isOption(name) && value !== undefined));
}

/** A task that is under way is only followed. One that waits for a person is theirs to resume, approve or reject. */
async function named(standing: Standing, ref: TaskRef): Promise<{ id: string; underWay: boolean }> {
  const target = standing.find(ref);
  const { card, readiness } = target;
  const underWay = readiness.started !== undefined && (readiness.state === "running" || readiness.state === "waiting");
  if (!underWay && !(card && mayStart(card, readiness, true))) throw refusal(target, "cannot be run");
  return { id: await idOf(standing.root, ref, target), underWay };
}

function requireHeeded(id: string, given: RunOptions, inForce: RunOptions): void {
  const names = Object.keys(given) as (keyof RunOptions)[];
  const unheeded = names.find((name) => !isDeepStrictEqual(given[name], inForce[name]));
  if (unheeded === undefined) return;
  const hint = `To change its agent or model: clt stop ${id}, then clt resume ${id} --agent NAME`;
  throw new Failure("not-possible", `It is already under way, so --${unheeded} would change nothing.`, hint);
}

async function madeTask({ prompt, issue, workflow }: InputOf<"run">, call: OrderCall): Promise<TaskRef | null> {
  if (prompt !== undefined) return (await import("./prompted.ts")).promptedTask(prompt, workflow, call);
  if (issue === undefined) return null;
  const notice = (text: string) => call.progress({ kind: "notice", text });
  return (await import("../intake/issue.ts")).issueTask(issue, call, notice);
}

export async function run(input: InputOf<"run">, call: OrderCall): Promise<Summary | Preview> {
  const options = optionsOf(input);
  const [maker, other] = (["prompt", "issue"] as const).filter((name) => input[name] !== undefined);
  if (maker && (other || input.task || input.dryRun || input.lane !== undefined))
    throw usageError("run", `--${maker} makes its own task, so it takes no other, no --lane and no --dry-run.`);
  if (input.dryRun) return (await import("./preview.ts")).preview(input, options, call);
  const { root, id, env } = call;
  const { tree } = daemonOf(call);
  const { once = false, force = false, detach = false, lane = null } = input;

  if (!findOrder(tree.project(root), id)) {
    const standing = await lookAt(call);
    const { settings, problem } = loadSettings(root, env);
    for (const text of [problem, await unseenNotice(root, settings, options)])
      if (text !== null) call.progress({ kind: "notice", text });
    if (readProject(root)?.paused && !force) {
      throw new Failure("paused", "This project is paused.", "Use `clt run --force`, or `clt agent resume`.");
    }
    if (lane !== null && !standing.board.all().some((card) => card.options.lane === lane)) {
      throw new Failure(
        "not-found",
        `No task is in the lane '${lane}'.`,
        "Put one there with: clt edit TASK --lane NAME",
      );
    }
    const made = await madeTask(input, call);
    const task = made ? await named(new Standing(call), made) : input.task && (await named(standing, input.task));
    if (task) call.progress({ repeatWith: { ...input, prompt: undefined, issue: undefined, task: { id: task.id } } });
    const paused = standing.status.tasks.some(
      (one) => one.id === task?.id && (one.phase === "paused" || one.phase === "held"),
    );
    if (task?.underWay && !made)
      requireHeeded(task.id, options, { ...workOf(call, task.id)?.options, ...(paused && choicesIn(options)) });
    await tree.tellDaemon({ type: "agents.retry", all: false });
    const request = task?.underWay ? ({ type: paused ? "wake" : "follow", order: id, options } as const) : undefined;
    await place(call, { id, task: task?.id ?? null, lane, once, force, options }, request);
  }
  return follow(call, detach);
}

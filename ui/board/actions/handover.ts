/** What lends the terminal to another clt command. */
import { look } from "../../calls.ts";
import type { App } from "../app.ts";
import type { Subject } from "./runs.ts";

const interrupted = 130;

/** `--local` keeps it to this board where that lies inside a repository. */
const cltFor = (root: string): string[] => [process.argv[1] ?? "clt", "--local", "-C", root];

async function runClt(app: App, root: string, args: readonly string[]): Promise<void> {
  const { screen } = app;
  const { code } = await screen.run(process.execPath, [...cltFor(root), ...args]);
  // The board would cover the error before it could be read.
  if (code !== 0 && code !== interrupted)
    await screen.run("/bin/sh", ["-c", "printf '\\nEnter returns to the board. '; read -r line"]);
  app.reread();
}

/** A command line can name a task only by its id or its position, so the position is checked just before. */
const nameOf = async ({ root, task }: Subject): Promise<string> =>
  "id" in task ? task.id : (await look("show", { task }, { root })).address;

/** With `stays`, a task that was not running is not set running by the visit. */
export async function attach(app: App, subject: Subject, stays: boolean): Promise<void> {
  const isIdle = subject.state !== "running" && subject.state !== "waiting";
  await runClt(app, subject.root, ["attach", await nameOf(subject), ...(stays && isIdle ? ["--stay"] : [])]);
}

export async function openConsole(app: App, root: string, subject?: Subject): Promise<void> {
  await runClt(app, root, ["console", ...(subject ? [await nameOf(subject)] : [])]);
}

/** The board keeps only the end of a log, and a pager is the tool for the rest. */
export async function pageLog({ state, screen }: App): Promise<void> {
  const task = state.log?.task;
  if (!task) return;
  const logs = [process.execPath, ...cltFor(task.root), "logs", task.id];
  await screen.run("/bin/sh", ["-c", `trap : INT QUIT; "$@" | ${process.env.PAGER || "less"}`, "pager", ...logs]);
}

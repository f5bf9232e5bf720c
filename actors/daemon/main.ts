/** The daemon's program. Run directly, its `main` serves on demand, or as the service; `clt agent daemon` loads it and calls `runDaemon`. */
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, explain, Failure, messageOf } from "../../runtime/errors.ts";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { takeLock } from "../../runtime/lock.ts";
import { stateFolder } from "../state/paths.ts";
import { live, type LifeOptions } from "./life.ts";
import { runService } from "./service.ts";
import type { Greeting } from "./start.ts";

/** False if another daemon holds the lock. */
export async function runDaemon(options: LifeOptions): Promise<boolean> {
  const folder = stateFolder();
  makePrivateFolder(folder);
  const unlock = takeLock(join(folder, "daemon.lock"));
  if (!unlock) return false;
  // For people and scripts. The lock, not this file, says whether a daemon is running.
  const pidFile = join(folder, "daemon.pid");
  try {
    writeFileSync(pidFile, `${process.pid}\n`);
  } catch (error) {
    if (errnoOf(error) !== "ENOSPC") throw error;
  }
  try {
    while ((await live(options)) === "damaged");
    return true;
  } finally {
    removePath(pidFile);
    unlock();
  }
}

const log = (line: string) => console.error(`${new Date().toISOString()} ${line}`);

/** The command that starts it sends its environment on stdin, and reads one line on stdout. */
async function onDemand(signal: AbortSignal): Promise<void> {
  let greeted = false;
  const greet = (greeting: Greeting) => {
    try {
      if (!greeted) writeSync(1, `${JSON.stringify(greeting)}\n`);
    } catch {
      // That command may be gone, which is no reason not to run.
    }
    greeted = true;
  };
  try {
    const caller = JSON.parse(readFileSync(0, "utf8") || "null") as LifeOptions["caller"];
    const ready: LifeOptions["ready"] = ({ options }) => greet({ type: "ready", recovery: options.recovery });
    if (!(await runDaemon({ serving: false, caller, log, ready, signal }))) greet({ type: "taken" });
    process.exit(0);
  } catch (error) {
    log(explain(error));
    greet({ type: "failed", message: messageOf(error), hint: error instanceof Failure ? error.hint : undefined });
    process.exit(1);
  }
}

export function main(): void {
  const stopping = new AbortController();
  const { signal } = stopping;
  process.on("SIGTERM", () => stopping.abort()).on("SIGINT", () => stopping.abort());
  if (process.argv[2] === "--service") void runService(runDaemon, { log, signal }).then((code) => process.exit(code));
  else void onDemand(signal);
}

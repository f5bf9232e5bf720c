/** The daemon's program. Run directly, it serves on demand; `clt agent daemon` loads it and calls `runDaemon`. */
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, explain, Failure, messageOf } from "../../runtime/errors.ts";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { takeLock } from "../../runtime/lock.ts";
import { stateFolder } from "../state/paths.ts";
import { live, type LifeOptions } from "./life.ts";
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

/** The command that starts it sends its environment on stdin, and reads one line on stdout. */
async function onDemand(): Promise<void> {
  let greeted = false;
  const greet = (greeting: Greeting) => {
    try {
      if (!greeted) writeSync(1, `${JSON.stringify(greeting)}\n`);
    } catch {
      // That command may be gone, which is no reason not to run.
    }
    greeted = true;
  };
  const log = (line: string) => console.error(`${new Date().toISOString()} ${line}`);
  const stopping = new AbortController();
  process.on("SIGTERM", () => stopping.abort()).on("SIGINT", () => stopping.abort());
  try {
    const caller = JSON.parse(readFileSync(0, "utf8") || "null") as LifeOptions["caller"];
    const ready: LifeOptions["ready"] = ({ options }) => greet({ type: "ready", recovery: options.recovery });
    if (!(await runDaemon({ serving: false, caller, log, ready, signal: stopping.signal }))) greet({ type: "taken" });
    process.exit(0);
  } catch (error) {
    log(explain(error));
    greet({ type: "failed", message: messageOf(error), hint: error instanceof Failure ? error.hint : undefined });
    process.exit(1);
  }
}

if (require.main === module) void onDemand();

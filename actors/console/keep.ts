/** Keeps the console that `clt serve start` chose running beside a daemon. It is a process of its own, to keep the daemon small. */
import { spawn, type ChildProcess, type IOType } from "node:child_process";
import { unwatchFile, watchFile } from "node:fs";
import { join } from "node:path";
import { explain } from "../../runtime/errors.ts";
import { stdioHiding } from "../../runtime/keeper/keeper.ts";
import { readSaved, savedPath } from "./records.ts";

const lookMs = 500;
const firstWaitMs = 500;
const longestWaitMs = 60_000;

/** It ends when its standard input does, and so with the daemon, however that dies. */
const launch = (hidden: readonly number[]): ChildProcess =>
  stdioHiding(hidden, "ignore", (all) => {
    const stdio = (all as IOType[]).with(0, "pipe").with(2, "inherit");
    return spawn(process.execPath, [join(__dirname, "clt.js"), "serve", "--saved"], { cwd: "/", stdio });
  });

/** `hidden` are descriptors that no child may inherit. Returns the function that ends it. */
export function keepConsole(hidden: readonly number[], log: (line: string) => void): () => void {
  let child: ChildProcess | undefined;
  let launched: string | undefined;
  let waitMs = firstWaitMs;
  let waiting: NodeJS.Timeout | undefined;
  let isOver = false;

  function ended(startedAt: number, how: string): void {
    child = undefined;
    if (isOver || readSaved()?.id !== launched) return look();
    if (Date.now() - startedAt > longestWaitMs) waitMs = firstWaitMs;
    log(`The console ${how}. It is started again in ${waitMs / 1_000} s.`);
    waiting = setTimeout(look, waitMs);
    waitMs = Math.min(waitMs * 2, longestWaitMs);
  }

  function look(): void {
    clearTimeout(waiting);
    const wanted = isOver ? undefined : readSaved()?.id;
    if (wanted !== launched) {
      waitMs = firstWaitMs;
      child?.stdin?.destroy();
    }
    // The next needs its port.
    if (child || wanted === undefined) return;
    const startedAt = Date.now();
    launched = wanted;
    try {
      child = launch(hidden)
        .on("error", (error) => log(explain(error)))
        .on("close", (code, signal) => ended(startedAt, signal ? `was ended by ${signal}` : `exited with ${code}`));
    } catch (error) {
      ended(startedAt, `did not start: ${explain(error)}`);
    }
  }

  watchFile(savedPath(), { interval: lookMs, persistent: false }, look);
  look();
  return () => {
    isOver = true;
    unwatchFile(savedPath(), look);
    look();
  };
}

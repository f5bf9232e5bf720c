import { execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

/** Waits until `condition` gives something truthy, and returns that. A throw counts as "not yet". */
export async function until(condition, { timeoutMs = 45_000, what = condition.toString() } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 1.5, 100)) {
    const askedAt = Date.now();
    let cause;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Still waiting after ${timeoutMs} ms for ${what}`, { cause });
    // A condition that starts a program would otherwise keep a core busy.
    await delay(Math.max(pauseMs, Math.min(2 * (Date.now() - askedAt), 400)));
  }
}

/**
 * Starts a program. `stdout` and `stderr` grow as it prints, `printed(text)` waits for a string or pattern in either,
 * and `exited` resolves to `{ code, signal, stdout, stderr }`.
 */
export function launch(program, args, { cwd, env, stdin }) {
  const child = spawn(program, args, { cwd, env, stdio: [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"] });
  const running = { child, pid: child.pid, stdout: "", stderr: "", kill: (signal) => child.kill(signal) };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (running[name] += text));
  // A program may exit without reading its input.
  child.stdin?.on("error", () => {}).end(stdin);
  running.exited = new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => resolve({ code, signal, stdout: running.stdout, stderr: running.stderr }));
  });
  running.printed = (expected) =>
    until(
      () => {
        const output = running.stdout + running.stderr;
        if (typeof expected === "string" ? output.includes(expected) : expected.test(output)) return true;
        throw new Error(`So far it printed:\n${output}`);
      },
      { what: `${expected} in the output` },
    );
  return running;
}

function environments() {
  if (process.platform === "darwin") {
    const lines = execFileSync("ps", ["-axEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: Infinity });
    return lines.split("\n").map((line) => [parseInt(line), `${line} `, " "]);
  }
  return readdirSync("/proc").flatMap((name) => {
    try {
      return /^\d+$/.test(name) ? [[Number(name), `\0${readFileSync(`/proc/${name}/environ`, "utf8")}`, "\0"]] : [];
    } catch {
      // It has just ended, or belongs to someone else.
      return [];
    }
  });
}

/** The live processes whose environment holds any of these exact `NAME=value` entries. */
export const pidsWith = (entries) =>
  environments()
    .filter(([pid, text, gap]) => pid !== process.pid && entries.some((entry) => text.includes(gap + entry + gap)))
    .map(([pid]) => pid);

/** Returns whether the process was still there. */
export function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (error.code === "ESRCH") return false;
    throw error;
  }
}

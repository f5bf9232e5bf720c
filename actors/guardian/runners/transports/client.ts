/** Calling a transport's client program, and telling what went wrong. */
import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../../../../runtime/errors.ts";
import { stdioHiding } from "../../../../runtime/keeper/keeper.ts";
import { isInstalled, type Answer } from "../../../../runtime/programs.ts";
import type { Env } from "../../../redact.ts";

const outputCharsMax = 16 << 20;
const usualTimeoutMs = 60_000;

export interface Asking {
  stdin?: string;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
}

/** Rejects only when `signal` is aborted, and then not before the program has ended. */
export type Client = (argv: readonly string[], asking?: Asking) => Promise<Answer>;

/** The program gets a session of its own, so that it has no terminal to prompt on, and ends with its helpers. */
export const clientOf =
  (env: Env, hidden: readonly number[]): Client =>
  async ([program = "", ...args], { stdin, timeoutMs = usualTimeoutMs, signal } = {}) => {
    signal?.throwIfAborted();
    const child = stdioHiding(hidden, "pipe", (stdio) =>
      spawn(program, args, { env, cwd: "/", stdio, detached: true }),
    );
    const answer: Answer = { code: null, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        answer[name] += text;
        if (answer[name].length > outputCharsMax) answer[name] = answer[name].slice(-outputCharsMax / 2);
      });
    child.stdin?.on("error", () => {}).end(stdin);

    const end = () => {
      answer.stderr += `\n${program} gave no answer in ${timeoutMs / 1000} s.`;
      child.stdout?.destroy();
      child.stderr?.destroy();
      try {
        if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    };
    const timer = setTimeout(end, timeoutMs);
    signal?.addEventListener("abort", end);
    answer.code = await new Promise<number | null>((settle) =>
      child.once("close", settle).once("error", (error) => {
        answer.stderr = error.message;
        settle(null);
      }),
    );
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    signal?.throwIfAborted();
    return answer;
  };

export const linesOf = (text: string): string[] =>
  stripVTControlCharacters(text)
    .split(/[\r\n]+/)
    .map((line) => line.trimEnd())
    .filter(Boolean);

/** `*` stands for any text, and `?` for one character. */
export const matchesGlob = (glob: string, text: string): boolean =>
  new RegExp(`^${glob.replace(/\W/g, (one) => (one === "*" ? ".*" : one === "?" ? "." : `\\${one}`))}$`).test(text);

/** A failed call's last words, as one sentence. */
export function complaintOf({ code, stdout, stderr }: Answer): string {
  const said = linesOf(stderr.trim() || stdout).slice(-3);
  return (said.join(" ").slice(-600) || `It ended with status ${code}`).replace(/\.?$/, ".");
}

/** A missing client fails a run that has yet to start. Of a box that is already there, it only leaves us ignorant. */
export function requireClient(program: string, env: Env, code: "runner" | "unreachable"): void {
  if (!isInstalled(program, env))
    throw new Failure(code, `\`${program}\` is not on the PATH.`, "Install it, or choose another runner.");
}

/**
 * Runs, under a keeper, the calls that must not die with the daemon or reach its terminal: those that run hooks,
 * sign, talk to a remote or hold the person's index lock. They get the caller's environment.
 */
import { randomUUID } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../../runtime/errors.ts";
import { listFolder, makePrivateFolder, removePath } from "../../runtime/files.ts";
import { sight, startKeeper, stopKeeper } from "../../runtime/keeper/keeper.ts";
import { fileSource, tailOf } from "../../runtime/lines.ts";
import { redactor, type Env } from "../redact.ts";
import { identity } from "./git.ts";
import { bytesOf } from "./names.ts";

const tailBytes = 8 << 10;
const pollMs = 20;

const noPrompts = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  GIT_ASKPASS: "",
  GH_PROMPT_DISABLED: "1",
};

export interface Kept {
  code: number;
  stdout: string;
  /** The end of both streams, redacted. */
  output: string;
}

export interface KeptOptions {
  cwd: string;
  stdin?: string;
  env?: Env;
  timeoutMs?: number;
}

export class Keepers {
  constructor(
    /** Holds a folder for each call that is under way. */
    private readonly folder: string,
    private readonly env: Env,
    private readonly timeoutMs: number,
    private readonly hidden: readonly number[],
  ) {}

  /** `argv` may be a function of the keeper's own folder. Throws a Failure at the deadline. */
  async run(what: string, argv: string[] | ((folder: string) => string[]), options: KeptOptions): Promise<Kept> {
    const folder = join(this.folder, randomUUID());
    const timeoutMs = Math.min(options.timeoutMs ?? Infinity, this.timeoutMs);
    makePrivateFolder(folder);
    writeFileSync(join(folder, "stdin"), bytesOf(options.stdin ?? ""));
    const env = { ...this.env, ...noPrompts, ...identity, ...options.env, PWD: options.cwd };
    const ended = startKeeper(folder, {
      argv: typeof argv === "function" ? argv(folder) : argv,
      cwd: options.cwd,
      env,
      hidden: this.hidden,
    });
    let deadline: NodeJS.Timeout | undefined;
    const late = await Promise.race([
      ended,
      new Promise((resolve) => (deadline = setTimeout(resolve, timeoutMs, true))),
    ]).finally(() => clearTimeout(deadline));
    if (late || sight(folder).kind !== "exited") await stopKeeper(folder, "timeout");
    const end = sight(folder);
    const [stdout = "", stderr = ""] = await Promise.all(
      ["stdout", "stderr"].map((name) => tailOf(fileSource(join(folder, name)), tailBytes)),
    );
    removePath(folder);
    if (late)
      throw new Failure(
        "git",
        `${what} did not finish in ${timeoutMs / 1_000} s.`,
        "If it was waiting for a passphrase, unlock the key first; if it is only slow, raise `git-timeout`.",
      );
    if (end.kind !== "exited") throw new Failure("git", `${what} was killed.`);
    return {
      code: end.code,
      stdout,
      output: redactor(this.env)(stripVTControlCharacters(`${stdout}${stderr}`)).trim(),
    };
  }

  /** Lets the calls that an earlier daemon left finish, so that what they did can be seen. */
  async settle(): Promise<void> {
    for (const folder of listFolder(this.folder).map((name) => join(this.folder, name))) {
      const deadline = statSync(folder).mtimeMs + this.timeoutMs;
      while (sight(folder).kind === "alive" && Date.now() < deadline) await sleep(pollMs);
      // One that has yet to claim its folder finds it gone.
      if (sight(folder).kind !== "exited") await stopKeeper(folder, "timeout");
      removePath(folder);
    }
  }
}

export const lastWords = ({ output, code }: Kept): string => {
  const said = output
    .split("\n")
    .filter((line) => line.trim() && !line.startsWith("hint:"))
    .slice(0, 4)
    .join(" ")
    .slice(0, 400);
  return said === "" ? `exit code ${code}.` : said.replace(/[^.]$/, "$&.");
};

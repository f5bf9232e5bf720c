/** Every call to Git goes through here: judged by exit code, never prompting, and with a deadline. */
import { simpleGit } from "simple-git";
import { Failure } from "../../runtime/errors.ts";
import { dropLockNamedIn } from "./locks.ts";
import { bytesOf, textOf } from "./names.ts";

const deadlineMs = 10 * 60_000;

/** Neither the caller's editor and pager, nor the repository of a hook that called us. */
const inherited = /^(HOME|PATH|TMPDIR|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

export const identity = {
  GIT_AUTHOR_NAME: "CLT Agent",
  GIT_AUTHOR_EMAIL: "clt-agent@localhost",
  GIT_COMMITTER_NAME: "CLT Agent",
  GIT_COMMITTER_EMAIL: "clt-agent@localhost",
};

const fixed = {
  ...identity,
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  // simple-git waits 50 ms after a call that printed nothing; this makes every call print.
  GIT_TRACE: "1",
};

/** Git then exits as it does for an answer, such as that some file was left out or that there is a conflict. */
export const saysDiskIsFull = (output: string): boolean =>
  /No space left on device|Dis[ck] quota exceeded|Out of diskspace/.test(output);

export interface GitOptions {
  /** A private index, so that the person's is never touched. */
  index?: string;
  /** A folder that Git must not look for a repository in, or above. */
  ceiling?: string;
  config?: Record<string, string>;
  stdin?: string;
  /** Exit codes other than 0 that are answers rather than failures. */
  accept?: readonly number[];
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

export async function git(
  cwd: string,
  args: readonly string[],
  { index, ceiling, config = {}, stdin, accept = [] }: GitOptions = {},
): Promise<GitResult> {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
    ...fixed,
    ...(index && { GIT_INDEX_FILE: index }),
    ...(ceiling && { GIT_CEILING_DIRECTORIES: ceiling }),
  };
  let result: GitResult | undefined;
  try {
    await simpleGit({
      baseDir: cwd,
      allowEnvironment: Object.keys(env),
      allowConfig: Object.keys(config),
      config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
      ...(stdin && { input: () => bytesOf(stdin) }),
      abort: AbortSignal.timeout(deadlineMs),
      completion: { onClose: true, onExit: false },
      errors(error, { exitCode, stdOut, stdErr }) {
        const stderr = Buffer.concat(stdErr)
          .toString()
          .replace(/^[\d:.]{15} \S+ +trace: .*\n/gm, "");
        const printed = Buffer.concat(stdOut);
        result = { code: exitCode, stdout: args.includes("-z") ? textOf(printed) : printed.toString(), stderr };
        return exitCode === 0 || (accept.includes(exitCode) && !saysDiskIsFull(stderr))
          ? undefined
          : new Error(stderr.trim() || String(error ?? `exit code ${exitCode}`));
      },
    })
      .env(env)
      .raw([...args]);
  } catch (error) {
    dropLockNamedIn(result?.stderr ?? "");
    throw new Failure(
      "git",
      `git ${args[0]} failed in ${cwd}: ${(error as Error).message.split("\n").slice(0, 5).join(" ")}`,
    );
  }
  if (!result) throw new Error(`git ${args[0]} gave no result`);
  return result;
}

export const gitLine = async (cwd: string, args: readonly string[], options?: GitOptions): Promise<string> =>
  (await git(cwd, args, options)).stdout.replace(/\n$/, "");

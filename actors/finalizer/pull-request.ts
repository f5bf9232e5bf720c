/** Pull requests, through the person's own `gh`. */
import * as z from "zod/mini";
import { branchName } from "../../machines/rules/delivery.ts";
import { completionNote, type Delivering } from "../../machines/rules/work.ts";
import type { PullRequest } from "../../machines/worker/landing.ts";
import { Failure } from "../../runtime/errors.ts";
import { lastWords, type Keepers } from "../git/kept.ts";

const url = z.string().check(z.regex(/^https?:\/\/\S+$/));
const view = z.object({
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  mergeCommit: z.nullish(z.object({ oid: z.string().check(z.regex(/^[\da-f]+$/)) })),
});

async function gh(keepers: Keepers, cwd: string, args: string[], stdin?: string): Promise<string> {
  const ended = await keepers.run(`gh ${args.slice(0, 2).join(" ")}`, ["gh", ...args], { cwd, stdin });
  if (ended.code === 0) return ended.stdout.trim();
  const hint = ended.code === 127 ? "Install the GitHub CLI." : "`gh auth status` shows whether it is logged in.";
  throw new Failure("remote", `gh failed: ${lastWords(ended)}`, hint);
}

function read<T>(schema: z.ZodMiniType<T>, value: () => unknown): T {
  try {
    return schema.parse(value());
  } catch {
    throw new Failure("remote", "gh gave an answer that clt cannot read.", "Check that `gh` is the GitHub CLI.");
  }
}

/** Returns its URL. One that is there already, from before a crash, is not opened again. */
export async function openPullRequest(
  work: Delivering,
  branch: string,
  description: string,
  keepers: Keepers,
): Promise<string> {
  const { root, run, delivery } = work;
  const { remote } = delivery.target;
  const where = [`--repo=${remote?.url}`, `--head=${branch}`];
  const listed = await gh(keepers, root, ["pr", "list", ...where, "--state=all", "--json=url"]);
  const [existing] = read(z.array(z.object({ url })), () => JSON.parse(listed));
  const [title, ...rest] = description.split("\n");
  const body = [rest.join("\n").trim(), completionNote(run)].filter(Boolean).join("\n\n");
  const create = [
    "pr",
    "create",
    ...where,
    `--base=${branchName(remote?.ref ?? "")}`,
    `--title=${title}`,
    "--body-file=-",
  ];
  const printed = existing?.url ?? (await gh(keepers, root, create, body));
  const opened = read(url, () => printed.split("\n").at(-1));
  // The earlier one may be closed already.
  if (delivery.pullRequest && delivery.pullRequest !== opened) {
    await keepers.run("gh pr close", ["gh", "pr", "close", delivery.pullRequest, `--comment=Replaced by ${opened}`], {
      cwd: root,
    });
  }
  return opened;
}

export async function viewPullRequest(root: string, address: string, keepers: Keepers): Promise<PullRequest> {
  const printed = await gh(keepers, root, ["pr", "view", address, "--json=state,mergeCommit"]);
  const { state, mergeCommit } = read(view, () => JSON.parse(printed));
  return state === "MERGED"
    ? { state: "merged", commit: mergeCommit?.oid ?? null }
    : { state: state === "OPEN" ? "open" : "closed" };
}

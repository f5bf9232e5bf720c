import { branchName } from "../../../machines/rules/delivery.ts";
import { changesOf } from "../../../machines/rules/work.ts";
import { Failure } from "../../../runtime/errors.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { patchOf } from "../../git/diffs.ts";
import { redactor } from "../../redact.ts";
import { runFolder } from "../../state/paths.ts";
import { readRun } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import { ranAs, runNumbered, Standing } from "../runs/standing.ts";
import { pastRun } from "./history.ts";
import type { InputOf } from "./index.ts";

export async function receipt(input: InputOf<"receipt">, call: Call) {
  const { root } = call;
  await reviveDaemon(call);
  const id = ranAs(new Standing(call).find(input.task), root);
  const number = runNumbered(root, id, input.run);
  const record = readRun(root, id, number);
  const [summary] = record ? pastRun(record) : [];
  const run = record?.work.run;
  if (!record || !run || !summary) throw new Failure("not-found", `Run ${number} of task ${id} has no record.`);

  const { work } = record;
  const redact = redactor(call.env);
  const { access, verify } = run.plan.settings;
  const { agent, profile, model, effort } = work.using ?? run.plan.settings;
  const target = work.delivery?.target;
  return {
    ...summary,
    title: redact(summary.title),
    reason: redact(summary.reason),
    ranBy: run.plan.type === "agent" ? { agent, profile, model, effort, access } : null,
    runner: run.plan.settings.runner ?? "local",
    reverts: work.reverts?.commit ?? null,
    criteria: run.plan.criteria.map(redact),
    report: run.report,
    /** The task's closed threads, of this run and those before it. */
    threads: (work.threads ?? [])
      .filter(({ open }) => !open)
      .map(({ id, posts }) => ({ id, posts: posts.map(({ from, text, at }) => ({ from, text: redact(text), at })) })),
    approved: run.approved,
    verify: verify.map(redact),
    failedCheck: run.checks?.failed ? redact(`${run.checks.failed.command} ${run.checks.failed.how}`) : null,
    // Git drops the trees of a task that landed long ago.
    diffstat: redact(await patchOf(root, changesOf(work), "--stat").catch(() => "")),
    git: work.placement.git,
    branch: target ? branchName(target.remote?.ref ?? target.branch) : null,
    pullRequest: work.delivery?.pullRequest ?? null,
    folder: runFolder(root, id, work.generation),
  };
}

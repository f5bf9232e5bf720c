import { hasTurn } from "../../../machines/rules/status.ts";
import { Failure } from "../../../runtime/errors.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { changedFiles, dropIndexes, patchOf, snapshot } from "../../git/snapshots.ts";
import { redactor } from "../../redact.ts";
import { latestRun } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { ranAs, Standing } from "./standing.ts";

export async function diff({ task, stat }: InputOf<"diff">, call: Call) {
  const { root } = call;
  await reviveDaemon(call);
  const target = new Standing(call).find(task);
  const id = ranAs(target, root);
  let spans = latestRun(root, id)?.work.spans ?? [];
  const last = spans.at(-1);
  if (!last)
    throw new Failure(
      "no-repository",
      `"${target.title}" ran outside a Git repository, so its changes were not recorded.`,
      "`git init` makes that possible for later tasks.",
    );

  const { started } = target.readiness;
  // The daemon's own index is in use by the running task.
  if (started && (hasTurn(started) || started.phase === "subtasks") && !call.daemon) {
    try {
      spans = [...spans.slice(0, -1), { from: last.from, to: (await snapshot(root)) ?? last.to }];
    } finally {
      dropIndexes(root);
    }
  }
  const [files, patch] = await Promise.all([
    changedFiles(root, spans),
    patchOf(root, spans, stat ? "--stat" : "--patch"),
  ]);
  return { id, files, diff: redactor(call.env)(patch) };
}

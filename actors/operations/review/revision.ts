/** A patch as a person is shown it, and what ties their verdict to it. */
import type { Span } from "../../../machines/rules/delivery.ts";
import { Failure } from "../../../runtime/errors.ts";
import { digest } from "../../board/digest.ts";
import { changedFiles, patchOf } from "../../git/diffs.ts";
import { redactorOfRun } from "../../guardian/run-log.ts";
import type { Call } from "../operation.ts";

/** The secrets of each of `runs` are masked. */
export async function shownPatch(
  spans: readonly Span[],
  runs: readonly { id: string; generation: number }[],
  stat: boolean | undefined,
  { root, env }: Call,
) {
  const [files, patch] = await Promise.all([
    changedFiles(root, spans),
    patchOf(root, spans, stat ? "--stat" : "--patch"),
  ]);
  const diff = runs.reduce((text, { id, generation }) => redactorOfRun(root, id, generation, env)(text), patch);
  return { files, diff, revision: digest(spans.map(({ from, to }) => `${from} ${to}`).join()).slice(0, 12) };
}

export function requireRevision(expected: string, { revision }: { revision: string }): void {
  if (revision === expected) return;
  const message = "The changes are no longer the ones that you saw, so nothing was decided.";
  throw new Failure("stale", message, "Look at the diff again.");
}

/** What a run leaves in the memory without being asked: how it ended, and what went wrong on the way. */
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { listed } from "../../machines/rules/delivery.ts";
import { originOf, type Origin } from "../../machines/rules/memory.ts";
import { changesOf, completionNote, type Run, type Work } from "../../machines/rules/work.ts";
import { fileSource, tailOf } from "../../runtime/lines.ts";
import { changedFiles } from "../git/diffs.ts";
import { labelIn } from "../guardian/run-log.ts";
import type { Redact } from "../redact.ts";
import { runFolder } from "../state/paths.ts";
import { clipped, unlanded, type Draft } from "./note.ts";

const tailBytes = 16 << 10;

export const originOfRun = ({ id, generation, using }: Work, { plan }: Run): Origin =>
  originOf(id, generation, plan, using?.agent);

/** Null while it has come to no end worth recording. */
export function outcomeOf({ title, next, reverts, delivery }: Work, run: Run): string | null {
  const task = `"${clipped(title, 160)}"`;
  if (reverts) return next.kind === "finish" ? `${task} was reverted, so its change is gone.` : null;
  if (next.kind === "release" && !delivery?.landed) return `${task} ${unlanded}`;
  if (next.kind === "finish") return `${task} is done. ${completionNote(run)}`;
  if (next.kind !== "wait" || next.phase === "stopped") return null;
  return next.phase === "blocked"
    ? `${task} was blocked. ${next.reason}`
    : `${task} went to review. ${run.report ?? next.reason}`;
}

/** The line of a check's output that most likely names the fault. */
function tellingLine(output: string): string {
  const lines = stripVTControlCharacters(output).trim().split("\n");
  return lines.find((line) => /(error|exception)\b.*:|\bFAIL|✗|✖|^not ok|panicked/i.test(line)) ?? lines.at(-1) ?? "";
}

const failedCheck = (command: string, said: string): string =>
  `The check \`${clipped(command, 200)}\` failed${said ? `: ${said}` : "."}`;

export const checkIn = (text: string): string | undefined => /^The check `(.+?)` failed[:.]/.exec(text)?.[1];

async function failedChecks({ root, id, generation }: Work, run: Run, redact: Redact): Promise<string[]> {
  const failed = run.processes.filter(
    ({ step, end, cut }) =>
      run.plan.workflow.steps[step]?.kind === "checks" && end.kind === "exited" && end.code !== 0 && !cut,
  );
  return Promise.all(
    failed.map(async ({ name }) => {
      const folder = join(runFolder(root, id, generation), name);
      const output = redact(await tailOf(fileSource(join(folder, "stdout")), tailBytes));
      const command = redact(labelIn(folder)?.title ?? name);
      return failedCheck(command, clipped(tellingLine(output), 200));
    }),
  );
}

export async function recordsOf(work: Work, run: Run, redact: Redact): Promise<Draft[]> {
  const { root, next } = work;
  const outcome = outcomeOf({ ...work, title: redact(work.title) }, run);
  if (outcome === null) return [];
  const files = await changedFiles(root, changesOf(work)).catch(() => []);
  const changed = files.length > 0 ? ` Changed: ${listed(files)}.` : "";
  const checks = await failedChecks(work, run, redact);
  const blocker = next.kind === "wait" && next.phase === "blocked" && !run.checks?.failed ? [next.reason] : [];
  // A time that does not depend on when this is called makes a repeat the same line.
  const common = { origin: originOfRun(work, run), at: run.processes.at(-1)?.at ?? run.startedAt };
  return [
    ...[...checks, ...blocker].map((text): Draft => ({ type: "setback", text: clipped(redact(text)), ...common })),
    { type: "summary", text: clipped(clipped(redact(outcome), 500) + redact(changed)), ...common },
  ];
}

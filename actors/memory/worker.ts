/** All that a worker does with the memory. A memory that cannot be read or written never holds up a task. */
import { existsSync, statSync } from "node:fs";
import { originOf } from "../../machines/rules/memory.ts";
import type { Plan, Work } from "../../machines/rules/work.ts";
import type { Remembrance } from "../../machines/worker/postings.ts";
import { explain, isTrouble } from "../../runtime/errors.ts";
import { redactorOfRun } from "../guardian/run-log.ts";
import type { Env } from "../redact.ts";
import { askHandoff, queryOf } from "./ask-handoff.ts";
import { archiveOldRecords } from "./compact.ts";
import { addNotes, pathOf, withLock } from "./files.ts";
import { isOpen, readMemory } from "./memory.ts";
import { clipped, isRecord, taskOf, type Draft } from "./note.ts";
import { originOfRun, recordsOf } from "./summary.ts";
import { isWatched, watchFor } from "./watch.ts";

const runsBytesMax = 2 << 20;

async function unlessUnusable<T>(root: string, use: () => Promise<T>): Promise<T | null> {
  try {
    return await use();
  } catch (error) {
    if (!isTrouble(error)) throw error;
    console.error(`The memory of ${root}: ${explain(error)}`);
    return null;
  }
}

async function handoffFor({ root, id }: Work, { type, body, criteria, goal, settings }: Plan, env: Env) {
  if (type !== "agent" || settings.memoryTokens === 0) return undefined;
  if (!existsSync(pathOf(root, "project")) && !existsSync(pathOf(root, "runs"))) return undefined;
  const query = queryOf({ body, criteria }, goal);
  const answer = await unlessUnusable(root, () =>
    askHandoff({ root, query, task: id, budget: settings.memoryTokens, env }),
  );
  if (!answer) return "# Memory\n\nThis project's notes could not be read. Say so in your report.";
  return answer.text || undefined;
}

/** The plan of a new run, with its handoff. */
export async function withMemory(work: Work, plan: Plan, env: Env): Promise<Plan> {
  const earlier = work.run?.plan;
  // The new run may resume the session that has read the outside text.
  const outside = plan.source !== undefined || earlier?.memory?.outside;
  const handoff = await handoffFor(work, plan, env);
  return { ...plan, memory: handoff || outside ? { handoff, outside } : undefined };
}

/** Call it before an agent starts in the person's checkout. */
export async function watchMemory({ root, id }: Work, generation: number, plan: Plan): Promise<void> {
  await unlessUnusable(root, () => withLock(root, () => watchFor(root, originOf(id, generation, plan))));
}

function addToRuns(root: string, drafts: readonly Draft[]): void {
  addNotes(root, "runs", drafts);
  if ((statSync(pathOf(root, "runs"), { throwIfNoEntry: false })?.size ?? 0) > runsBytesMax) archiveOldRecords(root);
}

/** The guardian has redacted them. */
export async function remember(root: string, notes: readonly Remembrance[]): Promise<void> {
  const drafts = notes.map((note) => ({ ...note, text: clipped(note.text) })).filter(({ text }) => text);
  if (drafts.length > 0) await unlessUnusable(root, () => withLock(root, () => addToRuns(root, drafts)));
}

/** What a reverted task's runs noted goes with its change, unless a person has kept it. */
const withdrawals = ({ root, id }: Work, [summary]: readonly Draft[]): Draft[] =>
  readMemory(root)
    .filter((note) => note.shelf === "runs" && isOpen(note) && !isRecord(note) && taskOf(note) === id)
    .map((note) => ({
      origin: note.origin,
      at: summary?.at ?? null,
      type: "resolved",
      text: `Reverted: ${clipped(note.text, 200)}`,
      closes: note.id,
    }));

/** For a run that has ended or waits. Safe to repeat. */
export async function rememberRun(work: Work, env: Env): Promise<void> {
  const { root, id, generation, run } = work;
  if (!run || (run.plan.type !== "agent" && !work.reverts)) return;
  await unlessUnusable(root, async () => {
    const records = await recordsOf(work, run, redactorOfRun(root, id, generation, env));
    await withLock(root, () => {
      if (records.length > 0) addToRuns(root, [...records, ...(work.reverts ? withdrawals(work, records) : [])]);
      if (isWatched(root, originOfRun(work, run).by)) watchFor(root, null);
    });
  });
}

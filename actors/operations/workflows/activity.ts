/** What has happened, from the records of runs. */
import { statSync } from "node:fs";
import { asks } from "../../../machines/rules/readiness.ts";
import type { Run } from "../../../machines/rules/work.ts";
import { explain, Failure } from "../../../runtime/errors.ts";
import { readText } from "../../../runtime/files.ts";
import { projectAt } from "../../config/registry.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import { projectPath } from "../../state/paths.ts";
import { checkpointedTasks, readRun, runIndexPath, type RunRecord } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import { endOf, outcomeOf, trailOf } from "../review/history.ts";
import { timeAgo } from "../span.ts";
import type { InputOf } from "./index.ts";

type Happening = { at: number } & (
  | { kind: "run-started"; workflow: string; from: Run["from"] | null }
  | { kind: "step-started"; step: string }
  | { kind: "step-ended"; step: string; result: string; durationMs: number }
  | { kind: "run-ended"; result: string; reason: string; durationMs: number }
);

export type Event = Happening & { project: string; id: string; run: number; title: string };

/** Of the runs that ended in the period. */
export interface PassRate {
  project: string;
  root: string;
  passed: number;
  failed: number;
  /** Those that wait for a person, were stopped or were sent back: neither passed nor failed. */
  other: number;
  /** Of those that passed or failed, from 0 to 1. */
  rate: number | null;
}

export interface Activity {
  since: number;
  until: number | null;
  /** Oldest first. */
  events: Event[];
  /** How many earlier ones the limit left out. */
  more: number;
  projects: PassRate[];
}

/** A file's time can lag the clock. */
const stampSlackMs = 2_000;

/** A run that began long ago may have ended just now, so each is considered, but an old record costs only a `stat`. */
function* recordsSince(root: string, since: number): Generator<RunRecord> {
  const live = new Set(checkpointedTasks(root));
  const runs = projectPath(root, "runs");
  for (const line of new Set(readText(runIndexPath(root))?.split("\n"))) {
    const [task = "", generation] = line.split("/");
    if (generation === undefined) continue;
    const writtenAt = live.has(task)
      ? Infinity
      : statSync(`${runs}/${line}/run.json`, { throwIfNoEntry: false })?.mtimeMs;
    const record = (writtenAt ?? 0) + stampSlackMs >= since && readRun(root, task, Number(generation));
    if (record) yield record;
  }
}

function* happeningsOf(record: RunRecord, run: Run): Generator<Happening> {
  const { startedAt, plan, from = null } = run;
  yield { at: startedAt, kind: "run-started", workflow: plan.workflow.name ?? "default", from };
  const trail = trailOf(run);
  let enteredAt = startedAt;
  for (const { step, result, at } of trail) {
    // A step that has spent its visits is not entered.
    if (result !== "exhausted") yield { at: enteredAt, kind: "step-started", step };
    yield { at, kind: "step-ended", step, result, durationMs: at - enteredAt };
    enteredAt = at;
  }
  const { next } = record.work;
  const hasLeft =
    next.kind !== "step" && (run.landing || trail.findLast(({ result }) => result !== "exhausted")?.step === run.step);
  if (run.entered && !hasLeft) yield { at: run.entered.at, kind: "step-started", step: run.step };
  const at = endOf(record);
  const { outcome, reason } = outcomeOf(record.work, run);
  // A poll, or a run that waits out a limit, goes on by itself.
  if (at !== null && outcome !== "waiting")
    yield { at, kind: "run-ended", result: outcome, reason, durationMs: at - startedAt };
}

function passRate(project: string, root: string, events: readonly Event[]): PassRate {
  const ends = events.filter((event) => event.kind === "run-ended");
  const passed = ends.filter(({ result }) => result === "done").length;
  const failed = ends.filter(
    ({ result, reason }) => result === "failed" || (result === "blocked" && !reason.startsWith(asks)),
  ).length;
  return {
    project,
    root,
    passed,
    failed,
    other: ends.length - passed - failed,
    rate: passed + failed > 0 ? passed / (passed + failed) : null,
  };
}

function eventsOf(project: string, root: string, since: number, until: number): Event[] {
  const events: Event[] = [];
  for (const record of recordsSince(root, since)) {
    const { id, generation, title, run } = record.work;
    for (const happening of run ? happeningsOf(record, run) : [])
      if (happening.at >= since && happening.at <= until)
        events.push({ project, id, run: generation, title, ...happening });
  }
  return events;
}

async function projectsOf(all: boolean | undefined, call: Call): Promise<{ root: string; name: string }[]> {
  if (all) return (await import("../supervisor/overview.ts")).allProjects(call);
  await reviveDaemon(call);
  return [projectAt(call.root)];
}

export async function activity(input: InputOf<"activity">, call: Call): Promise<Activity> {
  const until = input.until === undefined ? null : timeAgo(input.until, "--until");
  const since = input.since === undefined ? (until ?? Date.now()) - 24 * 3_600_000 : timeAgo(input.since);
  if (until !== null && until < since)
    throw new Failure(
      "usage",
      "--until is earlier than --since.",
      "Both count back from now, as in --since 3d --until 1d.",
    );
  const found = (await projectsOf(input.all, call)).flatMap(({ root, name }) => {
    try {
      const events = eventsOf(name, root, since, until ?? Infinity);
      return input.all && events.length === 0 ? [] : { events, rate: passRate(name, root, events) };
    } catch (error) {
      if (!input.all) throw error;
      call.warn?.(`${name} is left out. ${explain(error)}`);
      return [];
    }
  });
  const events = input.rates ? [] : found.flatMap((project) => project.events).sort((a, b) => a.at - b.at);
  const more = Math.max(events.length - (input.limit ?? 200), 0);
  return { since, until, events: events.slice(more), more, projects: found.map(({ rate }) => rate) };
}

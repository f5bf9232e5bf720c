/** The morning page. */
import { shellWord } from "../../../machines/rules/lanes.ts";
import { asks } from "../../../machines/rules/readiness.ts";
import { isStacked } from "../../../machines/rules/stack.ts";
import type { TaskStatus } from "../../../machines/rules/status.ts";
import type { Tokens } from "../../../machines/rules/usage.ts";
import { explain } from "../../../runtime/errors.ts";
import { addressOf } from "../../board/shelf.ts";
import type { Project } from "../../config/registry.ts";
import { readStatus } from "../../state/published.ts";
import { laneNames, viewOf } from "../lanes/list.ts";
import type { Call } from "../operation.ts";
import { explained, Standing, type Explained } from "../runs/standing.ts";
import { timeAgo } from "../span.ts";
import { allProjects } from "../supervisor/overview.ts";
import { recentRuns, type PastRun } from "./history.ts";
import type { InputOf } from "./index.ts";

const runsPerProjectMax = 1_000;

export interface Item extends Pick<Explained, "id" | "title" | "reason"> {
  project: string;
  root: string;
  /** A short word for how it stands. */
  state: string;
  commit: string | null;
  /** Null if that is not known. */
  changedFiles: number | null;
  checks: PastRun["checks"];
  /** Ready to paste, from any folder. */
  next: string | null;
  /** Where its card is, as in `todo 2`, if it has no id. */
  address?: string;
  question?: TaskStatus["question"];
  /** The name of the lane or schedule, if it is about one. */
  lane?: string;
  schedule?: string;
}

export interface Report {
  since: number;
  landed: Item[];
  waiting: Item[];
  failed: Item[];
  running: Item[];
  /** Finished work that is on a lane, and has not landed. */
  stacked: Item[];
  /** Approved schedules, each with its next time. */
  scheduled: (Item & { due: number | null })[];
  /** Projects whose ready tasks do not start, for a reason that is not listed above. */
  stalled: Item[];
  /** Tasks that have not started, and are ready or wait for another. */
  queued: number;
  /** Of the runs that ended since then. `unknown` counts agent runs that reported none. */
  tokens: Tokens & { runs: number; unknown: number };
  /** Of those runs whose tokens all have a price, and how many others there are. */
  cost: { dollars: number; unpriced: number };
}

function firstCommand({ id, status, index, state, reason }: Explained, hasChanges: boolean): string {
  const task = id ?? `${status} ${index}`;
  if (state === "review") return `${hasChanges ? "diff" : "approve"} ${task}`;
  if (reason.startsWith(asks)) return `threads reply ${task} "…"`;
  return state === "running" ? `logs -f ${task}` : `resume ${task}`;
}

/** A lane that waits for a person is one entry, however many tasks it holds. So is a pause of the project. */
function waitsOf(
  standing: Standing,
  { paused }: Project,
  clt: string,
): Pick<Item, "title" | "state" | "reason" | "next" | "lane">[] {
  const lanes = laneNames(standing).flatMap((name) => {
    const { state, reason, tasks } = viewOf(standing, name);
    const isThrough = tasks.some(({ stacked, state }) => stacked && state === "review");
    if (!isThrough && (state !== "paused" || tasks.length === 0)) return [];
    const next = `${clt} lane ${isThrough ? "diff" : "resume"} ${shellWord(name)}`;
    return { title: `Lane ${name}`, state, reason, next, lane: name };
  });
  const pause = { title: "The project", state: "paused", reason: "It is paused.", next: `${clt} agent resume` };
  return paused ? [...lanes, pause] : lanes;
}

function stallOf(standing: Standing, { paused }: Project, clt: string): Pick<Item, "reason" | "next"> | null {
  const { problem, working } = standing.status;
  if (paused || problem !== null) return null;
  const obstacle = standing.obstacle();
  if (obstacle) return { reason: obstacle.reason, next: `${clt} why` };
  const delay = working ? null : standing.delay(undefined);
  return delay && { reason: delay.reason, next: `${clt} ${delay.next ? "run" : "why"}` };
}

function blankItem({ name, root }: Project) {
  return { project: name, root, id: null, commit: null, checks: null, changedFiles: null, next: null };
}

function addProject(page: Report, project: Project, runs: readonly PastRun[], clt: string): void {
  const here = blankItem(project);
  const latest = new Map(runs.toReversed().map((run) => [run.id, run]));
  for (const { id, title, outcome: state, reason, commit, checks, changedFiles } of latest.values()) {
    if (state === "done" || state === "reverted")
      page.landed.push({ ...here, id, title, reason, commit, checks, changedFiles, state, next: `${clt} diff ${id}` });
  }
  const standing = new Standing({ root: project.root, daemon: null });
  const unstarted = standing.open().filter(({ readiness }) => !readiness.started);
  page.queued += unstarted.filter(({ readiness }) => ["ready", "waiting"].includes(readiness.state)).length;
  const stall = unstarted.some(({ readiness }) => readiness.state === "ready") && stallOf(standing, project, clt);
  if (stall) page.stalled.push({ ...here, title: "The queue", state: "stalled", ...stall });
  for (const target of [...standing.started(), ...unstarted.filter(({ readiness }) => readiness.state === "blocked")]) {
    // The id of a card that cannot be read may be another's too.
    const isUnreadable = !!target.card?.error && !target.readiness.started;
    const task = explained(isUnreadable ? { ...target, id: null } : target);
    const { id, title, reason, state } = task;
    const { started } = target.readiness;
    const phase = started?.phase;
    const run = latest.get(id ?? "");
    if (started && isStacked(started) && state !== "done") {
      const commit = started.lane?.stacked?.commit ?? null;
      const checks = run?.checks === "failed" ? "waived" : (run?.checks ?? null);
      const changedFiles = run?.changedFiles ?? null;
      const next = `${clt} diff ${id}`;
      page.stacked.push({ ...here, id, title, reason, state: "stacked", commit, checks, changedFiles, next });
      continue;
    }
    const isStuck = phase === "held" || phase === "paused" || !!started?.question;
    const goesOn = !isStuck && (state === "running" || state === "waiting");
    const hasChanges = run?.type === "goal" || !!started?.lane || run?.changedFiles !== 0;
    const command = firstCommand(goesOn ? { ...task, state: "running" } : task, hasChanges);
    const next = isUnreadable ? null : `${clt} ${command}`;
    const list = goesOn ? page.running : state === "blocked" && run?.failed ? page.failed : page.waiting;
    const address = id === null && target.card ? addressOf(target.card) : undefined;
    const item = { ...here, id, title, reason, state, checks: run?.checks ?? null, next };
    if (state !== "done") list.push({ ...item, address, question: started?.question });
  }
  page.waiting.push(...waitsOf(standing, project, clt).map((wait) => ({ ...here, ...wait })));
  for (const { name, approved, last, next: due } of standing.schedules()) {
    const item = { ...here, title: `Schedule ${name}`, next: `${clt} schedule`, schedule: name };
    const reason = last ? `Its last card: ${last.state}.` : "It has not fired yet.";
    if (approved) page.scheduled.push({ ...item, state: "scheduled", reason, due });
    else page.waiting.push({ ...item, state: "unapproved", reason: "It does not fire until you approve it." });
  }
  const { problem } = standing.status;
  if (problem !== null)
    page.failed.push({ ...here, title: "The project", state: "halted", reason: problem, next: `${clt} why` });
}

export async function report({ since = "24h" }: InputOf<"report">, call: Call): Promise<Report> {
  const tokens = { input: 0, cached: 0, output: 0, runs: 0, unknown: 0 };
  const page: Report = {
    since: timeAgo(since),
    landed: [],
    waiting: [],
    failed: [],
    running: [],
    stacked: [],
    scheduled: [],
    stalled: [],
    queued: 0,
    tokens,
    cost: { dollars: 0, unpriced: 0 },
  };
  const projects = await allProjects(call);
  for (const project of projects) {
    const { root, name, registered } = project;
    const all = await recentRuns(root, runsPerProjectMax);
    const isRecent = ({ endedAt }: PastRun) => (endedAt ?? Infinity) >= page.since;
    const runs = all.filter(isRecent);
    if (!registered && runs.length + readStatus(root).tasks.length === 0) continue;
    for (const { type, outcome, tokens: used, dollars } of runs) {
      if (type !== "agent" || outcome === "running") continue;
      page.cost.dollars += dollars ?? 0;
      page.cost.unpriced += Number(used !== null && dollars === null);
      tokens[used ? "runs" : "unknown"]++;
      for (const kind of ["input", "cached", "output"] as const) tokens[kind] += used?.[kind] ?? 0;
    }
    const isUnique = projects.filter((other) => other.name === name).length === 1;
    const clt = root === call.root ? "clt" : `clt -C ${shellWord(isUnique ? name : root)}`;
    const shown = all.filter((run) => isRecent(run) || (run.outcome !== "done" && run.outcome !== "reverted"));
    try {
      addProject(page, project, shown, clt);
    } catch (error) {
      page.failed.push({ ...blankItem(project), title: "The project", state: "halted", reason: explain(error) });
    }
  }
  return page;
}

/** How a project and its tasks stand, from the board and what the daemon knows. */
import { crowding, takesMore } from "../../../machines/rules/admission.ts";
import { startedReadiness, type Readiness } from "../../../machines/rules/readiness.ts";
import type { ProjectStatus, TaskStatus } from "../../../machines/rules/status.ts";
import { holderOf, survey, type Survey } from "../../../machines/rules/survey.ts";
import type { Card, Place, TaskState } from "../../../machines/rules/task.ts";
import { explain, Failure } from "../../../runtime/errors.ts";
import { addressOf, readBoard, type Board } from "../../board/board.ts";
import { readProject } from "../../config/registry.ts";
import { loadSettings } from "../../config/settings.ts";
import { readLanes, withLaneOptions } from "../../lanes/settings.ts";
import { readTurns } from "../../lanes/turns.ts";
import { closedUntil } from "../../schedules/hours.ts";
import { scheduleViews, type ScheduleView } from "../../schedules/overview.ts";
import { readFinished, readStatus } from "../../state/published.ts";
import { generationsOf, latestRun } from "../../state/runs.ts";
import { ownCard } from "../../worker/cards.ts";
import { placementOf } from "../../worker/placement.ts";
import { awaitedBy } from "../../worker/plan.ts";
import type { Call, TaskRef } from "../operation.ts";

/** A task, which may have outlived its card. */
export interface Target {
  id: string | null;
  title: string;
  card: Card | null;
  readiness: Readiness;
}

/** A task as every command prints it, with why it stands so. `status` and `index` are null if its card is gone. */
export interface Explained {
  status: Place | null;
  index: number | null;
  id: string | null;
  title: string;
  text: string;
  state: TaskState;
  reason: string;
  until: number | null;
  next: string | null;
}

export interface Obstacle {
  reason: string;
  next: string | null;
}

function cardless(task: TaskStatus): Readiness {
  const readiness = startedReadiness(task);
  return { ...readiness, next: [readiness.next, "clt delete TASK to let it go"].filter(Boolean).join("; or ") };
}

export function gone(id: string, title: string): Target {
  return { id, title, card: null, readiness: { state: "idle", reason: "It is no longer on the board." } };
}

export function explained({ id, title, card, readiness }: Target): Explained {
  const { state, reason, next, started } = readiness;
  const address = id ?? (card ? addressOf(card) : "");
  const place = { status: card?.status ?? null, index: card?.index ?? null };
  const until = state === "done" ? null : (started?.until ?? null);
  return {
    ...place,
    id,
    title,
    text: card?.text ?? title,
    state,
    reason,
    until,
    next: next?.replaceAll("TASK", address) ?? null,
  };
}

const commitModeHint = " With `clt agent git-commit enable`, each task gets a worktree and none holds up the rest.";

export class Standing {
  readonly board: Board;
  readonly status: ProjectStatus;
  readonly survey: Survey;
  readonly root: string;

  constructor({ root, daemon }: Pick<Call, "root" | "daemon">) {
    const project = daemon?.tree.project(root);
    this.root = root;
    this.status = daemon && project ? daemon.tree.statusOf(project) : readStatus(root);
    this.board = readBoard(root);
    this.survey = survey({
      cards: this.board.all(),
      started: this.status.tasks,
      finished: readFinished(root),
      now: Date.now(),
      lanes: readLanes(root),
      turns: readTurns(root),
    });
  }

  of(card: Card): Target {
    const judged = this.survey.judge(card);
    const isParked = judged.started?.phase === "stopped" && readProject(this.root)?.parked?.includes(judged.started.id);
    const readiness = isParked
      ? { ...judged, reason: "It is parked while the project is paused.", next: "clt agent resume" }
      : judged;
    return { id: card.id ?? readiness.started?.id ?? null, title: card.title, card, readiness };
  }

  /** For an id that the daemon gave out. Null if nothing is left of the task. */
  byId(id: string): Target | null {
    const started = this.status.tasks.find((task) => task.id === id);
    const card =
      ownCard(this.board, id) ??
      (started && this.board.all().find((one) => this.survey.judge(one).started === started));
    if (card) return this.of(card);
    if (started) return { id, title: started.title, card: null, readiness: cardless(started) };
    const last = /^[\w-]+$/.test(id) ? latestRun(this.root, id) : null;
    return last && gone(id, last.work.title);
  }

  find(ref: TaskRef): Target {
    return ("id" in ref && !this.board.byId(ref.id) && this.byId(ref.id)) || this.of(this.board.find(ref));
  }

  started(): Target[] {
    return this.status.tasks.flatMap(({ id }) => this.byId(id) ?? []);
  }

  /** The cards in Todo and Doing. */
  open(): Target[] {
    return this.board.all().flatMap((card) => (card.status === "todo" || card.status === "doing" ? this.of(card) : []));
  }

  /** None if the settings cannot be read, which `obstacle` reports. */
  schedules(): ScheduleView[] {
    try {
      return scheduleViews(this.root, this.board);
    } catch (error) {
      if (error instanceof Failure) return [];
      throw error;
    }
  }

  holder(): TaskStatus | undefined {
    return holderOf(this.status.tasks, (task) => this.survey.sighting(task));
  }

  /** Why no ready task starts, until a person acts. */
  obstacle(): Obstacle | null {
    const { problem, tasks } = this.status;
    if (problem !== null) return { reason: problem, next: null };
    try {
      loadSettings(this.root, {});
    } catch (error) {
      return { reason: explain(error), next: null };
    }
    const project = readProject(this.root);
    if (project?.paused)
      return {
        reason: `The project is paused${project.parked?.length ? ", with its runs parked" : ""}.`,
        next: "clt agent resume, or clt run --force",
      };
    const paused = tasks.find(({ phase }) => phase === "paused");
    if (paused) return { reason: paused.reason, next: "clt run, once that is put right" };
    const holder = this.holder();
    if (!holder) return null;
    const decide =
      holder.phase === "review"
        ? `clt approve ${holder.id} or clt reject ${holder.id} "reason"`
        : `clt resume ${holder.id}, clt revert ${holder.id} or clt done ${holder.id}`;
    return {
      reason: `"${holder.title}" waits for you with its changes in the checkout, and other tasks would build on them.${loadSettings(this.root, {}).settings.git === "off" ? commitModeHint : ""}`,
      next: `${decide}; or name a task, as in clt run todo 1`,
    };
  }

  /** Why this ready task does not start just now. */
  delay(own: Card | undefined): Obstacle | null {
    const card = own && withLaneOptions(this.root, own);
    const { tasks, working } = this.status;
    const { settings } = loadSettings(this.root, {});
    const awaited = card && awaitedBy(tasks, {}, settings, process.env)(card);
    const resting = awaited ?? tasks.find(({ phase }) => phase === "resting");
    const crowded =
      card && crowding(tasks, placementOf(card, settings, {}, false, this.survey.lanes), settings.parallel);
    if (crowded) return { reason: crowded, next: null };
    if (resting && (awaited || !takesMore(tasks, settings.parallel)))
      return { reason: `"${resting.title}" comes first. ${resting.reason}`, next: null };
    const opensAt = !working && readProject(this.root)?.registered ? closedUntil(settings.hours, Date.now()) : null;
    if (opensAt !== null)
      return {
        reason: `It is outside the project's working hours, until ${new Date(opensAt).toLocaleString("en-GB")}.`,
        next: "clt run",
      };
    return working ? null : { reason: "Nothing is working through this board.", next: "clt run" };
  }
}

export function refusal(target: Target, what: string): Failure {
  const { reason, next } = explained(target);
  return new Failure(
    "not-possible",
    `"${target.title}" ${what}. ${reason}`,
    next === null ? undefined : `Next: ${next}`,
  );
}

/** The id under which a task's runs are kept. */
export function ranAs(target: Target, root: string): string {
  if (target.id !== null && (generationsOf(root, target.id).length > 0 || target.readiness.started?.generation))
    return target.id;
  throw new Failure(
    "not-found",
    `"${target.title}" has no run on record.`,
    "`clt history` lists the runs that are kept.",
  );
}

/** The run that a person named by its number, or else the latest. */
export function runNumbered(root: string, id: string, wanted: number | undefined): number {
  const runs = generationsOf(root, id);
  if (wanted === undefined || runs.includes(wanted)) return wanted ?? runs.at(-1) ?? 1;
  throw new Failure("not-found", `Task ${id} has no run ${wanted}.`, `Its runs are: ${runs.join(", ") || "none yet"}.`);
}

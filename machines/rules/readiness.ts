import { dependencyWaits } from "./dependencies.ts";
import { Lanes } from "./lanes.ts";
import { isStacked, onItsLane, type Lane } from "./stack.ts";
import type { Finished, Phase, TaskStatus } from "./status.ts";
import { isDone, type Card, type TaskState } from "./task.ts";

export interface Readiness {
  state: TaskState;
  reason: string;
  /** The command that would move the task on, with `TASK` standing for its address. */
  next?: string;
  /** The started task that this card is, also when the card has lost its id. */
  started?: TaskStatus;
  /** Only a person's `clt run TASK` may start it. */
  onRequest?: true;
}

export interface Facts {
  /** Every card of the project, nested and archived ones too, in board order. */
  cards: readonly Card[];
  started: readonly TaskStatus[];
  finished: readonly Finished[];
  now: number;
  /** What a person has chosen for each lane, and when each last ran. */
  lanes?: readonly Lane[];
  turns?: ReadonlyMap<string, number>;
}

export const asks = "It asks: ";

/** How the note on a reverted card begins. */
export const reverted = "Reverted";

const byPhase: Record<Phase, Omit<Readiness, "reason">> = {
  queued: { state: "waiting" },
  waiting: { state: "waiting" },
  resting: { state: "waiting", next: "clt resume TASK to try now, or clt stop TASK" },
  paused: { state: "waiting", next: "clt run, once that is put right" },
  held: { state: "waiting", next: "clt resume TASK to try now" },
  running: { state: "running", next: "clt logs -f TASK" },
  subtasks: { state: "running" },
  review: { state: "review", next: 'clt diff TASK, then clt approve TASK or clt reject TASK "reason"' },
  blocked: { state: "blocked", next: "clt resume TASK" },
  stopped: { state: "stopped", next: "clt resume TASK" },
};

export const startedReadiness = (task: TaskStatus): Readiness => ({
  ...byPhase[task.phase],
  ...(task.question &&
    task.reason.startsWith(asks) && { next: `clt threads reply ${task.question.thread} "your answer"` }),
  reason: task.reason,
  started: task,
});

/** The one answer to "may this card run, and if not, why", shared by scheduling, `list` and `why`. */
export function readiness(facts: Facts): ((card: Card) => Readiness) & { lanes: Lanes } {
  const { cards, started, finished, now } = facts;
  const startedAs = recognise(cards, started);
  const finishedAs = recognise(cards, finished, startedAs);
  const dependencyWait = dependencyWaits(cards, (card, other) => lanes.buildsOn(card, other));
  const lanes: Lanes = new Lanes(facts, startedAs, dependencyWait);

  const judge = (card: Card): Readiness => {
    const task = startedAs.get(card);
    if (task?.lane && isStacked(task) && !isDone(card)) {
      const { state, reason, next } = lanes.outlook(task.lane.name);
      return { state, reason: `${onItsLane}${task.lane.branch}. ${reason}`, next, started: task };
    }
    if (task && !isDone(card)) return startedReadiness(task);
    if (isDone(card)) {
      return { state: "done", reason: card.note?.kind === "COMPLETED" ? card.note.text : "It is done.", started: task };
    }
    const held = heldByItsText(card, now);
    if (held) return held;
    if (card.status === "backlog") {
      return { state: "idle", reason: "It is in Backlog.", next: "clt status TASK todo" };
    }
    if (card.status === "doing") return inDoing(card);
    if (finishedAs.has(card) && finishedAs.get(card)?.fingerprint === card.fingerprint) {
      const reason =
        "It already ran, as far as its text shows: git stash or a branch switch may have put back an older board.";
      return { state: "waiting", reason, next: "clt done TASK, or clt run TASK to run it again", onRequest: true };
    }
    if (/^\/goal\s*$/.test(card.body)) {
      return { state: "blocked", reason: "/goal has no objective after it.", next: 'clt edit TASK "/goal …"' };
    }
    const wait = dependencyWait(card);
    if (wait) return (wait.on && lanes.awaitsLanding(card, wait.on)) ?? { state: "waiting", reason: wait.reason };
    const inLane = lanes.wait(card);
    if (inLane) return inLane;
    if (card.parent && startedAs.get(card.parent)?.phase !== "subtasks") {
      return { state: "waiting", reason: `Its goal "${card.parent.title}" is not running.`, onRequest: true };
    }
    return { state: "ready", reason: "It is ready." };
  };
  return Object.assign(judge, { lanes });
}

function heldByItsText(card: Card, now: number): Readiness | null {
  if (card.error) return { state: "blocked", reason: card.error };
  if (card.stopped) {
    const isReverted = card.note?.kind === "UNBLOCKED" && card.note.text.startsWith(reverted);
    const reason = isReverted ? "It was reverted, and does not run again until you say so." : "It was stopped.";
    return { state: "stopped", reason, next: "clt resume TASK" };
  }
  if (card.claim && (card.claim.expiresAt ?? Infinity) > now) {
    return {
      state: "waiting",
      reason: `It is claimed by ${card.claim.owner ?? "a person"}.`,
      next: "clt handoff TASK",
    };
  }
  if (card.note?.kind === "BLOCKED") {
    return { state: "blocked", reason: card.note.text || "It has a blocked note.", next: "clt resume TASK" };
  }
  return null;
}

function inDoing(card: Card): Readiness {
  // Whatever we start has an id, so a session without one was begun by the original clt.
  if (card.session && card.id === null) return { state: "ready", reason: "Its session will be resumed." };
  if (card.note?.kind === "REVIEW") return { ...byPhase.review, reason: card.note.text };
  const reason = "It is in Doing with no run, so it is left to whoever put it there.";
  return { state: "idle", reason, next: "clt run TASK", onRequest: true };
}

/** Pairs tasks with their cards: by id, or else, when Git has put back a card from before it had one, by text. */
function recognise<T extends Finished>(cards: readonly Card[], tasks: readonly T[], taken?: Map<Card, unknown>) {
  const found = new Map<Card, T>();
  if (tasks.length === 0) return found;
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const missing = new Map(byId);
  for (const card of cards) {
    const task = card.id === null ? undefined : byId.get(card.id);
    if (!task) continue;
    found.set(card, task);
    missing.delete(task.id);
  }
  if (missing.size === 0) return found;
  const byText = new Map<string, T[]>();
  for (const task of missing.values()) byText.set(task.fingerprint, [...(byText.get(task.fingerprint) ?? []), task]);
  for (const card of cards) {
    if (card.id !== null || taken?.has(card)) continue;
    const task = byText.get(card.fingerprint)?.shift();
    if (task) found.set(card, task);
  }
  return found;
}

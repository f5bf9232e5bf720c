import type { Entries, Reading, SchedulerEffects, SchedulerResult } from "../../machines/scheduler.ts";
import { explain, Failure, isTrouble } from "../../runtime/errors.ts";
import { readBoard } from "../board/board.ts";
import { editBoard } from "../board/write.ts";
import { readProject } from "../config/registry.ts";
import { loadShared } from "../config/settings.ts";
import type { Performers, Surroundings } from "../surroundings.ts";
import { addCard, cardId, clearOld, wasMade } from "./cards.ts";
import { runErrand } from "./errands.ts";
import { outcomeOf, timesFor } from "./readings.ts";
import { covers, readApprovals, readEntries, writeEntries } from "./records.ts";
import { isErrand } from "./schedule.ts";

/** The board will never take such a card. Any other failure is waited out. */
const refusals = ["usage", "empty", "too-large"];

/** `clt why` says what cannot be read, and the scheduler is woken when that changes. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!isTrouble(error)) throw error;
    return undefined;
  }
}

const schedulesOf = (root: string) => unlessUnreadable(() => loadShared(root).schedules);

function errandNamed(root: string, name: string) {
  const schedule = schedulesOf(root)?.get(name);
  return covers(readApprovals(root).get(name), schedule) && isErrand(schedule) ? schedule : undefined;
}

function readingsOf(root: string, entries: Entries, around: Surroundings): Record<string, Reading> {
  const schedules = schedulesOf(root);
  const known = new Map(Object.entries(entries));
  const openTask = (name: string) => (known.get(name)?.last?.end === null && known.get(name)?.last?.task) || null;
  const board = [...known.keys()].some(openTask) && unlessUnreadable(() => readBoard(root));
  const readings = [...readApprovals(root)].map(([name, approval]): [string, Reading] => {
    const [entry, schedule, task] = [known.get(name), schedules?.get(name), openTask(name)];
    const outcome = board && task !== null ? outcomeOf(root, task, board, around.tasksOf(root)) : null;
    if (!covers(approval, schedule))
      return [name, { since: entry?.since ?? 0, limit: null, due: null, next: entry?.next ?? null, outcome }];
    const times = timesFor(schedule, approval, entry, Date.now());
    return [name, { since: approval.at, limit: schedule.limit ?? 1, ...times, outcome }];
  });
  return Object.fromEntries(readings);
}

const makeCard = ({ root, name, fire, cards }: SchedulerEffects["fire"]) =>
  editBoard(root, (editor): SchedulerResult => {
    const task = cardId(name, fire);
    const fired = { type: "fired", name, task, cards } as const;
    if (!wasMade(root, editor.board, task)) {
      // A crash can put any length of time between the decision and this.
      const schedule = schedulesOf(root)?.get(name);
      if (!covers(readApprovals(root).get(name), schedule) || isErrand(schedule))
        return { ...fired, refusal: "The schedule was changed before its card was made." };
      try {
        addCard(editor, task, schedule);
      } catch (error) {
        if (!(error instanceof Failure && refusals.includes(error.code))) throw error;
        return { ...fired, refusal: `The board refused its card: ${explain(error)}` };
      }
    }
    return { ...fired, cards: clearOld(root, editor, [...new Set([...cards, task])]) };
  });

export const schedulerEffects = (around: Surroundings): Performers<SchedulerEffects, SchedulerResult> => ({
  look({ root, entries }) {
    const project = unlessUnreadable(() => readProject(root));
    const served = around.serving && project?.registered === true && !project.paused;
    const recorded = entries ? undefined : readEntries(root);
    const readings = readingsOf(root, entries ?? recorded ?? {}, around);
    return { type: "looked", look: { served, readings, recorded } };
  },

  record({ root, entries }) {
    writeEntries(root, entries ?? {});
    return { type: "recorded" };
  },

  fire(params) {
    const { root, name, fire } = params;
    return errandNamed(root, name) ? { type: "cardless", name, key: fire.key } : makeCard(params);
  },

  async errand({ root, name, key }, { signal }) {
    const ended = (state: "done" | "dropped", reason: string) =>
      ({ type: "ended", name, key, end: { state, reason } }) as const;
    const schedule = errandNamed(root, name);
    if (!schedule) return ended("dropped", "The schedule was changed before it began.");
    try {
      const means = { root, env: around.envOf(root, null) ?? {}, signal, hidden: around.hidden };
      return ended("done", (await runErrand(schedule, means)).report);
    } catch (error) {
      // Its next time tries again.
      if (!(error instanceof Failure)) throw error;
      return ended("dropped", explain(error));
    }
  },
});

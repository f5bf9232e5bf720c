/** One project's schedules: decides when each gets a card. From then on the card is a task like any other. */
import { assign, setup } from "xstate";
import { arm, disarm, effect, hostActions, type Stamped } from "./actions.ts";
import type { TaskState } from "./rules/task.ts";

/**
 * How a schedule's card stands. `stacked`: its work is finished, and waits for its lane to land. `dropped`: it never
 * reached the board, or a person took it away.
 */
export interface Outcome {
  state: Exclude<TaskState, "idle"> | "stacked" | "dropped";
  reason: string;
}

export interface Fire {
  /** The time that it was due, or the id of a person's call. With `count`, it names the card. */
  key: string;
  at: number;
  /** It is at its `count`th card, and makes at most `limit`, one after another. */
  count: number;
  limit: number;
  /** Null while the card is owed. */
  task: string | null;
  /** Null until the card is done, stacked or dropped. Until then the schedule makes no other. */
  end: Outcome | null;
}

export interface Entry {
  /** When a person approved the version that `next` was worked out from. */
  since: number;
  next: number | null;
  last: Fire | null;
  /** Times that have come since the last fire, while its card was open. */
  skipped: number;
  /** Its latest cards, oldest first. Older ones are cleared from Done. */
  cards: string[];
}

export type Entries = Record<string, Entry>;

export interface Reading {
  since: number;
  /** Null if clt.toml does not hold the approved version just now. */
  limit: number | null;
  /** The first time that has come and has not been dealt with, however many more have come since. */
  due: number | null;
  next: number | null;
  /** Of its card, if that was open and the board could be read. */
  outcome: Outcome | null;
}

export interface Look {
  /** Whether this daemon fires the project's schedules by itself. */
  served: boolean;
  /** For each approved schedule. */
  readings: Record<string, Reading>;
  /** What was last recorded, for a scheduler that is new or that the store has lost. */
  recorded?: Entries;
}

export interface SchedulerContext {
  root: string;
  entries: Entries | null;
  /** Fires that a person has asked for. */
  requests: { name: string; key: string }[];
  /** Something may have changed since the look under way began. */
  again: boolean;
  unrecorded: boolean;
  /** The schedules whose import or discovery is under way. */
  errands?: string[];
}

export type SchedulerRequest = { type: "wake" } | { type: "run"; name: string; key: string };

export type SchedulerResult =
  | { type: "looked"; look: Look }
  | { type: "recorded" }
  | { type: "fired"; name: string; task: string; cards: string[]; refusal?: string }
  /** It is an import or a discovery, which leaves no card to follow. */
  | { type: "cardless"; name: string; key: string }
  | { type: "ended"; name: string; key: string; end: Outcome };

export interface SchedulerEffects {
  look: Pick<SchedulerContext, "root" | "entries">;
  record: Pick<SchedulerContext, "root" | "entries">;
  fire: { root: string; name: string; fire: Fire; cards: string[] };
  errand: { root: string; name: string; key: string };
}

export const isOpen = (fire: Fire | null | undefined): fire is Fire => fire?.end === null;

const newFire = (key: string, at: number, limit: number): Fire => ({ key, at, count: 1, limit, task: null, end: null });

/** A card that needs a person ends the series, so that their answer, days later, sets nothing more going. */
function followed(fire: Fire | null, outcome: Outcome | null, mayGoOn: boolean): Fire | null {
  if (!isOpen(fire) || !outcome || ["ready", "waiting", "running"].includes(outcome.state)) return fire;
  const isThrough = outcome.state === "done" || outcome.state === "stacked";
  if (isThrough && mayGoOn && fire.count < fire.limit) return { ...fire, count: fire.count + 1, task: null };
  return { ...fire, limit: fire.count, end: isThrough || outcome.state === "dropped" ? outcome : null };
}

function advanced(old: Entry | undefined, reading: Reading, served: boolean, asked: string | undefined, at: number) {
  const { since, limit, due, next, outcome } = reading;
  const mayFire = served && limit !== null;
  const last = followed(old?.last ?? null, outcome, mayFire);
  const entry: Entry = { skipped: 0, cards: [], ...old, since, last, next: mayFire ? next : (due ?? next) };
  const isDue = mayFire && due !== null;
  if (isOpen(last)) return { ...entry, skipped: entry.skipped + Number(isDue) };
  // Whoever asks orders each card of the series themselves.
  if (asked !== undefined && limit !== null) return { ...entry, skipped: 0, last: newFire(asked, at, 1) };
  return isDue ? { ...entry, skipped: 0, last: newFire(String(due), at, limit) } : entry;
}

function owed({ root, entries, errands }: SchedulerContext): SchedulerEffects["fire"] | undefined {
  for (const [name, { last, cards }] of Object.entries(entries ?? {})) {
    if (isOpen(last) && last.task === null && !errands?.includes(name)) return { root, name, fire: last, cards };
  }
  return undefined;
}

const machine = setup({
  types: {
    context: {} as SchedulerContext,
    events: {} as Stamped<SchedulerRequest | SchedulerResult>,
    input: {} as { root: string },
  },
  actions: {
    ...hostActions,
    look: effect<SchedulerEffects["look"]>(),
    record: effect<SchedulerEffects["record"]>(),
    fire: effect<SchedulerEffects["fire"]>(),
    errand: effect<SchedulerEffects["errand"]>(),
  },
});

const takeLook = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "looked") return;
  const { served, readings, recorded = {} } = event.look;
  const before = context.entries ?? recorded;
  // A request that came during this look waits for the next, which sees all that its caller saw.
  const requests = context.again ? [] : context.requests;
  const entries: Entries = {};
  const times: number[] = [];
  for (const [name, reading] of Object.entries(readings)) {
    const old = Object.hasOwn(before, name) ? before[name] : undefined;
    const asked = requests.find((request) => request.name === name && request.key !== old?.last?.key);
    entries[name] = advanced(old, reading, served, asked?.key, event.at);
    if (served && reading.limit !== null && reading.next !== null) times.push(reading.next);
  }
  enqueue(times.length > 0 ? arm("next", Math.min(...times), "wake") : disarm("next"));
  enqueue.assign({
    entries,
    requests: context.again ? context.requests : [],
    unrecorded: context.unrecorded || JSON.stringify(entries) !== JSON.stringify(before),
  });
});

const takeCard = machine.assign(({ context: { entries }, event }) => {
  const entry = event.type === "fired" ? entries?.[event.name] : undefined;
  if (event.type !== "fired" || !entry?.last) return {};
  const { name, task, cards, refusal } = event;
  const end: Outcome | null = refusal === undefined ? null : { state: "dropped", reason: refusal };
  const last = { ...entry.last, task: end ? null : task, end };
  return { entries: { ...entries, [name]: { ...entry, cards, last } }, unrecorded: true, again: true };
});

/** It may take minutes, so nothing waits for it. */
const beginErrand = machine.enqueueActions(({ context: { root, errands = [] }, event, enqueue }) => {
  if (event.type !== "cardless") return;
  const { name, key } = event;
  enqueue({ type: "errand", params: { root, name, key } });
  enqueue.assign({ errands: [...errands, name] });
});

/** The schedule may have been removed, or made anew, since the errand began. */
const takeEnd = machine.assign(({ context: { entries, errands = [] }, event }) => {
  if (event.type !== "ended") return {};
  const { name, key, end } = event;
  const entry = entries?.[name];
  const over = { errands: errands.filter((other) => other !== name), again: true };
  if (entry?.last?.key !== key) return over;
  return { ...over, entries: { ...entries, [name]: { ...entry, last: { ...entry.last, end } } }, unrecorded: true };
});

const whole = ({ context: { root, entries } }: { context: SchedulerContext }) => ({ root, entries });

export const schedulerMachine = machine.createMachine({
  id: "scheduler",
  context: ({ input: { root } }) => ({ root, entries: null, requests: [], again: false, unrecorded: false }),
  initial: "waiting",
  on: {
    wake: { guard: ({ context }) => !context.again, actions: assign({ again: true }) },
    ended: { actions: takeEnd },
    run: {
      actions: assign(({ context, event: { name, key } }) => ({
        requests: [...context.requests, { name, key }],
        again: true,
      })),
    },
  },
  states: {
    waiting: { always: { guard: ({ context }) => context.again, target: "looking" } },
    looking: {
      entry: [assign({ again: false }), { type: "look", params: whole }],
      on: { looked: { target: "deciding", actions: takeLook } },
    },
    // A fire is recorded before its card is made, so that even a lost store never leads to a second one beside it.
    deciding: {
      always: [
        { guard: ({ context }) => context.unrecorded, target: "recording" },
        { guard: ({ context }) => owed(context) !== undefined, target: "firing" },
        { guard: ({ context }) => context.again || Object.keys(context.entries ?? {}).length > 0, target: "waiting" },
        { target: "retired" },
      ],
    },
    recording: {
      entry: [assign({ unrecorded: false }), { type: "record", params: whole }],
      on: { recorded: "deciding" },
    },
    firing: {
      entry: { type: "fire", params: ({ context }) => owed(context) as SchedulerEffects["fire"] },
      on: { fired: { target: "deciding", actions: takeCard }, cardless: { target: "deciding", actions: beginErrand } },
    },
    retired: { type: "final" },
  },
});

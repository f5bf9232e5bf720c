/** One process: launches or adopts it, watches the clock for it, and proves it gone before it says so. */
import { assign, enqueueActions, setup } from "xstate";
import { arm, disarm, effect, hostActions, type Stamped } from "./actions.ts";
import type { Cut, News, Outcome, ProcessSpec } from "./rules/process.ts";
import type { Given } from "./rules/thread.ts";

const lookEveryMs = 60_000;
export const outputBytesMax = 1 << 30;
/** How long an agent may take to exit after it has given its result. */
const lingerMs = 10_000;

export type GuardianResult =
  | { type: "news"; news: News }
  /** The agent has given its result. */
  | { type: "concluded" }
  /** It has taken up work again after that. */
  | { type: "continued" }
  | { type: "overspent" }
  | { type: "gone" | "gave" }
  /** `bytes` of output so far; null until it has been launched. */
  | { type: "gauged"; bytes: number | null }
  | { type: "reaped"; outcome: Outcome };

export interface GuardianEffects {
  /** Launches the process unless its folder is claimed, then follows it to its end. */
  attend: ProcessSpec;
  gauge: ProcessSpec;
  /** Lets a process that is running read what it has been given since. */
  give: ProcessSpec;
  /** Ends whatever is left of it, and reads how it went. */
  reap: { spec: ProcessSpec; cut: Cut | null };
}

interface Input {
  id: string;
  worker: string;
  spec: ProcessSpec;
}

interface Context extends Input {
  cut: Cut | null;
  lookedAt: number | null;
  bytes: number;
  awakeMs: number;
  quietMs: number;
}

const machine = setup({
  types: {
    context: {} as Context,
    events: {} as Stamped<GuardianResult | { type: "stop" | "look" | "lingered" } | { type: "given"; given: Given }>,
    input: {} as Input,
  },
  actions: {
    ...hostActions,
    attend: effect<GuardianEffects["attend"]>(),
    gauge: effect<GuardianEffects["gauge"]>(),
    give: effect<GuardianEffects["give"]>(),
    reap: effect<GuardianEffects["reap"]>(),
  },
});

const intervalOf = ({ stallMs, timeLeftMs }: ProcessSpec): number =>
  Math.max(Math.min(lookEveryMs, (stallMs ?? Infinity) / 4, (timeLeftMs ?? Infinity) / 4), 10);

/** A gap far longer than the interval means that the machine slept or the daemon was down, and does not count. */
function gauged(context: Context, bytes: number | null, at: number): Context {
  const { stallMs, timeLeftMs } = context.spec;
  const gapMs = at - (context.lookedAt ?? at);
  const elapsedMs = bytes === null || gapMs > 2 * lookEveryMs ? 0 : Math.min(gapMs, 2 * intervalOf(context.spec));
  const awakeMs = context.awakeMs + Math.max(elapsedMs, 0);
  const quietMs = bytes === context.bytes ? context.quietMs + Math.max(elapsedMs, 0) : 0;
  const exceeded = [
    awakeMs > (timeLeftMs ?? Infinity) && "timeout",
    quietMs >= (stallMs ?? Infinity) && "stall",
    (bytes ?? 0) > outputBytesMax && "flood",
  ] as const;
  const cut = exceeded.find((limit) => limit !== false) ?? null;
  return { ...context, lookedAt: at, bytes: bytes ?? 0, awakeMs, quietMs, cut };
}

const look = (at: number, { spec }: Context) => arm("look", at + intervalOf(spec));

export const guardianMachine = machine.createMachine({
  id: "guardian",
  context: ({ input }) => ({ ...input, cut: null, lookedAt: null, bytes: 0, awakeMs: 0, quietMs: 0 }),
  initial: "starting",
  states: {
    // It sends itself an event to learn the time.
    starting: {
      entry: { type: "send", params: ({ context }) => ({ to: context.id, event: { type: "look" } }) },
      on: {
        look: {
          target: "attending",
          actions: enqueueActions(({ context, event, enqueue }) => {
            enqueue.assign({ lookedAt: event.at });
            enqueue(look(event.at, context));
          }),
        },
        stop: { target: "reaping", actions: assign({ cut: "stop" }) },
      },
    },

    attending: {
      entry: { type: "attend", params: ({ context }) => context.spec },
      exit: [disarm("look"), disarm("linger")],
      always: { guard: ({ context }) => context.cut !== null, target: "reaping" },
      on: {
        news: {
          actions: {
            type: "send",
            params: ({ context, event }) => ({
              to: context.worker,
              event: { type: "process.news", process: context.id, news: event.news },
            }),
          },
        },
        look: { actions: { type: "gauge", params: ({ context }) => context.spec } },
        gauged: {
          actions: enqueueActions(({ context, event, enqueue }) => {
            enqueue.assign(gauged(context, event.bytes, event.at));
            enqueue(look(event.at, context));
          }),
        },
        given: { actions: { type: "give", params: ({ context, event: { given } }) => ({ ...context.spec, given }) } },
        concluded: {
          actions: {
            type: "arm",
            params: ({ event }) => ({ name: "linger", at: event.at + lingerMs, event: { type: "lingered" } }),
          },
        },
        continued: { actions: disarm("linger") },
        overspent: { actions: assign({ cut: "budget" }) },
        lingered: { actions: assign({ cut: "lingered" }) },
        stop: { actions: assign({ cut: "stop" }) },
        gone: {
          target: "reaping",
          actions: assign(({ context, event }) => ({ awakeMs: gauged(context, context.bytes, event.at).awakeMs })),
        },
      },
    },

    reaping: {
      entry: { type: "reap", params: ({ context: { spec, cut } }) => ({ spec, cut }) },
      on: {
        reaped: {
          target: "ended",
          actions: {
            type: "send",
            params: ({ context: { id, worker, awakeMs }, event: { outcome } }) => ({
              to: worker,
              event: { type: "process.ended", process: id, outcome, awakeMs },
            }),
          },
        },
      },
    },

    ended: { type: "final" },
  },
});

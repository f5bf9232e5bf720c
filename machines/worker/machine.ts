/** One started task: takes it through its workflow, run after run, and waits for a person when it must. */
import { assign, enqueueActions, setup } from "xstate";
import { daemonId, effect, hostActions, workerId, type Stamped } from "../actions.ts";
import type { News, Outcome } from "../rules/process.ts";
import { pauseNeedsPerson, type Pause, type Phase, type TaskStatus } from "../rules/status.ts";
import { processName, type Halt, type Work } from "../rules/work.ts";
import * as course from "./course.ts";
import { briefings } from "./prompt.ts";
import { afterProcess, describeStep, processSpec, reasonsForReview, started, stepOf, waitAs } from "./steps.ts";

export type WorkerResult =
  | ({ type: "opened" } & course.Opening)
  | { type: "measured"; tree: string | null; changed: number; tampered: string[] }
  | { type: "prepared" | "posted" }
  | ({ type: "recorded" } & Pick<TaskStatus, "unmarked">)
  /** The card has gone from Doing, but not at a person's word. */
  | { type: "vanished" }
  /** A person has taken the card, or it is no longer ready to start. */
  | { type: "taken"; halt: Halt };

export type WorkerRequest =
  | { type: "halt"; halt: Halt }
  | { type: "resume"; order: string; message: string | null }
  | { type: "approve"; order: string }
  | { type: "reject"; order: string; reason: string }
  | { type: "turn" | "subtasks.done" }
  /** Changes nothing: it is for an order that only follows the task. */
  | { type: "follow" }
  /** With `order`, the task works for that one from now on. */
  | { type: "wake" | "recheck"; order?: string | null };

type WorkerEvent = Stamped<
  | WorkerResult
  | WorkerRequest
  | { type: "slot.granted" | "slot.delayed" }
  | { type: "slot.denied"; pause: Pause }
  | { type: "process.news"; process: string; news: News }
  | { type: "process.ended"; process: string; outcome: Outcome; awakeMs: number }
>;

export interface WorkerEffects {
  /** Moves the card to Doing, freezes a new run's plan, and records the checkout. */
  open: Work;
  /** Writes the checkpoint from which the process can be found again without the store. */
  prepare: Work;
  measure: Work;
  post: { root: string; task: string; postings: course.Posting[] };
  /** Makes the card and the run's folder say what `next` says. */
  record: Work;
}

const machine = setup({
  types: { context: {} as Work, events: {} as WorkerEvent, input: {} as Work },
  actions: {
    ...hostActions,
    open: effect<WorkerEffects["open"]>(),
    prepare: effect<WorkerEffects["prepare"]>(),
    measure: effect<WorkerEffects["measure"]>(),
    post: effect<WorkerEffects["post"]>(),
    record: effect<WorkerEffects["record"]>(),
  },
});

const self = (work: Work) => workerId(work.project, work.id);
const guardianId = (work: Work) => `${self(work)}/${work.generation}.${processName(started(work).run)}`;

const toDaemon = (work: Work, type: string, fields: object = {}) =>
  ({
    type: "send",
    params: { to: daemonId, event: { type, worker: self(work), agent: work.agent, ...fields } },
  }) as const;

function tell(work: Work, phase: Phase, reason: string, until: number | null = null, unmarked?: boolean) {
  const futile = phase === "blocked" && work.changed === 0 ? work.futile : null;
  const event = { type: "task.status", task: { ...course.statusOf(work, phase, reason, until), unmarked }, futile };
  return { type: "send", params: { to: work.project, event } } as const;
}

const perform = <Name extends "open" | "prepare" | "measure" | "record">(type: Name) =>
  ({ type, params: ({ context }: { context: Work }) => context }) as const;

const nextIs =
  (kind: Work["next"]["kind"]) =>
  ({ context }: { context: Work }) =>
    context.next.kind === kind;

const atStep = ({ next, run }: Work) => (next.kind === "step" && run ? stepOf(run).kind : null);

const noteHalt = machine.assign(({ context, event }) =>
  (event.type === "halt" || event.type === "taken") && context.halt?.kind !== "release" ? { halt: event.halt } : {},
);

/** For states with nothing under way, which can act on it at once. */
const haltNow = { target: "routing", actions: noteHalt } as const;

const changeOrder = machine.assign(({ event }) =>
  "order" in event && event.order !== undefined ? { order: event.order } : {},
);

const fromCurrentProcess = ({ context, event }: { context: Work; event: { process: string } }) =>
  event.process === guardianId(context);

const takeIn = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== "process.news" && event.type !== "process.ended") return;
  const news = event.type === "process.news" ? event.news : event.outcome;
  const mail = course.readMail(started(context), news.mail);
  let { work } = mail;
  const { postings } = mail;
  const { settings } = work.run.plan;
  if (news.answered) enqueue(toDaemon(work, "agent.answered"));
  if (news.session !== null && news.session !== work.session?.id) {
    const session = { agent: settings.agent, id: news.session };
    postings.push({ kind: "session", session });
    work = { ...work, session };
  }
  if (event.type === "process.ended") {
    const { verdict } = event.outcome;
    work = afterProcess(work, event.outcome, event.awakeMs, event.at);
    postings.push(...course.followUpForCheck(work.run));
    if (verdict?.kind === "unavailable") {
      const { cause, detail, resetsAt } = verdict;
      enqueue(toDaemon(work, "agent.unavailable", { cause, detail, resetsAt, backoff: settings.backoff }));
      if (work.session)
        work.briefing = { ...work.briefing, interrupted: briefings.interrupted("The model was out of reach.") };
    }
  }
  if (postings.length > 0) enqueue({ type: "post", params: { root: work.root, task: work.id, postings } });
  enqueue.assign({ ...work, writes: work.writes + Math.sign(postings.length) });
});

const restUntilPauseEnds = machine.assign(({ event }) => {
  if (event.type !== "slot.denied") return {};
  const { cause, detail, until } = event.pause;
  return { next: { kind: "rest", phase: pauseNeedsPerson(cause) ? "paused" : "resting", reason: detail, until } };
});

export const workerMachine = machine.createMachine({
  id: "worker",
  context: ({ input }) => input,
  initial: "starting",
  on: {
    halt: { actions: noteHalt },
    posted: { actions: assign({ writes: ({ context }) => context.writes - 1 }) },
  },
  states: {
    /** The input is a new task, or the checkpoint of one that the store has lost. */
    starting: {
      always: [
        { guard: ({ context }) => context.run === null && context.next.kind === "step", target: "admitting" },
        {
          guard: ({ context }) => atStep(context) !== null && atStep(context) !== "subtasks",
          actions: enqueueActions(({ context, enqueue }) => enqueue(toDaemon(context, "slot.taken"))),
          target: "running",
        },
        { target: "routing" },
      ],
    },

    queued: {
      entry: enqueueActions(({ context, enqueue }) => {
        enqueue.assign({ next: { kind: "step" } });
        enqueue(tell(context, "queued", "It waits for its turn in the checkout."));
      }),
      on: { turn: "admitting", halt: haltNow },
    },

    admitting: {
      entry: enqueueActions(({ context, enqueue }) => {
        // Approved work only needs its checks again.
        const needsAgent = context.fresh || atStep(context) === "agent";
        enqueue(toDaemon(context, "slot.wanted", needsAgent ? {} : { agent: null }));
      }),
      on: {
        "slot.granted": "opening",
        "slot.delayed": {
          actions: enqueueActions(({ context, enqueue }) =>
            enqueue(tell(context, "waiting", "It waits for a free job slot.")),
          ),
        },
        "slot.denied": { target: "routing", actions: restUntilPauseEnds },
        halt: haltNow,
      },
    },

    opening: {
      entry: perform("open"),
      on: {
        opened: { target: "routing", actions: assign(({ context, event }) => course.opened(context, event, event.at)) },
        taken: haltNow,
      },
    },

    /** Decides what comes next. It stays here only while writes to the board are under way. */
    routing: {
      always: [
        {
          guard: ({ context }) => context.halt !== null,
          actions: assign(({ context }) => (context.halt ? course.halted(context, context.halt) : {})),
        },
        { guard: ({ context }) => context.writes === 0, target: "routed" },
      ],
    },

    routed: {
      always: [
        { guard: ({ context }) => context.unmeasured && needsMeasuring(context), target: "measuring" },
        { guard: ({ context }) => atStep(context) === "subtasks", target: "recording" },
        { guard: nextIs("step"), target: "preparing" },
        { target: "recording", actions: assign(({ context }) => withReview(context)) },
      ],
    },

    measuring: {
      entry: perform("measure"),
      on: {
        measured: {
          target: "routing",
          actions: assign(({ context: { spans }, event: { tree, changed, tampered } }) => ({
            spans: spans.map((span, index) => (index === spans.length - 1 ? { ...span, to: tree ?? span.to } : span)),
            changed,
            tampered,
            unmeasured: false,
          })),
        },
      },
    },

    preparing: {
      entry: perform("prepare"),
      on: {
        prepared: [{ guard: ({ context }) => context.halt === null, target: "running" }, { target: "routing" }],
        taken: haltNow,
      },
    },

    running: {
      entry: enqueueActions(({ context, enqueue }) => {
        const work = started(context);
        const id = guardianId(work);
        enqueue({
          type: "spawn",
          params: { id, kind: "guardian", input: { id, worker: self(work), spec: processSpec(work) } },
        });
        enqueue(tell(work, "running", describeStep(work)));
      }),
      on: {
        halt: {
          actions: [
            noteHalt,
            { type: "send", params: ({ context }) => ({ to: guardianId(context), event: { type: "stop" } }) },
          ],
        },
        "process.news": { guard: fromCurrentProcess, actions: takeIn },
        "process.ended": [
          {
            guard: (args) => fromCurrentProcess(args) && args.event.outcome.verdict?.kind === "unavailable",
            target: "turnedAway",
            actions: takeIn,
          },
          { guard: fromCurrentProcess, target: "routing", actions: takeIn },
        ],
      },
    },

    /** The daemon answers at once with how long the agent is paused for. */
    turnedAway: { on: { "slot.denied": { target: "routing", actions: restUntilPauseEnds } } },

    recording: {
      entry: perform("record"),
      exit: enqueueActions(({ context, enqueue }) => enqueue(toDaemon(context, "slot.freed"))),
      on: {
        recorded: [
          {
            guard: ({ context }) => context.next.kind === "finish" || context.next.kind === "release",
            target: "ended",
          },
          { guard: ({ context }) => context.halt !== null, target: "routing" },
          { guard: nextIs("rest"), target: "resting" },
          { guard: nextIs("wait"), target: "waiting" },
          { target: "subtasks" },
        ],
        vanished: {
          target: "routing",
          actions: assign({ next: waitAs("review", "Its card left Doing while it ran, so it was not marked Done.") }),
        },
        taken: haltNow,
      },
    },

    resting: {
      entry: enqueueActions(({ context, enqueue }) => {
        const { next } = context;
        if (next.kind !== "rest") return;
        enqueue({ type: "arm", params: { name: "rest", at: next.until, event: { type: "wake" } } });
        enqueue(tell(context, next.phase, next.reason, next.until));
      }),
      exit: { type: "disarm", params: { name: "rest" } },
      on: {
        wake: { target: "queued", actions: changeOrder },
        resume: {
          guard: isNewOrder,
          target: "queued",
          actions: assign(({ context, event }) => course.resumed(context, event.order, event.message)),
        },
        halt: haltNow,
      },
    },

    subtasks: {
      entry: enqueueActions(({ context, enqueue }) =>
        enqueue(tell(context, "subtasks", "Its subtasks are not all done.")),
      ),
      on: { "subtasks.done": "queued", halt: haltNow },
    },

    /** Review, a blocker, a question and a stop all wait here, with no job slot. */
    waiting: {
      entry: enqueueActions(({ context, event, enqueue }) => {
        const { next } = context;
        const unmarked = event.type === "recorded" ? event.unmarked : undefined;
        if (next.kind === "wait") enqueue(tell(context, next.phase, next.reason, next.until, unmarked));
      }),
      on: {
        approve: {
          guard: (args) => inReview(args) && isNewOrder(args),
          target: "decided",
          actions: assign(({ context, event }) => course.approved(started(context), event.order)),
        },
        reject: {
          guard: (args) => inReview(args) && isNewOrder(args),
          target: "decided",
          actions: assign(({ context, event }) => course.rejected(started(context), event.order, event.reason)),
        },
        resume: {
          guard: (args) => !inReview(args) && isNewOrder(args),
          target: "queued",
          actions: assign(({ context, event }) => course.resumed(context, event.order, event.message)),
        },
        recheck: {
          guard: (args) => !inReview(args),
          target: "queued",
          actions: [changeOrder, assign({ fresh: ({ context }) => course.startsOver(context) })],
        },
        halt: haltNow,
      },
    },

    decided: {
      always: [
        { guard: nextIs("step"), target: "queued" },
        {
          target: "routing",
          actions: enqueueActions(({ context, enqueue }) =>
            enqueue(tell(context, "queued", "Recording the decision.")),
          ),
        },
      ],
    },

    ended: {
      type: "final",
      entry: {
        type: "send",
        params: ({ context }) => ({ to: context.project, event: { type: "task.ended", id: context.id } }),
      },
    },
  },
});

function inReview({ context: { next } }: { context: Work }): boolean {
  return next.kind === "wait" && next.phase === "review";
}

/** A client repeats its order to each new daemon, and a store that was rebuilt has forgotten that it was obeyed. */
function isNewOrder({ context, event }: { context: Work; event: { order: string } }): boolean {
  return event.order !== context.order;
}

/** What the checks leave behind is no part of the work, unless the task stops there and must know the tree again. */
function needsMeasuring(work: Work): boolean {
  const { run, next } = work;
  const last = run?.processes.at(-1);
  const afterCheck = run?.plan.workflow.steps[last?.step ?? ""]?.kind === "checks";
  if (!afterCheck) return true;
  return next.kind === "finish" ? reasonsForReview(started(work)).length > 0 : next.kind !== "step";
}

function withReview(work: Work): Work {
  const reasons = work.next.kind === "finish" ? reasonsForReview(started(work)) : [];
  return reasons.length > 0 ? { ...work, next: waitAs("review", reasons.join(" ")) } : work;
}

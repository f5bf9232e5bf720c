/** One started task: takes it through its workflow, run after run, and waits for a person when it must. */
import { assign, enqueueActions, setup } from "xstate";
import { daemonId, effect, hostActions, workerId, type Stamped } from "../actions.ts";
import { listed, type Answer, type Delivery } from "../rules/delivery.ts";
import type { News, Outcome } from "../rules/process.ts";
import { pauseNeedsPerson, type Pause, type Phase, type TaskStatus } from "../rules/status.ts";
import { delivering, processName, type Halt, type Work } from "../rules/work.ts";
import * as course from "./course.ts";
import { afterPoll, answered, heldFor, measured, unmeasured, type Measurement, type PullRequest } from "./landing.ts";
import { afterProcess } from "./outcomes.ts";
import { briefings } from "./prompt.ts";
import { describeStep, processSpec, reasonsForReview, started, stepOf, waitAs, withRun } from "./steps.ts";

export type WorkerResult =
  | ({ type: "opened" } & course.Opening)
  | ({ type: "measured" } & Measurement)
  /** The worktree needs these commands before the step. */
  | { type: "needsSetup"; commands: string[] }
  /** Git is in no state for it. With `alone`, other tasks may fare better. */
  | { type: "unfit"; reason: string; alone: boolean }
  | { type: "polled"; url: string; found: PullRequest }
  | { type: "prepared" | "posted" }
  | ({ type: "recorded" } & Pick<TaskStatus, "unmarked">)
  /** The card has gone from Doing, but not at a person's word. */
  | { type: "vanished" }
  /** The card no longer asks for what was done. */
  | { type: "edited" }
  /** A person has taken the card, or it is no longer ready to start. */
  | { type: "taken"; halt: Halt };

export type WorkerRequest =
  | { type: "halt"; halt: Halt }
  | { type: "resume"; order: string; message: string | null }
  | { type: "approve"; order: string }
  | { type: "reject"; order: string; reason: string; startOver: boolean }
  | { type: "turn"; worktree: number | null }
  | { type: "subtasks.done" }
  /** Changes nothing: it is for an order that only follows the task. */
  | { type: "follow" }
  /** With `order`, the task works for that one from now on. */
  | { type: "wake" | "recheck"; order?: string | null };

type WorkerEvent = Stamped<
  | WorkerResult
  | WorkerRequest
  | { type: "slot.granted"; portBase: number }
  | { type: "slot.delayed" | "landing.granted" | "poll" }
  | ({ type: "landing.answered"; answer: Answer } & Partial<Pick<Delivery, "patch" | "made">>)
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
  /** Asks whether its pull request has been merged. */
  poll: Work;
}

const pollEveryMs = 120_000;
const measureAgainMs = 3_000;

const machine = setup({
  types: { context: {} as Work, events: {} as WorkerEvent, input: {} as Work },
  actions: {
    ...hostActions,
    open: effect<WorkerEffects["open"]>(),
    prepare: effect<WorkerEffects["prepare"]>(),
    measure: effect<WorkerEffects["measure"]>(),
    post: effect<WorkerEffects["post"]>(),
    record: effect<WorkerEffects["record"]>(),
    poll: effect<WorkerEffects["poll"]>(),
  },
});

const self = (work: Work) => workerId(work.project, work.id);
const guardianId = (work: Work) => `${self(work)}/${work.generation}.${processName(started(work).run)}`;

const toDaemon = (work: Work, type: string, fields: object = {}) =>
  ({
    type: "send",
    params: {
      to: daemonId,
      event: { type, worker: self(work), agent: work.agent, portBase: work.portBase, ...fields },
    },
  }) as const;

const toProject = (work: Work, event: { type: string; [field: string]: unknown }) =>
  ({ type: "send", params: { to: work.project, event } }) as const;

function tell(work: Work, phase: Phase, reason: string, until: number | null = null, unmarked?: boolean) {
  const futile = phase === "blocked" && work.changed === 0 ? work.futile : null;
  // It keeps its place in the merge queue while it is checked again, so that it need not be a third time.
  const landing = phase === "running" && (work.next.kind === "land" || atStep(work) === "checks");
  const tampered = phase === "stopped" && work.tampered.length > 0 ? ` It has changed ${listed(work.tampered)}.` : "";
  const event = {
    type: "task.status",
    task: { ...course.statusOf(work, phase, reason + tampered, until), unmarked },
    futile,
    landing,
  };
  return toProject(work, event);
}

const perform = <Name extends "open" | "prepare" | "measure" | "record" | "poll">(type: Name) =>
  ({ type, params: ({ context }: { context: Work }) => context }) as const;

const nextIs =
  (kind: Work["next"]["kind"]) =>
  ({ context }: { context: Work }) =>
    context.next.kind === kind;

/** A gate has no steps, so an approved one is at none while it waits for its turn to land. */
const atStep = ({ next, run }: Work) =>
  next.kind === "step" && run && run.plan.type !== "gate" ? stepOf(run).kind : null;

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

const pollForOrder = {
  guard: ({ context }: { context: Work }) => course.awaitsMerge(context),
  actions: [
    changeOrder,
    machine.enqueueActions(({ context, enqueue }) => {
      enqueue(tell(context, "running", "Asking whether its pull request has been merged."));
      enqueue({ type: "poll", params: context });
    }),
  ],
} as const;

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
        {
          guard: nextIs("land"),
          actions: enqueueActions(({ context, enqueue }) => enqueue(toDaemon(context, "slot.taken"))),
          target: "inMergeQueue",
        },
        { target: "routing" },
      ],
    },

    queued: {
      entry: enqueueActions(({ context, enqueue }) => {
        enqueue.assign({ next: { kind: "step" } });
        enqueue(tell(context, "queued", "It waits for its turn."));
      }),
      on: {
        turn: { target: "admitting", actions: assign(({ event }) => ({ worktree: event.worktree })) },
        halt: haltNow,
      },
    },

    admitting: {
      entry: enqueueActions(({ context, enqueue }) => {
        // Approved work only needs its checks again.
        const needsAgent = context.fresh || (atStep(context) === "agent" && !context.run?.landing);
        enqueue(toDaemon(context, "slot.wanted", needsAgent ? {} : { agent: null }));
      }),
      on: {
        "slot.granted": { target: "opening", actions: assign(({ event }) => ({ portBase: event.portBase })) },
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
        unfit: { target: "routing", actions: assign(({ context, event }) => ({ next: unfit(context, event) })) },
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
        {
          guard: ({ context }) => withReview(context) !== context,
          actions: assign(({ context }) => withReview(context)),
        },
        { guard: ({ context }) => atStep(context) === "subtasks", target: "recording" },
        { guard: ({ context }) => context.next.kind === "step" || context.next.kind === "land", target: "preparing" },
        { target: "recording" },
      ],
    },

    measuring: {
      entry: perform("measure"),
      on: {
        measured: { target: "routing", actions: assign(({ context, event }) => measured(context, event, event.at)) },
        unfit: "unmeasurable",
      },
    },

    /** It keeps its tree and tries again, until Git works or a person has had enough. */
    unmeasurable: {
      entry: enqueueActions(({ context, event, enqueue }) => {
        if (event.type !== "unfit") return;
        enqueue(tell(context, "running", event.reason));
        enqueue({ type: "arm", params: { name: "measure", at: event.at + measureAgainMs, event: { type: "poll" } } });
      }),
      exit: { type: "disarm", params: { name: "measure" } },
      always: {
        guard: ({ context }) => context.halt !== null,
        target: "routing",
        actions: assign(({ context }) => unmeasured(context)),
      },
      on: { poll: "measuring" },
    },

    preparing: {
      entry: perform("prepare"),
      on: {
        prepared: [
          { guard: ({ context }) => context.halt !== null, target: "routing" },
          { guard: nextIs("land"), target: "inMergeQueue" },
          { target: "running" },
        ],
        unfit: { target: "routing", actions: assign(({ context, event }) => ({ next: unfit(context, event) })) },
        needsSetup: {
          target: "routing",
          actions: assign(({ context, event }) =>
            withRun(started(context), { setup: { left: event.commands, ok: true } }),
          ),
        },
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

    inMergeQueue: {
      entry: enqueueActions(({ context, enqueue }) => {
        enqueue(tell(context, "running", "Landing."));
        enqueue(toProject(context, { type: "landing.wanted", id: context.id }));
      }),
      on: { "landing.granted": "landing", halt: haltNow },
    },

    /** A halt waits for the answer: the finalizer looks for a person's request itself, just before it acts. */
    landing: {
      entry: enqueueActions(({ context, enqueue }) =>
        enqueue(toProject(context, { type: "landing.begun", work: context })),
      ),
      on: {
        "landing.answered": {
          target: "routing",
          actions: assign(({ context, event }) => {
            const { delivery } = delivering(context);
            const { answer, patch = delivery.patch, made = delivery.made, at } = event;
            return answered(started(context), answer, { patch, made }, at);
          }),
        },
      },
    },

    recording: {
      entry: perform("record"),
      exit: enqueueActions(({ context, event, enqueue }) => {
        enqueue(toDaemon(context, "slot.freed"));
        if (event.type === "recorded")
          enqueue.assign({ worktree: null, delivery: context.delivery && { ...context.delivery, folder: null } });
      }),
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
        edited: { target: "routing", actions: assign({ next: waitAs("review", course.editedWhileRunning) }) },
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
        // A restored worker has no event to tell the time by, and so asks at once.
        const at = "at" in event ? event.at + pollEveryMs : 0;
        if (course.awaitsMerge(context))
          enqueue({ type: "arm", params: { name: "poll", at, event: { type: "poll" } } });
      }),
      exit: { type: "disarm", params: { name: "poll" } },
      on: {
        poll: { actions: perform("poll") },
        wake: pollForOrder,
        polled: [
          {
            guard: ({ context, event }) => !course.awaitsMerge(context) || event.url !== context.delivery?.pullRequest,
          },
          { guard: ({ event }) => event.found.state === "open", target: "waiting", reenter: true },
          { target: "decided", actions: assign(({ context, event }) => afterPoll(context, event.found)) },
        ],
        approve: [
          pollForOrder,
          {
            guard: (args) => inReview(args) && isNewOrder(args),
            target: "decided",
            actions: assign(({ context, event }) => course.approved(started(context), event.order)),
          },
        ],
        reject: {
          guard: (args) => inReview(args) && isNewOrder(args),
          target: "decided",
          actions: assign(({ context, event }) =>
            course.rejected(started(context), event.order, event.reason, event.startOver),
          ),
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
        params: ({ context }) => ({
          to: context.project,
          event: { type: "task.ended", id: context.id, done: context.next.kind === "finish" && !context.reverts },
        }),
      },
    },
  },
});

function unfit(work: Work, { reason, alone, at }: { reason: string; alone: boolean; at: number }): Work["next"] {
  return alone || work.run
    ? heldFor(reason, 4, at)
    : { kind: "rest", phase: "paused", reason, until: at + pollEveryMs };
}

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
  const reasons = work.next.kind === "finish" || work.next.kind === "land" ? reasonsForReview(started(work)) : [];
  return reasons.length > 0 ? { ...work, next: waitAs("review", reasons.join(" ")) } : work;
}

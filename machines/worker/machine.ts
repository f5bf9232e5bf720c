/** One started task: takes it through its workflow, run after run, and waits for a person when it must. */
import { assign, enqueueActions } from "xstate";
import { arm, disarm, send } from "../actions.ts";
import { delivering, followsNamed, isSettingUp } from "../rules/work.ts";
import { engage } from "./accounts.ts";
import {
  askForSlot,
  atStep,
  changeOrder,
  fromCurrentProcess,
  guardianId,
  haltNow,
  handOverReply,
  inReview,
  isNewOrder,
  isTurnedAway,
  machine,
  measureAgainMs,
  needsMeasuring,
  nextIs,
  noteHalt,
  noteReply,
  noteVisit,
  perform,
  pollEveryMs,
  pollForOrder,
  restUntilPauseEnds,
  restWhileUnfit,
  self,
  sending,
  stopProcess,
  takeIn,
  tell,
  telling,
  toDaemon,
  wakeForVisit,
  withReview,
} from "./actions.ts";
import * as course from "./course.ts";
import { afterPoll, answered, measured, mustResolve, resolving, unmeasured } from "./landing.ts";
import { describeStep, processSpec } from "./jobs.ts";
import { started, waitAs, withRun } from "./steps.ts";
import { isParked, openThread, parked, replied } from "./threads.ts";
import * as visit from "./visit.ts";

const takeSlot = sending((work) => toDaemon(work, "slot.taken"));

export const workerMachine = machine.createMachine({
  id: "worker",
  context: ({ input }) => input,
  initial: "starting",
  on: {
    halt: { actions: noteHalt },
    attach: { actions: noteVisit },
    reply: { actions: noteReply },
    posted: { actions: assign({ writes: ({ context }) => context.writes - 1 }) },
  },
  states: {
    /** The input is a new task, or the checkpoint of one that the store has lost. */
    starting: {
      always: [
        { guard: ({ context }) => context.run === null && context.next.kind === "step", target: "admitting" },
        {
          guard: ({ context }) => atStep(context) !== null && atStep(context) !== "subtasks",
          actions: takeSlot,
          target: "running",
        },
        { guard: nextIs("land"), actions: takeSlot, target: "inMergeQueue" },
        { target: "routing" },
      ],
    },

    queued: {
      entry: [telling("queued", "It waits for its turn."), assign({ next: { kind: "step" } })],
      on: {
        turn: { target: "admitting", actions: assign(({ event }) => ({ worktree: event.worktree })) },
        halt: haltNow,
      },
    },

    admitting: {
      entry: sending(askForSlot),
      on: {
        "slot.granted": {
          target: "opening",
          actions: assign(({ context, event }) => ({ portBase: event.portBase, agent: event.agent ?? context.agent })),
        },
        "slot.delayed": { actions: telling("waiting", "It waits for a free job slot.") },
        "slot.denied": { target: "routing", actions: restUntilPauseEnds },
        halt: haltNow,
      },
    },

    opening: {
      entry: perform("open"),
      on: {
        opened: { target: "routing", actions: assign(({ context, event }) => course.opened(context, event, event.at)) },
        unfit: { target: "routing", actions: restWhileUnfit },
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
          guard: ({ context }) => context.visit?.stage === "left",
          actions: assign(({ context }) => visit.settled(context)),
        },
        {
          guard: ({ context }) => context.visit?.stage === "wanted" && !visit.isPutOff(context),
          actions: assign(({ context }) => visit.begun(context)),
        },
        {
          guard: ({ context }) => followsNamed(context.run) && mustResolve(context),
          actions: assign(({ context }) => resolving(context, context.run?.processes.at(-1)?.at ?? 0)),
        },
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
        enqueue(arm("measure", event.at + measureAgainMs, "poll"));
      }),
      exit: disarm("measure"),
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
          { guard: ({ context }) => context.halt !== null || context.visit?.stage === "wanted", target: "routing" },
          { guard: nextIs("land"), target: "inMergeQueue" },
          { target: "running" },
        ],
        unfit: { target: "routing", actions: restWhileUnfit },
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
      exit: enqueueActions(({ context, enqueue }) => context.threads && enqueue(disarm("park"))),
      on: {
        halt: { actions: [noteHalt, sending(stopProcess)] },
        reply: { actions: handOverReply },
        park: {
          guard: ({ context }) => !!openThread(context) && !context.visit,
          actions: enqueueActions(({ context, enqueue }) => {
            enqueue.assign(withRun(started(context), { parking: true }));
            enqueue(stopProcess(context));
          }),
        },
        attach: {
          guard: ({ context }) => !context.visit,
          actions: enqueueActions(({ context, enqueue }) => {
            enqueue(noteVisit);
            // Set-up would only have to run again.
            if (!isSettingUp(context.run)) enqueue(stopProcess(context));
          }),
        },
        "process.news": { guard: fromCurrentProcess, actions: takeIn },
        "process.ended": [
          { guard: isTurnedAway, target: "turnedAway", actions: takeIn },
          { guard: fromCurrentProcess, target: "routing", actions: takeIn },
        ],
      },
    },

    /** The daemon answers with how long the account is paused for, or with a fallback that can go on in its place. */
    turnedAway: {
      on: {
        "slot.denied": { target: "routing", actions: restUntilPauseEnds },
        "slot.granted": {
          target: "routing",
          actions: assign(({ context, event }) =>
            engage({ ...context, portBase: event.portBase }, event.agent ?? null),
          ),
        },
        halt: haltNow,
      },
    },

    inMergeQueue: {
      entry: [
        telling("running", "Landing."),
        sending(({ project, id }) => send(project, { type: "landing.wanted", id })),
      ],
      on: { "landing.granted": "landing", halt: haltNow },
    },

    /** A halt waits for the answer: the finalizer looks for a person's request itself, just before it acts. */
    landing: {
      entry: sending((work) => send(work.project, { type: "landing.begun", work })),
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
      entry: [assign(({ context }) => (visit.isPutOff(context) ? {} : { visit: undefined })), perform("record")],
      exit: enqueueActions(({ context, event, enqueue }) => {
        enqueue(toDaemon(context, "slot.freed"));
        if (event.type === "recorded")
          enqueue.assign({
            worktree: null,
            box: undefined,
            delivery: context.delivery && { ...context.delivery, folder: null },
          });
      }),
      on: {
        recorded: [
          {
            guard: ({ context }) => context.next.kind === "finish" || context.next.kind === "release",
            target: "ended",
          },
          { guard: ({ context }) => context.halt !== null, target: "routing" },
          { guard: ({ context }) => !!context.visit && context.next.kind !== "step", target: "queued" },
          // The reply came while it was being parked.
          {
            guard: ({ context }) => isParked(context.next) && !context.fresh && !openThread(context),
            target: "queued",
          },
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
        enqueue(arm("rest", next.until, "wake"));
        enqueue(tell(context, next.phase, next.reason, next.until));
      }),
      exit: disarm("rest"),
      on: {
        attach: wakeForVisit,
        wake: { target: "queued", actions: changeOrder },
        resume: {
          guard: isNewOrder,
          target: "queued",
          actions: assign(({ context, event }) => course.resumed(context, event)),
        },
        halt: haltNow,
      },
    },

    subtasks: {
      entry: telling("subtasks", "Its subtasks are not all done."),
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
        if (course.awaitsMerge(context)) enqueue(arm("poll", at));
      }),
      exit: disarm("poll"),
      on: {
        attach: wakeForVisit,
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
            actions: assign(({ context, event }) =>
              course.approved(course.covering(started(context), event.covers), event.order),
            ),
          },
        ],
        reject: {
          guard: (args) => inReview(args) && isNewOrder(args),
          target: "decided",
          actions: assign(({ context, event }) =>
            course.rejected(started(context), event.order, event.reason, event.startOver),
          ),
        },
        reply: [
          {
            guard: ({ context, event }) =>
              isParked(context.next) && !openThread(replied(context, event.thread, event.text, event.at)),
            target: "queued",
            actions: [noteReply, changeOrder, assign(({ event }) => ({ said: event.text }))],
          },
          {
            target: "waiting",
            reenter: true,
            actions: [noteReply, assign(({ context }) => (isParked(context.next) ? parked(context) : {}))],
          },
        ],
        resume: {
          guard: (args) => (!inReview(args) || args.event.from !== undefined) && isNewOrder(args),
          target: "queued",
          actions: assign(({ context, event }) => course.resumed(context, event)),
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
        { target: "routing", actions: telling("queued", "Recording the decision.") },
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

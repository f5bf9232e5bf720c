import { gitModes } from "../../../machines/rules/delivery.ts";
import { operation, type Input, type Params } from "../operation.ts";
import { taskOptions } from "../task-options.ts";

export const anyTask = { kind: "task", positional: true, help: "`todo 1`, an id, or `doing 1.todo.2`" } as const;
export const task = { ...anyTask, required: true } as const;
export const follow = { kind: "boolean", short: "f", help: "Stay and show its progress, as `clt run` does" } as const;

const { agent, profile, model, effort } = taskOptions;
const keep = { kind: "boolean", help: "On a runner: keep the box afterwards, until `clt box remove`" } as const;

const params = {
  run: {
    task: anyTask,
    prompt: { kind: "text", help: "Make a card with this text, and run that" },
    issue: { kind: "string", help: "Import this issue and run it: 12, PROJ-4, SOURCE:ID or OWNER/REPO#12" },
    once: { kind: "boolean", help: "Only the first ready task" },
    detach: { kind: "boolean", help: "Return at once; the work goes on" },
    force: { kind: "boolean", help: "Run although the project is paused" },
    dryRun: { kind: "boolean", help: "Show the order, the agent, its login and what will wait; start nothing" },
    git: { kind: "string", choices: gitModes, help: "The Git mode, for this call only" },
    keep,
    ...taskOptions,
    lane: { ...taskOptions.lane, help: "Only the tasks of this lane" },
  },
  anyTask: { task: anyTask },
  stop: {
    task: anyTask,
    abandon: {
      kind: "boolean",
      help: "If its runner cannot be reached, give up what it has done there since its last step",
    },
  },
  resume: {
    task,
    message: { kind: "text", positional: true, help: "An answer or advice for the agent" },
    from: { kind: "string", help: "Begin a new run at this step of its workflow, with the work as it stands" },
    agent,
    profile,
    model,
    effort,
    follow,
  },
  attach: {
    task,
    stay: { kind: "boolean", help: "Leave it stopped afterwards, or in Review if it was there and no file changed" },
  },
  console: {
    task: { ...anyTask, help: "Take this task's agent, profile, model and directory" },
    agent,
    profile,
    model,
    effort,
    runner: {
      kind: "string",
      help: "Open it in a new box on this runner: ssh:HOST, docker, nomad, or one of your own",
    },
    keep,
  },
  wait: {
    tasks: { kind: "tasks", positional: true, help: "By default, whatever is under way in the project" },
    timeout: { kind: "integer", help: "Give up after this many seconds" },
  },
} as const satisfies Record<string, Params>;

export type InputOf<Name extends keyof typeof params> = Input<(typeof params)[Name]>;

const inDaemon = () => true;

export const runOperations = {
  run: operation({
    area: "Runs",
    summary: "Work through the board, or one task",
    details:
      "It returns when all that is left waits for a person, and exits 1 if a task that it ran is blocked.\n" +
      "Ctrl-C stops its runs and keeps their work. Task options apply to every task that it starts.",
    examples: [
      "clt run",
      "clt run todo 2 --effort high",
      'clt run --workflow reviewed --prompt "Fix the login form"',
      "clt run --issue acme/shop#12",
      "clt run --git commit",
      "clt run --dry-run",
      "clt run --detach",
    ],
    params: params.run,
    inDaemon: ({ dryRun }) => !dryRun,
    repeatable: true,
    interruptible: true,
    load: async () => (await import("./run.ts")).run,
  }),
  stop: operation({
    area: "Runs",
    summary: "Stop a task, or all work in the project, and keep what it has done",
    details: "It returns once every process of the task is gone. A task in Todo is kept from starting.",
    examples: ["clt stop doing 1", "clt stop", "clt stop k3f9x2 --abandon"],
    params: params.stop,
    inDaemon,
    load: async () => (await import("./control.ts")).stop,
  }),
  resume: operation({
    area: "Runs",
    summary: "Go on with a stopped or blocked task, in the same session",
    details: "It gives the task its attempts back, and cuts short a backoff or a pause of its agent.",
    examples: [
      "clt resume doing 1",
      'clt resume k3f9x2 "Use the staging database" --follow',
      "clt resume k3f9x2 --from test",
    ],
    params: params.resume,
    inDaemon,
    repeatable: true,
    interruptible: true,
    load: async () => (await import("./control.ts")).resume,
  }),
  attach: operation({
    area: "Runs",
    summary: "Take a task's session over in this terminal, and hand it back on exit",
    details:
      "The headless agent is stopped first. If the terminal dies, the task stays stopped.\nA task that is done has its session opened in your checkout.\nA command that has a terminal is only joined; Ctrl-] leaves it running.",
    examples: ["clt attach doing 1", "clt attach k3f9x2 --stay"],
    params: params.attach,
    repeatable: true,
    interruptible: true,
    load: async () => (await import("./attach.ts")).attach,
  }),
  console: operation({
    area: "Runs",
    summary: "Open a fresh agent here, with the login, model and sandbox that a run would have",
    details:
      "With --runner, the checkout travels to a box and is set up there. What changes comes back when you leave.",
    examples: ["clt console", "clt console --agent claude", "clt console todo 1", "clt console --runner docker --keep"],
    params: params.console,
    interruptible: true,
    load: async () => (await import("./console.ts")).freshConsole,
  }),
  wait: operation({
    area: "Runs",
    summary: "Wait until tasks are done or need a person",
    details: "It exits 0 only if every one of them is done. It starts nothing.",
    examples: ["clt run --detach && clt wait", "clt wait k3f9x2 a81bq0 --timeout 600"],
    params: params.wait,
    inDaemon,
    repeatable: true,
    load: async () => (await import("./wait.ts")).wait,
  }),
  why: operation({
    area: "Runs",
    summary: "Say why a task, or the whole board, is not running",
    examples: ["clt why", "clt why todo 1"],
    params: params.anyTask,
    inRun: true,
    load: async () => (await import("./why.ts")).why,
  }),
  verify: operation({
    area: "Runs",
    summary: "Run the project's checks, or one task's, here and now",
    examples: ["clt verify", "clt verify todo 1"],
    params: params.anyTask,
    inRun: true,
    load: async () => (await import("./verify.ts")).verify,
  }),
};

import { taskStates } from "../../../machines/rules/task.ts";
import { operation, type Input, type Params } from "../operation.ts";
import { cardParams } from "./card-params.ts";

const task = { kind: "task", positional: true, required: true, help: "`todo 1`, an id, or `doing 1.todo.2`" } as const;
const ownTask = { kind: "task", positional: true, help: "`todo 1` or an id; inside a run, leave it out" } as const;
const text = (help: string) => ({ kind: "text", positional: true, required: true, help }) as const;

const claimOptions = {
  session: { kind: "string", help: "The Codex session to link; by default $CODEX_THREAD_ID" },
  owner: { kind: "string", help: "Who holds the claim; by default $USER" },
  expires: { kind: "string", help: "How long the claim lasts, such as 30m, 4h or 2d; by default until handoff" },
} as const satisfies Params;

const params = {
  add: {
    words: { kind: "strings", positional: true, help: "The task. With none, tasks are read from standard input" },
    many: {
      kind: "boolean",
      help: "Read the text as a Markdown list or a task a line; the default for standard input",
    },
    parent: { kind: "task", help: "Add it as a subtask, which makes that task a goal" },
    status: { kind: "status", help: "Where it goes, in place of Todo" },
    position: { kind: "integer", help: "Its place in the list, from 1; by default the end" },
    ...cardParams,
  },
  list: {
    status: { kind: "status", positional: true, help: "Only this status; `archived` shows the archive" },
    parent: { kind: "task", help: "List this goal's subtasks" },
    all: { kind: "boolean", help: "List every registered project" },
    state: { kind: "strings", choices: taskStates, help: "Only tasks in this state; may be repeated" },
    limit: { kind: "integer", help: "At most this many tasks" },
  },
  task: { task },
  edit: {
    task,
    text: { kind: "text", positional: true, help: "The new description. Criteria and notes stay" },
    ...cardParams,
    clear: { kind: "strings", choices: Object.keys(cardParams), help: "An option to remove; may be repeated" },
    expect: { kind: "string", help: "Refuse unless the task still has this revision, from `clt show`" },
  },
  note: { task: ownTask, text: text("The note") },
  block: { task: ownTask, text: text("What it waits for") },
  status: {
    task,
    to: { kind: "status", positional: true, required: true, help: "Where it goes" },
    position: { kind: "integer", help: "Its place there, from 1" },
  },
  reorder: {
    task,
    position: { kind: "integer", positional: true, required: true, help: "Its new place in its list, from 1" },
  },
  undo: {},
  expand: { status: { kind: "status", positional: true, help: "Only this status" } },
  followUp: {
    task: ownTask,
    text: text("The new task"),
    evidence: { kind: "string", help: "What shows that it is needed" },
    blocked: { kind: "string", help: "What it waits for. It is then recorded as blocked" },
  },
  start: { text: text("The task"), ...claimOptions },
  claim: { task, ...claimOptions, force: { kind: "boolean", help: "Take it over from another owner" } },
  handoff: { task, generation: { kind: "integer", help: "Refuse unless the claim still has this generation" } },
} as const satisfies Record<string, Params>;

export type InputOf<Name extends keyof typeof params> = Input<(typeof params)[Name]>;

const area = "Board";

export const boardOperations = {
  add: operation({
    area,
    summary: "Add a task to Todo",
    details:
      "Of several words, a last one in capitals or with a comma becomes (metadata), except in a command.\n" +
      "With --json the task gets an id at once.",
    examples: [
      'clt add "Fix the login redirect" BUG',
      'clt add "Add CSV export" --criteria "Quotes commas" --after todo 1',
      'clt add --type command "npm run build"',
      "clt add < plan.md",
    ],
    params: params.add,
    inRun: true,
    load: async () => (await import("./add.ts")).add,
  }),
  list: operation({
    area,
    summary: "List the tasks",
    examples: ["clt list", "clt list todo --limit 5", "clt list --all --state review", "clt list --parent doing 1"],
    params: params.list,
    inRun: true,
    load: async () => (await import("./list.ts")).list,
  }),
  show: operation({
    area,
    summary: "Show one task in full",
    examples: ["clt show todo 1", "clt show k3f9x2 --json"],
    params: params.task,
    inRun: true,
    load: async () => (await import("./show.ts")).show,
  }),
  edit: operation({
    area,
    summary: "Change a task's text or options",
    details: "--criteria, --after and --verify replace what the task had.",
    examples: ['clt edit todo 1 "Fix the logout redirect"', "clt edit k3f9x2 --lane web --clear after"],
    params: params.edit,
    load: async () => (await import("./edit.ts")).edit,
  }),
  note: operation({
    area,
    summary: "Add a dated note to a task",
    examples: ['clt note todo 1 "Only happens in Safari"'],
    params: params.note,
    inRun: true,
    load: async () => (await import("./notes.ts")).note,
  }),
  block: operation({
    area,
    summary: "Mark a task as blocked, until `clt resume`",
    examples: ['clt block todo 1 "Needs the staging key"'],
    params: params.block,
    inRun: true,
    load: async () => (await import("./notes.ts")).block,
  }),
  status: operation({
    area,
    summary: "Move a task to another status",
    details: "Moving a running task stops its run and keeps the work.",
    examples: ["clt status todo 1 doing", "clt status k3f9x2 backlog"],
    params: params.status,
    load: async () => (await import("./move.ts")).status,
  }),
  reorder: operation({
    area,
    summary: "Move a task up or down within its status",
    details: "The first ready task in Todo runs first.",
    examples: ["clt reorder todo 4 1"],
    params: params.reorder,
    load: async () => (await import("./move.ts")).reorder,
  }),
  done: operation({
    area,
    summary: "Move a task to Done",
    examples: ["clt done doing 1"],
    params: params.task,
    load: async () => (await import("./move.ts")).done,
  }),
  delete: operation({
    area,
    summary: "Delete a task, with its subtasks",
    examples: ["clt delete todo 2"],
    params: params.task,
    load: async () => (await import("./move.ts")).remove,
  }),
  archive: operation({
    area,
    summary: "Move a task to the archive",
    details: "An archived task counts as done. `clt list archived` shows the archive.",
    examples: ["clt archive done 1", "clt status archived 1 todo"],
    params: params.task,
    load: async () => (await import("./move.ts")).archive,
  }),
  undo: operation({
    area,
    summary: "Take back the last change that you made through clt",
    details: "It refuses if the task has changed again since. The supervisor's own moves are never undone.",
    examples: ["clt undo"],
    params: params.undo,
    load: async () => (await import("./undo.ts")).undo,
  }),
  expand: operation({
    area,
    summary: "Turn Markdown statuses into folders with a file for each task",
    details: "The old file is kept as <status>.md.bak.",
    examples: ["clt expand", "clt expand todo"],
    params: params.expand,
    load: async () => (await import("./expand.ts")).expand,
  }),
  "follow-up": operation({
    area,
    summary: "Queue work that another task brought to light",
    examples: ['clt follow-up doing 1 "Fix the flaky upload test" --evidence "Fails on main too"'],
    params: params.followUp,
    inRun: true,
    load: async () => (await import("./notes.ts")).followUp,
  }),
  start: operation({
    area,
    summary: "Add a task to Doing, claimed by you",
    examples: ['clt start "Try the new parser" --expires 2h'],
    params: params.start,
    load: async () => (await import("./claims.ts")).start,
  }),
  claim: operation({
    area,
    summary: "Take a task for yourself, so that no agent starts it",
    examples: ["clt claim todo 1", "clt claim k3f9x2 --owner sam --expires 1d"],
    params: params.claim,
    load: async () => (await import("./claims.ts")).claim,
  }),
  handoff: operation({
    area,
    summary: "Give a claimed task back to Todo",
    examples: ["clt handoff doing 1"],
    params: params.handoff,
    load: async () => (await import("./claims.ts")).handoff,
  }),
};

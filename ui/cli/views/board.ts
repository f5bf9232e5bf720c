import type { boardOperations } from "../../../actors/operations/board/index.ts";
import type { Claimed } from "../../../actors/operations/board/claims.ts";
import type { ProjectList } from "../../../actors/operations/board/list.ts";
import type { Details } from "../../../actors/operations/board/show.ts";
import type { Shown } from "../../../actors/operations/board/task-view.ts";
import type { TaskState } from "../../../actors/operations/terms.ts";
import { caveatOn } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";

const badges: Partial<Record<TaskState, Text>> = {
  running: style.green("[RUNNING] "),
  review: style.magenta("[REVIEW] "),
  blocked: style.red("[BLOCKED] "),
  stopped: style.yellow("[STOPPED] "),
};

/** A title is one line however it is printed, so that it cannot pass for another row. */
const oneLine = (text: string): string => text.replace(/\s*[\n\r]\s*/g, " ");

function row({ card, readiness }: Shown, number?: string): Text {
  const { id, error, claim, options, title } = card;
  const { state, reason, started } = readiness;
  const start = number ?? `${card.index}. `;
  const isCalm = state === "ready" || state === "idle" || (state === "done" && !card.note);
  // Most rows of a large board, and one string costs far less to print than a list of parts.
  if (isCalm && !error && !claim && !options.effort && !options.type && !card.subtasks) {
    return id === null ? start + title : [start + title, style.dim(` [id:${id}]`)];
  }

  const isClaimed = claim !== null && state !== "done" && (claim.expiresAt ?? Infinity) > Date.now();
  const facts = [
    id && `id:${id}`,
    state === "waiting" && oneLine(reason).replace(/\.$/, ""),
    started?.question && `awaits a reply in ${started.question.thread}`,
  ].filter(Boolean);
  const caveat = state === "done" && caveatOn(card);
  return [
    start,
    error ? style.red("[ERROR] ") : badges[state],
    isClaimed && style.cyan("[CLI] "),
    options.effort && `[think: ${options.effort}] `,
    options.type && options.type !== "agent" && style.dim(`[${options.type}] `),
    title,
    caveat && !title.includes(`(${caveat})`) && style.yellow(` (${caveat})`),
    facts.length > 0 && style.dim(` [${facts.join("; ")}]`),
    card.subtasks && " [subtasks]",
    error && ["\n   ", style.red(oneLine(error))],
  ];
}

function projectLines({ project, columns, problem }: ProjectList): Text[] {
  const heading = project ? ["", style.bold(`=== ${project.name} (${project.root}) ===`)] : [];
  const shown = project ? columns.filter(({ tasks }) => tasks.length > 0) : columns;
  const rows = shown.map(({ status, tasks }) => {
    const head: Text[] = ["", style.bold(`--- ${status.toUpperCase()} ---`)];
    const lines = tasks.map((task) => row(task));
    // One long string prints much faster than many. An escape sequence could reach across it into the next row.
    const areInert = lines.length > 0 && lines.every((line) => typeof line === "string" && !/\p{Cc}/u.test(line));
    return head.concat(areInert ? (lines as string[]).join("\n") : lines);
  });
  return ([] as Text[]).concat(heading, problem ? [style.red(problem)] : [], ...rows);
}

function details(task: Details): Text[] {
  const { claim, session } = task;
  const until = claim?.expiresAt ? `, until ${new Date(claim.expiresAt).toISOString()}` : "";
  const facts: [string, string | number | boolean | readonly string[] | null | undefined][] = [
    ["task", task.address],
    ["id", task.id],
    ["state", `${task.state}: ${task.reason}`],
    ["next", task.next],
    ["error", task.error === task.reason ? null : task.error],
    ...Object.entries({ ...task.options, after: task.dependencies }),
    ["claim", claim && `${claim.owner ?? "a person"}, generation ${claim.generation}${until}`],
    ["session", session && `${session.agent}:${session.id}`],
    ["file", task.file],
    ["revision", task.revision],
  ];
  const lines = facts.flatMap(([name, value]) =>
    [value ?? []].flat().map((one): Text => [style.dim(name.padEnd(10)), oneLine(String(one))]),
  );
  const subtasks = task.subtasks?.map((subtask) => row(subtask, `${subtask.address}  `)) ?? null;
  return [task.text, "", ...lines, ...(subtasks ? ["", style.bold("--- SUBTASKS ---"), ...subtasks] : [])];
}

const claimed = ({ task }: Claimed): Text[] => [
  `[CLI] Task reserved in Doing. Use clt handoff ${task.address} to queue automation.`,
];

const place = ({ index, status }: { index: number; status: string }): string => `Task ${index} from ${status}`;

const sent = "It was sent to the supervisor, which applies it to the board.";

export const views: Views<typeof boardOperations> = {
  add: {
    lines(added) {
      if ("posted" in added) return [`Follow-up queued. ${sent}`];
      const count = Array.isArray(added) ? added.length : 1;
      return [count === 1 ? "Task added successfully." : `${count} tasks added successfully.`];
    },
  },
  list: {
    lines: ({ projects }) =>
      projects.length > 0 ? ([] as Text[]).concat(...projects.map(projectLines)) : ["No registered projects."],
    exitCode: ({ projects }) => (projects.some(({ problem }) => problem) ? 1 : 0),
  },
  show: { lines: details },
  edit: { lines: ({ card }) => [`Task ${card.index} in ${card.status} updated.`] },
  note: { lines: (task) => ["posted" in task ? `Note recorded. ${sent}` : "Note added."] },
  block: {
    lines: (task) => [
      "posted" in task
        ? `Blocker recorded. ${sent}`
        : `Task ${task.card.index} in ${task.card.status} blocked. Use clt resume ${task.card.id} when it can go on.`,
    ],
  },
  status: { lines: () => [] },
  reorder: { lines: ({ card }) => [`It is now task ${card.index} in ${card.status}.`] },
  done: {
    lines: ({ from, unlanded }) => [
      from.status === "done" ? "Task is already done." : `${place(from)} marked as done.`,
      unlanded !== null &&
        `This commits nothing; \`clt approve\` is what lands work. Any it had is kept under ${unlanded}.`,
    ],
  },
  delete: {
    lines: (task) => [
      "released" in task
        ? `Task ${task.released} had no card, and has been let go.`
        : `${place(task.card)} deleted successfully.`,
    ],
  },
  archive: {
    lines: ({ from }) => [from.status === "archived" ? "Task is already archived." : `${place(from)} archived.`],
  },
  undo: { lines: ({ undone }) => [`Undid ${undone}.`] },
  expand: {
    lines: (statuses) =>
      statuses.map(({ status, folder, tasks, expanded, backup }) =>
        expanded
          ? [`Expanded ${status} to "${folder}" with ${tasks} task file(s).`, backup && ` Backup: "${backup}"`]
          : `${status} is already folder-backed at "${folder}"`,
      ),
  },
  "follow-up": {
    lines: (_, { input }) => [
      input.blocked === undefined
        ? "Follow-up queued in Todo for a future run. Finish the parent task normally."
        : "Follow-up blocked by the recorded dependency or input; recorded in Doing for later recovery. Finish the parent task normally.",
    ],
  },
  start: { lines: claimed },
  claim: { lines: claimed },
  handoff: {
    lines: ({ card }) => [`Task handed off to Todo${card.session ? " with its Codex conversation attached" : ""}.`],
  },
};

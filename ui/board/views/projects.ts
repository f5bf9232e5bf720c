/** Every project, all that needs the person in any of them, and the selected row in full. */
import { goesOn } from "../../../actors/operations/board/overview.ts";
import type { Item } from "../../../actors/operations/review/report.ts";
import type { TaskStatus } from "../../../actors/operations/terms.ts";
import { box, type Size } from "../../terminal/layout.ts";
import { joined, style, type Line } from "../../terminal/line.ts";
import { clockTime, costOf, timeOf } from "../../wording.ts";
import { selectedNeed, selectedProject, type Project, type State } from "../state.ts";
import { marked, paragraph, type Canvas } from "./canvas.ts";
import { questionLines } from "./details.ts";
import { logPane } from "./log.ts";
import { tableBox, type Column, type Table } from "./table.ts";
import { agentLabel, countdown, dot, hasFailed, lookOf, looks, shortPath } from "./words.ts";

const { bold, dim, red, green, yellow, magenta } = style;

const gitLabels = { off: dim("OFF"), commit: "COM", push: "PUSH", pr: "PR" };

const count = (value: number | null): Line => (value ? String(value) : dim(value === null ? "?" : "0"));

function modelOf({ settings }: Project): Line {
  if (!settings) return dim("?");
  const { agent, model, effort, fast } = settings;
  return [agent, " ", model ?? dim("default"), effort !== "default" && `/${effort}`, fast && "/fast"];
}

function projectColumns(state: Readonly<State>): Column<Project>[] {
  const status = (project: Project): Line => {
    const { label, paint } = agentLabel(project);
    return label === "IDLE" && project.closedUntil ? yellow("CLOSED") : paint(label);
  };
  const name = (project: Project): Line => [
    project.root === state.root ? "* " : "  ",
    agentLabel(project).label === "ERROR" ? red(project.name) : project.name,
  ];
  const needs = ({ root }: Project): Line => {
    const { length } = state.needs.filter((item) => item.root === root);
    return length > 0 ? magenta(String(length)) : dim("0");
  };
  return [
    { label: "  PROJECT", cell: name, widthMax: 22 },
    { label: "", cell: ({ registered, paused }) => (!registered ? dim("+") : paused ? yellow("OFF") : green("ON")) },
    { label: "AGENT", cell: status },
    { label: "TODO", cell: ({ todo }) => count(todo), align: "right" },
    { label: "DOING", cell: ({ doing }) => count(doing), align: "right" },
    { label: "YOU", cell: needs, align: "right", from: 90 },
    { label: "GIT", cell: ({ settings }) => (settings ? gitLabels[settings.git] : dim("?")) },
    { label: "MODEL", cell: modelOf, widthMax: 44 },
    { label: "PATH", cell: ({ root }) => dim(shortPath(root, state.home)), from: 110 },
  ];
}

const needColumns: Column<Item>[] = [
  { label: "", cell: ({ state }) => lookOf(state).paint(`${lookOf(state).mark} ${state}`) },
  { label: "", cell: ({ project }) => dim(project), widthMax: 16 },
  { label: "", cell: ({ title }) => title, widthMax: 44 },
  { label: "", cell: ({ reason }) => dim(reason) },
];

function taskLines(task: TaskStatus, { now, actions }: Readonly<State>, root: string, width: number): Line[] {
  const { mark, paint } = hasFailed(task) ? looks.blocked : lookOf(task.phase);
  const [retry, cost] = [countdown(task.until, now), costOf(task.spent)];
  const action = task.phase === "running" && actions[root]?.[task.id];
  return [
    [paint(mark), " ", joined([task.title, cost && dim(cost), retry && yellow(`${retry}; r retries now`)], dot)],
    ...marked(" ", action ? `${task.reason} ${action}` : task.reason, width, hasFailed(task) ? red : dim, width * 3),
  ];
}

function projectPane(project: Project, state: Readonly<State>, size: Size): Line[] {
  const { root, name, problem, tasks, settings, registered, closedUntil } = project;
  const width = size.width - 4;
  // Those that wait for the person have a list of their own.
  const first = tasks.toSorted((a, b) => Number(goesOn(b) || hasFailed(b)) - Number(goesOn(a) || hasFailed(a)));
  const lines = [
    ...(problem
      ? paragraph(`${problem.replace(/ Put that right, then .*$/, "")} Once that is put right, r retries.`, width, red)
      : []),
    ...(closedUntil ? paragraph(`It is outside its working hours until ${timeOf(closedUntil)}.`, width, yellow) : []),
    ...first.slice(0, size.height).flatMap((task) => taskLines(task, state, root, width)),
    ...(registered
      ? []
      : paragraph("It is not registered. Space registers it, so that the daemon works through it.", width, dim)),
  ];
  const facts =
    settings &&
    `review ${settings.review ? "on" : "off"} · ${settings.parallel} at once · access ${settings.access}${settings.hours ? ` · hours ${settings.hours}` : ""}`;
  const frame = { title: bold(name), note: dim(shortPath(root, state.home)), footer: facts && dim(facts) };
  return box(lines.length > 0 ? lines : [dim("No task has begun.")], size, frame);
}

function selectionPane(state: Readonly<State>, size: Size): Line[] {
  const width = size.width - 4;
  const need = selectedNeed(state);
  if (need) {
    const { reason, question, title, project } = need;
    const lines = question
      ? questionLines(reason, question.options, { width })
      : paragraph(reason, width, lookOf(need.state).paint);
    return box(lines, size, { title: bold(title), note: dim(project) });
  }
  const project = selectedProject(state);
  return project ? projectPane(project, state, size) : box([], size);
}

/** The heights of the two lists. Each gets what it needs, up to half of their room if both need more. */
function listHeights({ projects, needs, log, list }: Readonly<State>, height: number): [number, number] {
  if (log) return list === "needs" ? [0, Math.ceil(height * 0.4)] : [Math.ceil(height * 0.4), 0];
  const room = height < 14 ? height : height - 6;
  const [first, second] = [Math.max(projects?.length ?? 0, 1) + 3, Math.max(needs.length, 1) + 2];
  const upper = Math.min(first, Math.max(room - second, Math.ceil(room / 2)));
  return [upper, Math.min(second, room - upper)];
}

export function projectsPage(canvas: Canvas, { width, height }: Size): Line[] {
  const { state } = canvas;
  const { projects, needs, log, daemon } = state;
  const [upper, lower] = listHeights(state, height);
  const time = clockTime(state.now).slice(0, 5);
  const titled = (title: string, count: number): Line => [bold(title), " ", dim(String(count))];
  const projectTable: Table<Project> = {
    list: "projects",
    rows: projects ?? [],
    columns: projectColumns(state),
    empty: "No project is registered. In a project, run: clt agent register",
    frame: { title: titled("Projects", projects?.length ?? 0), note: dim(`${time} · daemon ${daemon}`) },
  };
  const needTable: Table<Item> = {
    list: "needs",
    rows: needs,
    columns: needColumns,
    empty: "Nothing waits for you.",
    frame: { title: titled("Needs me", needs.length) },
  };
  const pane = { width, height: height - upper - lower };
  return [
    ...tableBox(canvas, projectTable, { width, height: upper }),
    ...tableBox(canvas, needTable, { width, height: lower }),
    ...(log ? logPane(state, log, pane) : selectionPane(state, pane)),
  ];
}

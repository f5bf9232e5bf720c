import { statuses, type Place } from "../../../machines/rules/task.ts";
import { Failure, isTrouble, messageOf } from "../../../runtime/errors.ts";
import { readStoredBoard } from "../../board/read.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { judgeOf, Shown } from "./task-view.ts";

export interface ProjectList {
  /** Set only when several projects are listed. */
  project?: { name: string; root: string };
  columns: { status: Place; tasks: Shown[] }[];
  /** Why the project could not be read. */
  problem?: string;
}

export class Listing {
  constructor(readonly projects: ProjectList[]) {}

  toJSON(): object[] {
    return this.projects.flatMap(({ project, columns }) => {
      const tasks = columns.flatMap((column) => column.tasks.map((task) => task.toJSON()));
      return project ? tasks.map((task) => ({ ...task, project: project.name, root: project.root })) : tasks;
    });
  }
}

export async function list(input: InputOf<"list">, call: Call): Promise<Listing> {
  const room = { left: input.limit ?? Infinity };
  if (!input.all) return new Listing([{ columns: columnsOf(call.root, input, room) }]);
  if (input.parent) throw new Failure("usage", "--all and --parent cannot be used together.");
  if (call.run) throw new Failure("denied", "A run reaches only its own project.", "Leave out --all.");

  const { listProjects } = await import("../../config/registry.ts");
  const projects = listProjects((problem) => call.warn?.(problem)).map(({ name, root }): ProjectList => {
    try {
      return { project: { name, root }, columns: columnsOf(root, input, room) };
    } catch (error) {
      if (!isTrouble(error)) throw error;
      return { project: { name, root }, columns: [], problem: messageOf(error) };
    }
  });
  return new Listing(projects);
}

function columnsOf(root: string, input: InputOf<"list">, room: { left: number }): ProjectList["columns"] {
  const { status, parent, state } = input;
  const board = readStoredBoard(root);
  const judge = judgeOf(root, board);
  const shelf = parent ? board.find(parent).nested : board.top;
  return (status ? [status] : statuses).map((status) => {
    const tasks: Shown[] = [];
    for (const card of shelf?.column(status).cards() ?? []) {
      if (room.left === 0) break;
      const task = new Shown(card, judge);
      if (state && ![state].flat().includes(task.readiness.state)) continue;
      tasks.push(task);
      room.left--;
    }
    return { status, tasks };
  });
}

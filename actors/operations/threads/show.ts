/** Finds threads. Only the daemon knows what has been said since a running step began. */
import type { Thread } from "../../../machines/rules/thread.ts";
import type { Work } from "../../../machines/rules/work.ts";
import { Failure } from "../../../runtime/errors.ts";
import { latestRun } from "../../state/runs.ts";
import type { Call } from "../operation.ts";
import { workOf } from "../runs/orders.ts";
import type { InputOf } from "./index.ts";

export interface Listed {
  thread: string;
  root: string;
  task: string;
  title: string;
  /** `asking`: its process waits for the reply. `parked`: it has given up its job slot. */
  state: "asking" | "parked" | "answered" | "unanswered";
  question: string;
  options: string[];
}

export interface Shown extends Listed, Pick<Thread, "run" | "step"> {
  posts: Pick<Thread["posts"][number], "from" | "text" | "at" | "options">[];
}

export type Where = Pick<Call, "root" | "daemon">;

export const recordOf = (where: Where, id: string): Work | undefined =>
  workOf(where, id) ?? latestRun(where.root, id)?.work;

export function shown(where: Where, { id: task, title }: Work, { id, run, step, open, posts }: Thread): Shown {
  const { text: question = "", options = [] } = posts.findLast(({ from }) => from === "run") ?? {};
  const phase = where.daemon?.tree.project(where.root)?.tasks[task]?.phase;
  const closed = posts.at(-1)?.from === "person" ? "answered" : "unanswered";
  const state = !open || !phase ? closed : phase === "running" ? "asking" : "parked";
  const said = posts.map(({ from, text, at, options }) => ({ from, text, at, options }));
  return { thread: id, root: where.root, task, title, state, question, options, run, step, posts: said };
}

export function show({ thread: name }: InputOf<"show">, call: Where): Shown {
  // A task's id may have dashes of its own.
  const words = /^[\w-]{1,200}$/.test(name) ? name.split("-") : [];
  for (const [at] of words.entries()) {
    const work = recordOf(call, words.slice(0, words.length - at).join("-"));
    const threads = (work?.threads ?? []).filter(({ id }) => at === 0 || id === name);
    const thread = threads.find(({ open }) => open) ?? threads.at(-1);
    if (work && thread) return shown(call, work, thread);
  }
  throw new Failure("not-found", `There is no thread '${name}' in this project.`, "`clt threads --all` lists them.");
}

/**
 * What the console's page and its server say to each other, in the protocol of the daemon's socket.
 *
 * A call's name is an operation's, as in `clt --help`, or one of `OwnCalls`. Its `context` is a `Context`. Input,
 * progress and result are the operation's own, unrendered. The page calls through `ui/web/page/console.ts`.
 *
 * `clt serve --port 0 --json` prints `{url}`. Its fragment may hold a login code, which the link to the server takes
 * out of the address before the page's own code runs. So open it as printed, and only then go to a place.
 */
import type { Served as ProjectEntry } from "../../actors/console/projects.ts";
import type { InputOf, ResultOf } from "../calls.ts";
import type { BoardQuery, BoardView, TaskView } from "./cards.ts";
import type { Offered } from "./offers.ts";

export type { News } from "../../actors/console/news.ts";
export type { ProjectEntry };

export interface Context {
  /** A `ProjectEntry.key`, which is looked up and never used as a path. By default, `About.home`. */
  project?: string;
}

export interface About {
  /** The registered ones, and the one in which the server was started if that has a board. */
  projects: ProjectEntry[];
  /** The key of the project to show first. */
  home: string | null;
  /** Whether `Terminal` works: `--allow-shell`. */
  shell: boolean;
  /** Whether `Display` works: `--allow-gfx`. */
  gfx: boolean;
}

export interface OwnCalls {
  "console.board": { input: BoardQuery; result: BoardView };
  "console.task": { input: { key: string }; result: TaskView };
  /** `undo`, but refused unless the last change was made over this connection. */
  "console.undo": { input: Record<string, never>; result: ResultOf<"undo"> };
  "console.about": { input: Record<string, never>; result: About };
  /** Sends `News` as progress, until it is cancelled. It starts no daemon. */
  "console.watch": { input: Record<string, never>; result: null };
  /** Where to frame a running task's display. It fails with the code `no-display` while there is none. */
  "console.display": { input: { task: string }; result: { url: string } };
}

export type CallName = Offered | keyof OwnCalls;
export type CallInput<N extends CallName> = N extends keyof OwnCalls
  ? OwnCalls[N]["input"]
  : N extends Offered
    ? InputOf<N>
    : never;
export type CallResult<N extends CallName> = N extends keyof OwnCalls
  ? OwnCalls[N]["result"]
  : N extends Offered
    ? ResultOf<N>
    : never;

/** An operation's warning travels as progress. */
export interface Warning {
  consoleWarning: string;
}

/** The inspector, relative to the console. It takes `#actor=` and a task's id or a project's name. */
export const inspectorPath = "inspector";

/** Of the terminal's page, and of its websocket. */
export const terminalPath = "terminal";

/** The event on a terminal's frame when its program has ended. */
export const terminalEnded = "clt-ended";

/** A terminal's websocket carries these as text, and keys and output as binary. Text from the server is a failure. */
export type ToTerminal =
  | { type: "open"; project: string; task?: string; columns: number; rows: number }
  | { type: "size"; columns: number; rows: number }
  | { type: "drawn"; bytes: number };

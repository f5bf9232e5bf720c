/** What a task is, apart from how a board stores it. */

export const statuses = ["todo", "doing", "done", "backlog"] as const;
export type Status = (typeof statuses)[number];
export type Place = Status | "archived";
export const places: readonly Place[] = [...statuses, "archived"];

export const taskTypes = ["agent", "command", "gate"] as const;
export type TaskType = (typeof taskTypes)[number];

export const taskStates = ["idle", "ready", "waiting", "running", "review", "blocked", "stopped", "done"] as const;
export type TaskState = (typeof taskStates)[number];

/** The agents that clt knows by itself, in the order in which it picks one that is installed. */
export const agentNames = ["codex", "claude", "copilot"] as const;
export type AgentName = (typeof agentNames)[number];

export const isBuiltIn = (agent: string): agent is AgentName => agentNames.some((name) => name === agent);

/** Of an agent, a profile or a provider. It becomes a folder's name, and a key in Codex's configuration. */
export const isPlainName = (name: string): boolean => /^[a-z][a-z0-9_-]{0,39}$/.test(name);

/** Such a name, or a type with a host, image or address after a colon. */
export const isRunnerName = (name: string): boolean => /^[a-z][a-z0-9_-]{0,39}(:\w[\w.@:/[\]-]{0,200})?$/.test(name);

export const efforts = ["low", "medium", "high", "xhigh", "max", "ultra", "default"] as const;
export type Effort = (typeof efforts)[number];

export const isolations = ["worktree", "inplace"] as const;
export type Isolation = (typeof isolations)[number];

/** The options that `add`, `edit` and `run` share. */
export interface TaskOptions {
  lane?: string;
  /** Its name, with `:STEP` to begin at that step. */
  workflow?: string;
  review?: boolean;
  agent?: string;
  profile?: string;
  model?: string;
  effort?: Effort;
  runner?: string;
  /** A command task gets a pty, which `clt attach` joins. */
  terminal?: boolean;
  /** Replaces the project's checks. */
  verify?: string[];
  /** Where the work runs, relative to the project and inside it. */
  directory?: string;
  /** With Git on: whether it works in a worktree or in the person's checkout. */
  isolation?: Isolation;
  /** Tasks that share a tag never run together. */
  mutex?: string[];
  /** No other task of its project is at work beside it. */
  alone?: boolean;
  /** A duration, which shortens `run-timeout`. */
  timeout?: string;
}

/** Everything that a card's `<!-- clt … -->` comment holds, beside the id and the claim. */
export interface CardOptions extends TaskOptions {
  type?: TaskType;
  after?: string[];
  /** The task whose run added this one, and how many such links lead back to a person. */
  from?: string;
  depth?: number;
  /** Where its text came from, if from outside, such as `github:o/r#12`. A follow-up inherits it. */
  source?: string;
  /** Of the text as it was taken in, which tells whether a person has edited it. A follow-up has none. */
  digest?: string;
}

export interface Session {
  agent: string;
  id: string;
}

export interface Note {
  kind: "BLOCKED" | "UNBLOCKED" | "COMPLETED" | "REVIEW";
  date: string | null;
  text: string;
}

export interface Claim {
  owner: string | null;
  /** Epoch milliseconds. The original's claims never expire. */
  expiresAt: number | null;
  generation: number;
}

export interface Card {
  readonly status: Place;
  /** From 1, within its status on its own board. */
  readonly index: number;
  readonly parent: Card | null;
  /** The cards of its nested board, or null if it has none. A task with a nested board is a goal. */
  readonly subtasks: readonly Card[] | null;
  readonly id: string | null;
  readonly title: string;
  /** The whole text with its notes and sub-bullets, less the hidden markers. */
  readonly text: string;
  /** The text up to its first dated note, less `/think`: for a command task, exactly the command. */
  readonly body: string;
  readonly criteria: readonly string[];
  /** `/think` reads as `effort`. */
  readonly options: Readonly<CardOptions>;
  /** The last state note, which is the one that counts. */
  readonly note: Note | null;
  readonly session: Session | null;
  readonly claim: Claim | null;
  readonly stopped: boolean;
  readonly ticked: boolean;
  /** What dependencies may call this card: its id, and the original's coordination id and task code. */
  readonly names: readonly string[];
  /** The names that it waits for: `after`, and the original's `depends_on` and `Dependencies:`. */
  readonly dependencies: readonly string[];
  /** A digest of `text`, which recognises a card that has lost its id. */
  readonly fingerprint: string;
  /** Why the card cannot be understood, with its file and line. */
  readonly error: string | null;
}

export const isDone = (card: Card): boolean => card.ticked || card.status === "done" || card.status === "archived";

/** Whether running this card runs a shell command that the card itself spells out. */
export const holdsCommand = (card: Card): boolean => card.options.type === "command" || !!card.options.verify?.length;

/** The outside source that a card, or a goal above it, goes back to. */
export const sourceOf = (card: Card | null): string | undefined =>
  card ? (card.options.source ?? sourceOf(card.parent)) : undefined;

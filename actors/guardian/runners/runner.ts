/** Where a process runs. The guardian reaches processes and their files only through this. */
import type { Cut, Outcome, ProcessEnd, ProcessSpec, Verdict } from "../../../machines/rules/process.ts";
import type { Given } from "../../../machines/rules/thread.ts";
import type { Work } from "../../../machines/rules/work.ts";
import type { Source } from "../../../runtime/lines.ts";
import type { Env, Trace } from "../../redact.ts";

export type Sighting = { kind: "unclaimed" } | { kind: "alive" } | ProcessEnd;

/** The paths that a process sees. */
export interface Site {
  cwd: string;
  inbox: string;
  /** An empty folder that is the run's own. */
  temp: string;
  /** Holds a `clt` that belongs to this install, whatever else is on the PATH. */
  bin: string;
}

export interface Launch {
  argv: string[];
  stdin: string;
  /** It gets a pty. An `attended` one lasts only as long as the person who joins it; a `kept` one runs without them. */
  terminal?: "attended" | "kept";
  env: Env;
  /** Kept with the process, for whoever reads its output later. It holds no value from the environment but paths. */
  label: Label;
}

export interface Label {
  /** The agent's name, or the command. */
  title: string;
  agent: string | null;
  /** Where the agent keeps its sessions. */
  home: string | null;
  /** Of the secrets in its environment, so that they can be masked without it. */
  traces?: Trace[];
  /** When it was launched. What its session used before then is not its own. */
  at?: number;
  /** The id that the agent was given for its session. */
  session?: string;
  /** In a few words, unless it is the one that the agent has stored. */
  login?: string;
  /** The provider that the agent's own configuration chose, where the job names none. */
  provider?: string;
  /** Why it was never started. */
  refusal?: Verdict;
  /** The same, where the cause lies with its runner. */
  obstacle?: string;
  /** Unless that is this machine. */
  runner?: string;
  /** Its tree is still being set up there, and the rest of this label is yet to come. */
  preparing?: true;
  /** Of a console in a box: the FIFO there from which a terminal reads the script that starts the agent. */
  pipe?: string;
}

export interface Preparation {
  /** The caller's. */
  env: Env;
  signal: AbortSignal;
  /** Is told what it has to wait for. */
  say(this: void, text: string): void;
}

export interface Ready {
  /** The folder of the stored login that it will use. */
  refreshes?: string;
  /** Claims the place and starts the process, unless it is claimed already. A program that cannot start is an end. */
  start(): Promise<void>;
}

export type Collected = Pick<Outcome, "obstacle" | "forfeited">;

export interface Place {
  /** Does all that comes before the start. Throws a Refusal if an agent cannot be started as its job asks. */
  ready(preparation: Preparation): Promise<Ready>;
  /** Claims the place for nothing, which is an end too. */
  refuse(label: Label, reason: string): Promise<void>;
  /** Throws when it cannot tell: unknown is never dead. */
  sight(): Promise<Sighting>;
  /** Resolves when it is worth looking again. */
  pause(signal: AbortSignal): Promise<void>;
  /** Resolves once the process and all that it started are gone. Returns why it was cut short, now or earlier. */
  stop(cut: Cut | null): Promise<Cut | null>;
  /** Leaves what a process that has ended has made where the task's work is kept. */
  collect(session: string | null): Promise<Collected>;
  label(): Promise<Label | null>;
  readonly stdout: Source;
  readonly stderr: Source;
  /** What a box printed while it set the tree up for this process. */
  readonly setup: Source;
  /** Puts it where `clt`, called by the process, finds it. */
  give(given: Given): Promise<void>;
  /** What the run's processes have set with `clt kv set`. */
  values(): Promise<Record<string, string>>;
  /** The files of the run's inbox, oldest first, less those in `seen`. */
  mail(seen: ReadonlySet<string>): Promise<{ name: string; text: string }[]>;
}

export interface Runners {
  place(spec: ProcessSpec): Place;
  /** Gives up what a task holds on other machines, once it waits or has ended. */
  settle(work: Work): void;
}

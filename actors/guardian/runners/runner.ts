/** Where a process runs. The guardian reaches processes and their files only through this. */
import type { Cut, ProcessEnd, ProcessSpec } from "../../../machines/rules/process.ts";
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
}

export interface Place {
  site(): Promise<Site>;
  /** Claims the place and starts the process, unless it is claimed already. A program that cannot start is an end. */
  launch(launch: Launch): Promise<void>;
  /** Throws when it cannot tell: unknown is never dead. */
  sight(): Promise<Sighting>;
  /** Resolves when it is worth looking again. */
  pause(signal: AbortSignal): Promise<void>;
  /** Resolves once the process and all that it started are gone. Returns why it was cut short, now or earlier. */
  stop(cut: Cut | null): Promise<Cut | null>;
  label(): Promise<Label | null>;
  readonly stdout: Source;
  readonly stderr: Source;
  /** The files of the run's inbox, oldest first, less those in `seen`. */
  mail(seen: ReadonlySet<string>): Promise<{ name: string; text: string }[]>;
}

export type Runner = (spec: ProcessSpec) => Place;

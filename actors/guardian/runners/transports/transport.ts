/** All that differs between the runners that are not this machine: how a box is made, entered and given up. */
import type { Finding } from "../../../doctor/finding.ts";
import type { Env } from "../../../redact.ts";

/** The place of one run: a folder on a host, a container or a batch job. */
export interface Box {
  /** Of lower-case letters, digits and dashes, at most 63. No name is ever used for a second box. */
  name: string;
  /** The project at home. */
  root: string;
  /** The task's id and the run's number, for whoever lists containers or jobs. */
  run: string;
}

/** The way into a box that is up. */
export interface Entrance {
  /**
   * What to start at home so that `program` runs in the box, with stdin and stdout passed through byte for byte, or on
   * a `terminal` there that stands for the one here.
   */
  command(program: readonly string[], how?: { terminal: boolean }): string[];
  /**
   * A folder there in which we may keep files, and which other boxes may share. One that is relative starts at the
   * home folder there, and one that begins with `$NAME` at that variable.
   */
  folder: string;
}

/**
 * `park`: the task waits, and may go on in it. `keep`: the run failed, and a person may want to look. `pin`: its files
 * must stay, even where that holds up others.
 */
export type Release = "park" | "keep" | "pin" | "remove";

/**
 * Each call is safe to repeat, and safe after a crash in the middle of itself. When a transport cannot tell how things
 * stand it throws a Failure with the code `unreachable`, and is asked again: unknown is never gone. When asking again
 * would not help, as with an image that does not build, the code is `runner`, and the run fails with that message.
 */
export interface Transport {
  /** Whether a box is itself a boundary, in which an agent's own sandbox is not needed and may not start. */
  confines: boolean;
  /** Makes the box unless it is there, and resolves once it is up. `say` is told what it is waiting for. */
  provide(box: Box, signal: AbortSignal, say: (text: string) => void): Promise<Entrance>;
  /** Starts a box that was stopped. Null if it is certainly gone, with its files and its processes. */
  enter(box: Box): Promise<Entrance | null>;
  /** Whether `release` would leave its files as they are, so that processes and logins must be cleared from inside. */
  leavesFiles(how: Release): boolean;
  /** Also of one that is still being provided, or never was. Returns whether anything of it is left. */
  release(box: Box, how: Release): Promise<boolean>;
  /** What can be told without making a box. */
  check(root: string): Promise<Finding[]>;
}

/**
 * `env` is for the transport's own client program, an entrance's command included, and none of it travels. `hidden` are
 * this process's descriptors that no child may inherit.
 */
export type MakeTransport<Options> = (options: Options, env: Env, hidden: readonly number[]) => Transport;

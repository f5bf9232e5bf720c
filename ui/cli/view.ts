/** The contract between the CLI frame and the views. Each module in views/ exports `views`, keyed by command name. */
import type { Input, Operation, Params } from "../../actors/operations/operation.ts";

const colours = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 } as const;

/**
 * Something to print. An array is its parts joined with nothing between them, and `false` or `null` prints nothing.
 * Strings are never trusted: the frame neutralises their control characters, so colour comes only from `style`.
 */
export type Text = string | Styled | false | null | undefined | readonly Text[];

export interface Styled {
  readonly sgr: number;
  readonly text: Text;
}

export const style = Object.fromEntries(
  Object.entries(colours).map(([name, sgr]) => [name, (text: Text): Styled => ({ sgr, text })]),
) as Record<keyof typeof colours, (text: Text) => Styled>;

export interface Screen {
  /** Whether standard output is a terminal. */
  readonly terminal: boolean;
  /** Prints one line, which may hold line breaks, above the status line. */
  line(text: Text): void;
  /** Replaces the one transient line at the bottom; null removes it. It shows only on a terminal. */
  status(text: Text): void;
  /** Writes exactly these bytes to a pipe or file. A terminal gets them neutralised, like any other text. */
  raw(data: string | Uint8Array): void;
}

export interface ViewContext<I> {
  input: I;
  root: string;
  cwd: string;
  screen: Screen;
}

export interface View<I = unknown, Result = unknown, Progress = unknown> {
  /** The lines to print for a result; `false` and `null` make none. Not called under `--json`. */
  lines(result: Result, context: ViewContext<I>): readonly Text[];
  /** Called once before the operation starts, except under `--json`. The function it returns gets each update. */
  progress?(context: ViewContext<I>): (update: Progress) => void;
  /** Under `--json`, print each update as one line of JSON, and then the result as the last line. */
  jsonLines?(input: I): boolean;
  /** Also applies under `--json`. 0 if absent. */
  exitCode?(result: Result, input: I): number;
  /** Leaves out the `Using tasks at:` line, for output that other programs read. */
  bare?: true;
}

export type ViewOf<O> =
  O extends Operation<infer P extends Params, infer Result, infer Progress> ? View<Input<P>, Result, Progress> : never;

export type Views<Operations> = { [Name in keyof Operations]: ViewOf<Operations[Name]> };

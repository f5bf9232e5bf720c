import type { OutsideItem } from "../intake/neutral.ts";

export const kinds = ["check", "run", "comment"] as const;
export type Kind = (typeof kinds)[number];

export interface Finding extends OutsideItem {
  kind: Kind;
  /** Higher comes first, within its kind. Kinds come in the order of `kinds`. */
  score: number;
  /** A command, a run, or a file and line. */
  where: string;
}

/** What one source found. If it is not `complete`, a finding's absence does not mean that it is gone. */
export interface Search {
  kind: Kind;
  findings: Finding[];
  complete: boolean;
  notices: string[];
}

export const sourcePrefix = (kind: Kind): string => `discover:${kind}/`;

/** The end of a process's output, as a paragraph of a brief. */
export const outputParagraph = (lines: readonly string[]): string =>
  lines.join("").trim() === ""
    ? ""
    : `\n\nIts output ended with:\n\n${lines.map((line) => `    ${line.slice(0, 400)}`).join("\n")}`;

export const outputLines = 30;

/** Styled lines, measured and cut by displayed width. Every string is neutralised on its way in, whoever wrote it. */
import stringWidth from "string-width";
import { neutralise } from "../cli/output.ts";
import { style as colours } from "../cli/view.ts";

/** A background that is derived from the terminal's own, and left out when that is unknown. */
export type Tint = "raised" | "added" | "removed";

/** One row of the screen. The CLI's `Text` is a `Line` too. An array is its parts, and `false` or `null` is nothing. */
export type Line = string | Marked | false | null | undefined | readonly Line[];

export interface Marked {
  readonly text: Line;
  readonly sgr?: number | Tint;
  /** What a mouse event on this text carries. The innermost target wins. */
  readonly target?: unknown;
  /** The terminal's cursor shows where this text starts. */
  readonly cursor?: true;
}

/** A run of safe text in one style. */
export interface Span {
  readonly text: string;
  readonly width: number;
  readonly styles: readonly (number | Tint)[];
  readonly target?: unknown;
  readonly cursor?: true;
}

const styled =
  (sgr: number | Tint) =>
  (text: Line): Marked => ({ sgr, text });

export const style = {
  ...(colours as Record<keyof typeof colours, (text: Line) => Marked>),
  italic: styled(3),
  underline: styled(4),
  inverse: styled(7),
  raised: styled("raised"),
  added: styled("added"),
  removed: styled("removed"),
};

export const clickable = (target: unknown, text: Line): Marked => ({ target, text });

export const cursor: Marked = { cursor: true, text: "" };

/** ASCII, and the marks that our own views draw with: one column each in every terminal. */
const narrow = /^[\x20-\x7e\u2500-\u259f\u2800-\u28ff·…‹›←↑→↓●○◌◆◇✓✗‖−—]*$/;

/** Terminals disagree about the width of anything else, so the screen takes its position again after it. */
export const isNarrow = (text: string): boolean => narrow.test(text);

const measure = (text: string): number => (isNarrow(text) ? text.length : stringWidth(text));

/** What a string looks like within one row. */
export const flatten = (text: string): string =>
  isNarrow(text) ? text : neutralise(text).replaceAll("\t", "    ").replaceAll("\n", " ");

/** Making one takes 7 ms. */
let segmenter: Intl.Segmenter | undefined;

export const graphemes = (text: string): Intl.Segments => (segmenter ??= new Intl.Segmenter()).segment(text);

/** The longest start of safe `text` that fits in `width` columns without splitting a character. */
export function head(text: string, width: number): string {
  if (isNarrow(text)) return text.slice(0, Math.max(width, 0));
  let left = width;
  for (const { segment, index } of graphemes(text)) {
    left -= measure(segment);
    if (left < 0) return text.slice(0, index);
  }
  return text;
}

/** No terminal is this wide, and measuring a megabyte of one line would freeze the screen. */
const spanCharactersMax = 4_096;

function collect(line: Line, outer: Pick<Span, "styles" | "target">, into: Span[]): Span[] {
  if (!line) return into;
  if (typeof line === "string") {
    const text = flatten(line.slice(0, spanCharactersMax));
    into.push({ text, width: measure(text), styles: outer.styles, target: outer.target });
  } else if (!("text" in line)) {
    for (const part of line) collect(part, outer, into);
  } else {
    const mark = line as Marked & Partial<Span>;
    const added = mark.styles ?? (mark.sgr === undefined ? [] : [mark.sgr]);
    const inner = {
      styles: added.length ? [...outer.styles, ...added] : outer.styles,
      target: mark.target ?? outer.target,
    };
    if (mark.cursor) into.push({ text: "", width: 0, cursor: true, ...inner });
    // A span that comes back in has been made safe and measured already.
    else if (mark.width === undefined) collect(mark.text, inner, into);
    else into.push({ text: mark.text as string, width: mark.width, ...inner });
  }
  return into;
}

export const spansOf = (line: Line): Span[] => collect(line, { styles: [] }, []);

const total = (spans: readonly Span[]): number => spans.reduce((sum, span) => sum + span.width, 0);

export const widthOf = (line: Line): number => total(spansOf(line));

export const textOf = (line: Line): string =>
  spansOf(line)
    .map((span) => span.text)
    .join("");

export const blank = (width: number): string => " ".repeat(Math.max(width, 0));

/** Columns `from` up to `to` of a line. Half of a wide character becomes a space. */
export function slice(line: Line, from: number, to: number): Span[] {
  const kept: Span[] = [];
  let x = 0;
  for (const span of spansOf(line)) {
    const [start, end] = [Math.max(from - x, 0), Math.min(to - x, span.width)];
    if (start === 0 && end === span.width) kept.push(span);
    else if (start < end) kept.push({ ...span, text: columns(span.text, start, end), width: end - start });
    x += span.width;
  }
  return kept;
}

function columns(text: string, start: number, end: number): string {
  const skipped = start === 0 ? "" : head(text, start);
  const isSplit = measure(skipped) < start;
  const rest = isSplit ? ` ${text.slice(head(text, start + 1).length)}` : text.slice(skipped.length);
  const shown = head(rest, end - start);
  return shown + blank(end - start - measure(shown));
}

/** At most `width` columns, with an ellipsis if something was cut. */
export function cut(line: Line, width: number): Span[] {
  const spans = spansOf(line);
  if (total(spans) <= width) return spans;
  if (width < 1) return [];
  const kept = slice(spans, 0, width - 1);
  return [...kept, { styles: [], ...kept.findLast((span) => !span.cursor), text: "…", width: 1 }];
}

/** Exactly `width` columns. */
export function fit(line: Line, width: number, align: "left" | "right" | "centre" = "left"): Line {
  const spans = cut(line, width);
  const room = width - total(spans);
  const before = { left: 0, right: room, centre: room >> 1 }[align];
  return [blank(before), spans, blank(room - before)];
}

/** Exactly `width` columns, with `right` against the right edge. `left` is cut first. */
export function spread(left: Line, right: Line, width: number): Line {
  const end = cut(right, width);
  const room = width - total(end);
  return room === width ? fit(left, width) : [fit(left, room - 1), blank(Math.min(room, 1)), end];
}

/** The parts that are there, with `gap` between them. */
export const joined = (parts: readonly Line[], gap: Line): Line =>
  parts.filter(Boolean).map((part, at) => (at === 0 ? part : [gap, part]));

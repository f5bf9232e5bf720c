import { readFileSync, statSync } from "node:fs";
import type { Place } from "../../machines/rules/task.ts";
import { Failure } from "../../runtime/errors.ts";
import { isUtf16 } from "./bytes.ts";
import { Column, type Mark } from "./column.ts";
import { lineFinder, type ItemEntry } from "./entry.ts";
import { headers, type Location } from "./layout.ts";
import { limits, sizeOf } from "./limits.ts";
import { byteOrderMark, outline, startsPlainItem, type Outline, type Span } from "./markdown.ts";
import type { Shelf } from "./shelf.ts";

/** Where an item stood, so that it can be put back. */
export interface Spot {
  position: number;
  offset: number;
  /** The bytes just before it. If they are still there, so is its place between headings and prose. */
  context: string;
}

/** A status that is a Markdown file. It is changed in memory; `writer.ts` saves it. */
export class MarkdownColumn extends Column {
  readonly lineEnding: string;
  /** Always ends with a line ending, which `bytes` takes off again if the file had none. */
  private text: string;
  private readonly lacksLastEnding: boolean;
  private outlined?: Outline;
  private lineAt: ItemEntry["lineAt"];

  constructor(shelf: Shelf, place: Place, location: Location) {
    super(shelf, place, location);
    const text = location.stamp ? readStatusFile(location.path) : headers[place];
    this.lineEnding = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    this.lacksLastEnding = text !== "" && text !== byteOrderMark && !text.endsWith("\n") && !text.endsWith("\r");
    this.text = this.lacksLastEnding ? text + this.lineEnding : text;
    this.lineAt = lineFinder(this.text);
  }

  get size(): number {
    return this.outline.spans.length;
  }

  get bytes(): string {
    if (!this.lacksLastEnding || this.text === byteOrderMark) return this.text;
    const bare = this.text.slice(0, this.text.endsWith("\r\n") ? -2 : -1);
    // Where endings are mixed, a line with another kind keeps it, or it would read back with the usual one.
    if (this.text.slice(bare.length) !== this.lineEnding) return this.text;
    // A file's only CRLF stays, or nothing would tell the next writer to use it.
    return this.lineEnding === "\n" || bare.includes(this.lineEnding) ? bare : this.text;
  }

  positionsOf({ bytes }: Mark): number[] {
    const { text } = this;
    const positions: number[] = [];
    // An empty task file's mark would be found at the end for ever.
    for (let at = bytes ? text.indexOf(bytes) : -1; at >= 0; at = text.indexOf(bytes, at + 1)) {
      const position = this.positionAt(at);
      const span = this.outline.spans[position];
      if (span?.start === at && span.end === at + bytes.length) positions.push(position);
    }
    return positions;
  }

  spotOf(position: number): Spot {
    const offset = this.span(position).start;
    return { position, offset, context: this.text.slice(Math.max(0, offset - 80), offset) };
  }

  /** Adds whole items, last or in Done first, and returns the position of the first. */
  insert(items: string, spot?: Spot): number {
    const { spans, open } = this.outline;
    const next = spot ? spans[spot.position] : this.place === "done" ? spans[0] : undefined;
    const conflict = next ? next.conflict : open !== null && this.text.startsWith("<<<<<<< ", open) ? open : null;
    // A conflict that begins inside an item is that item's, and nothing may come between the two.
    const caught = conflict === null ? next : spans.find((span) => span.conflict === conflict);
    const offsets = [Math.min(conflict ?? this.text.length, caught?.start ?? Infinity), open ?? this.text.length];
    if (spot && spot.offset <= this.text.length && this.text.endsWith(spot.context, spot.offset)) {
      offsets.unshift(spot.offset);
    }
    for (const offset of offsets) {
      const position = this.positionAt(offset);
      if (this.splice(position, 0, offset, offset, items)) return position;
    }
    throw this.tangled();
  }

  /** Puts an item just before the one it passes going up, or just after the one it passes going down, or at `spot`. */
  shift(from: number, to: number, spot?: Spot): void {
    const { bytes } = this.entry(from);
    this.drop(from);
    const offset = to > from ? this.span(to - 1).end : this.span(to).start;
    const isStillThere = spot && this.text.endsWith(spot.context, spot.offset) && this.positionAt(spot.offset) === to;
    if (this.insert(bytes, isStillThere ? spot : { position: to, offset, context: "" }) !== to) throw this.tangled();
  }

  replace(position: number, item: string): void {
    const { start, end } = this.span(position);
    if (!this.splice(position, 1, start, end, item)) throw this.tangled();
  }

  /** In one pass, unless that would change what a neighbour means. */
  replaceAll(items: ReadonlyMap<number, string>): void {
    const expected: Span[] = [];
    let text = "";
    let copied = 0;
    for (const [position, span] of this.outline.spans.entries()) {
      text += this.text.slice(copied, span.start);
      const start = text.length;
      text += items.get(position) ?? this.text.slice(span.start, span.end);
      expected.push({ ...span, start, end: text.length });
      copied = span.end;
    }
    text += this.text.slice(copied);
    const actual = outline(text);
    if (sameItems(actual.spans, expected)) this.adopt(text, actual);
    else for (const [position, item] of items) this.replace(position, item);
  }

  drop(position: number): void {
    this.dropAll([position]);
  }

  /** Neighbours go in one cut, since each cut copies the whole text. */
  dropAll(positions: readonly number[]): void {
    const left = positions.toSorted((a, b) => a - b);
    for (let last = left.pop(); last !== undefined; last = left.pop()) {
      let first = last;
      while (left.at(-1) === first - 1 && this.span(first - 1).end === this.span(first).start) first = left.pop() ?? 0;
      if (!this.splice(first, last - first + 1, this.span(first).start, this.span(last).end, "")) throw this.tangled();
    }
  }

  protected entry(position: number): ItemEntry {
    const span = this.span(position);
    const bytes = this.text.slice(span.start, span.end);
    return { form: "item", file: this.location.path, bytes, span, lineAt: this.lineAt };
  }

  private get outline(): Outline {
    return (this.outlined ??= outline(this.text));
  }

  private span(position: number): Span {
    const span = this.outline.spans[position];
    if (!span) throw new RangeError(`${this.location.path} has no task ${position + 1}`);
    return span;
  }

  /** How many items start before `offset`. */
  private positionAt(offset: number): number {
    const { spans } = this.outline;
    let [low, high] = [0, spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.span(middle).start < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * In Markdown a line's meaning depends on its neighbours: taking out "1." can turn "2." into prose. So a change
   * stands only if every other item reads as before, with a blank line or an empty comment between them if need be.
   */
  private splice(position: number, count: number, start: number, end: number, items: string): boolean {
    const { text, lineEnding } = this;
    const { spans, open } = this.outline;
    const added = items ? outline(items).spans : [];
    if (added.reduce((length, span) => length + span.end - span.start, 0) !== items.length) return false;
    const dividers = ["", lineEnding, `<!-- -->${lineEnding}`, `${lineEnding}<!-- -->${lineEnding}`];
    const isPlain = (!items || startsPlainItem(items, 0)) && this.isPlainGap(position, count, end);
    for (const before of items ? dividers : [""]) {
      for (const after of dividers) {
        const result = text.slice(0, start) + before + items + after + text.slice(end);
        const growth = result.length - text.length;
        const expected = spans.slice(0, position).concat(
          added.map((span) => shifted(span, start + before.length)),
          spans.slice(position + count).map((span) => shifted(span, growth)),
        );
        const actual = isPlain ? { spans: expected, open } : outline(result);
        if (!isPlain && !sameItems(actual.spans, expected)) continue;
        this.adopt(result, actual);
        return true;
      }
    }
    return false;
  }

  private adopt(text: string, outlined: Outline): void {
    this.text = text;
    this.outlined = outlined;
    this.lineAt = lineFinder(text);
    this.changed();
  }

  /** Whether what follows the change cannot be affected by it, which spares reading the file again. */
  private isPlainGap(position: number, count: number, end: number): boolean {
    const { spans, open } = this.outline;
    if (open !== null || this.text.includes("<<<<<<< ")) return false;
    return end === this.text.length || (spans[position + count]?.start === end && startsPlainItem(this.text, end));
  }

  private tangled(): Failure {
    const message = `${this.location.path} cannot be changed without changing what its other lines mean.`;
    return new Failure("tangled", message, "Make this change in an editor.");
  }
}

const shifted = ({ start, end, conflict }: Span, by: number): Span => ({ start: start + by, end: end + by, conflict });

const sameItems = (actual: readonly Span[], expected: readonly Span[]): boolean =>
  actual.length === expected.length &&
  actual.every(({ start, end }, at) => start === expected[at]?.start && end === expected[at].end);

export function hasTooManyLines(bytes: string): boolean {
  if (bytes.length <= limits.statusFileLines) return false;
  const ending = bytes.includes("\n") ? "\n" : "\r";
  let lines = 0;
  for (let at = 0; at < bytes.length && lines <= limits.statusFileLines; lines++)
    at = bytes.indexOf(ending, at) + 1 || bytes.length;
  return lines > limits.statusFileLines;
}

function readStatusFile(path: string): string {
  const { size } = statSync(path);
  if (size > limits.statusFileBytes) {
    const message = `${path} is ${sizeOf(size)}, and a status file may have ${sizeOf(limits.statusFileBytes)}.`;
    throw new Failure("too-large", message, "Move some of its tasks to another file.");
  }
  const text = readFileSync(path, "latin1");
  if (hasTooManyLines(text)) {
    const message = `${path} has more than ${limits.statusFileLines} lines, which is all that a status file may have.`;
    throw new Failure("too-large", message, "Move some of its tasks to another file.");
  }
  if (isUtf16(text)) {
    throw new Failure("unreadable", `${path} is in UTF-16, and a board must be in UTF-8.`, "Save it as UTF-8.");
  }
  return text;
}

/** A card as it is stored. */
import { decode, isText } from "./bytes.ts";
import { limits, sizeOf } from "./limits.ts";
import { contentOf, lineEnding, withContent } from "./list-item.ts";
import type { Span } from "./markdown.ts";

export type Entry = ItemEntry | FileEntry;

export interface ItemEntry {
  form: "item";
  file: string;
  bytes: string;
  span: Span;
  lineAt(offset: number): number;
}

export interface FileEntry {
  form: "file";
  /** The file that holds the text: `path`, or one inside it if the task is a folder. */
  file: string;
  bytes: string;
  path: string;
  name: string;
  isFolder: boolean;
  /** Why `bytes` is empty although the file is not. */
  unread: string | null;
}

export interface Fault {
  /** Counted from the card's first line, which is 0. */
  line: number;
  cause: string;
}

export const linesIn = (text: string): number => text.match(lineEnding)?.length ?? 0;

export const firstLineOf = (entry: Entry): number => (entry.form === "item" ? entry.lineAt(entry.span.start) : 1);

/** Finds the line of an offset. The first call indexes the text, so a file of broken cards costs no more than one. */
export function lineFinder(text: string): (offset: number) => number {
  let lines: Map<number, number> | undefined;
  return (offset) => {
    lines ??= new Map([...text.matchAll(lineEnding)].map((end, at) => [end.index + end[0].length, at + 2]));
    return lines.get(offset) ?? 1;
  };
}

export const tooLarge = (bytes: number): string =>
  `it is ${sizeOf(bytes)}, and a card may have ${sizeOf(limits.cardBytes)}`;

const frontMatterStart = /^\uFEFF?---[ \t]*[\r\n]/;
const frontMatter = /^\uFEFF?---[ \t]*(?:\r\n?|\n)([^]*?)(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/;

/** A task file's text, and what surrounds it: front matter, a byte order mark and white space. */
function frame(file: string): { head: string; text: string; tail: string } {
  const rest = file.slice(frontMatter.exec(file)?.[0].length ?? 0).trimStart();
  const text = rest.trimEnd();
  return { head: file.slice(0, file.length - rest.length), text, tail: rest.slice(text.length) };
}

/** The card's text and markers. Of an oversize card, only enough to show it. */
export function readContent(entry: Entry): string {
  const { bytes } = entry;
  const text = decode(bytes.length > limits.cardBytes ? `${bytes.slice(0, 200)}\n` : bytes);
  return entry.form === "item" ? contentOf(text) : frame(text).text.replace(/\r\n?/g, "\n");
}

/** The entry's text with other content, and with all that surrounds the content as it was. */
export function replaceContent(entry: Entry, content: string): string {
  const old = decode(entry.bytes);
  if (entry.form === "item") return withContent(old, content);
  const { head, text, tail } = frame(old);
  const usual = old.match(lineEnding)?.[0] ?? "\n";
  const endings = text.match(lineEnding) ?? [];
  const opening = head.trim() === "" || /[\r\n]$/.test(head) || text ? head : head + usual;
  let line = 0;
  return opening + content.replace(/\n/g, () => endings[line++] ?? usual) + (text ? tail : usual);
}

/** What is wrong with the card's bytes, whatever they say. */
export function storageFault(entry: Entry): Fault | null {
  const { bytes } = entry;
  if (entry.form === "file" && entry.unread) return { line: 0, cause: entry.unread };
  if (bytes.length > limits.cardBytes) return { line: 0, cause: tooLarge(bytes.length) };
  if (!isText(bytes)) {
    const line = bytes.split(lineEnding).findIndex((one) => !isText(one));
    return { line, cause: "it is not valid UTF-8 text; save the file as UTF-8" };
  }
  const cause = "it is in an unresolved merge conflict";
  if (entry.form === "item") return entry.span.conflict === null ? null : { line: 0, cause };
  const conflict = /[\r\n]>{7} /.test(bytes) ? bytes.search(/^<{7} /m) : -1;
  if (conflict >= 0) return { line: linesIn(bytes.slice(0, conflict)), cause };
  return bytes.includes("---") ? frontMatterFault(decode(bytes)) : null;
}

const closers: Record<string, string> = { "[": "]", "{": "}", '"': '"', "'": "'" };

/** Front matter is carried along and never interpreted, so only damage that makes its extent doubtful is sought. */
function frontMatterFault(file: string): Fault | null {
  if (!frontMatterStart.test(file)) return null;
  const yaml = frontMatter.exec(file)?.[1]?.replace(lineEnding, "\n");
  if (yaml === undefined) return { line: 0, cause: "its front matter has no closing ---" };
  const lastAt = new Map(Object.values(closers).map((closer) => [closer, yaml.lastIndexOf(closer)]));
  let end = 0;
  for (const [at, line] of yaml.split("\n").entries()) {
    end += line.length + 1;
    if (/^(?:$|[\s#\]}-])/.test(line)) continue;
    const value = /^.+?:(?:\s+|$)(.*)/.exec(line)?.[1];
    if (value === undefined) return { line: at + 1, cause: 'its front matter has a line that is not "key: value"' };
    const closer = closers[value.charAt(0)];
    if (closer && !value.includes(closer, 1) && (lastAt.get(closer) ?? -1) < end) {
      return { line: at + 1, cause: `its front matter has a ${value.charAt(0)} that is never closed` };
    }
  }
  return null;
}

/** The structure of a card's text: its description, its sub-bullets and its dated notes. All of it still escaped. */
import type { Note } from "../../machines/rules/task.ts";
import { bold, noteDate, unescapeInner } from "./escape.ts";
import { dedent, indent } from "./list-item.ts";
import { expandTabs, markerWidth } from "./markdown.ts";
import type { Form } from "./markers.ts";

export interface Sections {
  /** Everything before the first note. */
  body: string;
  /** The body without its sub-bullets. */
  description: string;
  criteria: readonly string[];
  /** Each from its keyword or label on. */
  notes: readonly string[];
}

const dated = String.raw`${bold}(?<!\w)(UNBLOCKED|BLOCKED|COMPLETED|DEFERRED|REVIEW|NOTE)${noteDate}:`;
const label = String.raw`(?:^|(?<=\n))[#* -]*(?:(?:un)?blocked|completion) note:(?=[ \t]*(?:\n|$|[a-z]+ \d{4}-))`;
const noteStart = new RegExp(`${dated}|${label}`, "gi");
const noteHint = /\d-\d\d\**:|note:/i;
const stateNote = new RegExp(
  String.raw`^(?:${bold}((?:UN)?BLOCKED|COMPLETED|REVIEW)${noteDate}:(?:\*\*(?!\S))?|[#* -]*blocked note:)`,
  "i",
);
const separator = /(?: [\u2014\u2013-] |\n *[-*+] )$/;
const none: readonly string[] = [];

export function sectionsOf(prose: string): Sections {
  if (!prose.includes("\n") && !noteHint.test(prose)) {
    return { body: prose, description: prose, criteria: none, notes: none };
  }
  const [body = "", ...notes] = cutAtNotes(prose);
  const { text: description, bullets: criteria } = takeBullets(body);
  // Sub-bullets under a note on the first line are the task's, since that is where the original appends its notes.
  let onFirstLine = !prose.slice(0, body.length + 1).includes("\n");
  for (let at = 0; onFirstLine && at < notes.length; at++) {
    const note = notes[at] ?? "";
    const { text, bullets } = takeBullets(note);
    notes[at] = text;
    for (const bullet of bullets) criteria.push(bullet);
    onFirstLine = !note.includes("\n");
  }
  return { body, description, criteria, notes };
}

function cutAtNotes(prose: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  let width = 0;
  const push = (piece: string) =>
    pieces.push((width ? piece.replace(/(?<=\n)[^\n]+/g, (line) => dedent(line, width)) : piece).trimEnd());
  for (const match of prose.matchAll(noteStart)) {
    // Our own keywords are everyday words, so unlike the original's they count only in capitals.
    if (/^(?:review|note)$/i.test(match[1] ?? "") && match[1] !== match[1]?.toUpperCase()) continue;
    const piece = prose.slice(start, match.index);
    const between = separator.exec(piece.slice(-16))?.[0] ?? "";
    push(piece.slice(0, piece.length - between.length));
    width = between.startsWith("\n") ? between.length - 1 : 0;
    start = match.index;
  }
  push(prose.slice(start));
  return pieces;
}

export function takeBullets(source: string): { text: string; bullets: string[] } {
  if (!source.includes("\n")) return { text: source, bullets: [] };
  const lines = source.split("\n");
  const lastFence = lines.findLastIndex((line) => /^ {0,3}(?:```|~~~)/.test(line));
  const text: string[] = [];
  const bullets: string[][] = [];
  let width = 0;
  let fenced = false;
  for (const [at, line] of lines.entries()) {
    const spaced = expandTabs(line);
    if (width && spaced.slice(0, width).trim() === "") {
      bullets.at(-1)?.push(dedent(line, width));
      continue;
    }
    if (/^ {0,3}(?:```|~~~)/.test(line)) fenced = !fenced && at < lastFence;
    width = at === 0 || fenced ? 0 : markerWidth(spaced);
    if (width) bullets.push([line.replace(/^\s*\S+\s*/, "")]);
    else text.push(line);
  }
  return { text: text.join("\n").trimEnd(), bullets: bullets.map((own) => own.join("\n").trim()).filter(Boolean) };
}

/** The last state note. A bare "Blocked note:" blocks, as in the original; the other labels only introduce a note. */
export function lastNote(notes: readonly string[]): Note | null {
  for (let at = notes.length - 1; at >= 0; at--) {
    const note = notes[at] ?? "";
    const match = stateNote.exec(note);
    if (!match) continue;
    const kind = (match[1]?.toUpperCase() ?? "BLOCKED") as Note["kind"];
    return {
      kind,
      date: /\d[\d-]+/.exec(match[0])?.[0] ?? null,
      text: unescapeInner(note.slice(match[0].length).trim()),
    };
  }
  return null;
}

const asBullet = (text: string): string => `\n- ${indent(text, 2)}`;

export const withCriteria = (description: string, criteria: readonly string[]): string =>
  description + criteria.map(asBullet).join("");

/** A one-line item takes a note on its line, where the original would look for it. */
export function withNote(prose: string, note: string, form: Form): string {
  if (form === "file") return `${prose}\n\n${note}`;
  return prose.includes("\n") || note.includes("\n") ? prose + asBullet(note) : `${prose} — ${note}`;
}

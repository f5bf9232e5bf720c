/**
 * Keeps given text from being read as anything but text. It uses Markdown's own backslash escapes and character
 * references, so a card still renders as it was written. Both directions are exact, whatever the text holds.
 */

import { checkbox } from "./list-item.ts";

/** A place between two patterns. A backslash there breaks up what would otherwise have a meaning. */
interface Site {
  /** Some text may keep the meaning: a task's own sub-bullets and fences, and a person's `/think`. */
  kind: "marker" | "block" | "think";
  before: string;
  after: string;
  flags?: string;
}

export const bold = String.raw`(?:\*\*)?`;
/** From a note's keyword to its colon. People put the keyword in bold, with or without the date. */
export const noteDate = String.raw`${bold}[ \xA0]{1,2}\d{4}-\d\d-\d\d${bold}`;

const lineStart = String.raw`(?:^|\n)[ \t]*`;
const sites: readonly Site[] = [
  { kind: "marker", before: "&", after: String.raw`#\d{1,5};` },
  { kind: "marker", before: "<", after: String.raw`!(?:--|[-\u2013\u2014]+\s*[cC][lL][tT])` },
  { kind: "marker", before: "codex|clt-follow-up", after: ":[A-Za-z0-9-]" },
  { kind: "marker", before: "claude|copilot", after: String.raw`:[\da-fA-F]{8}-` },
  { kind: "marker", before: "clt", after: ":(?:manual|stopped|interactive-done)" },
  { kind: "marker", before: "Dependencies", after: ":" },
  { kind: "marker", before: `(?:blocked|completed|deferred|review|note)${noteDate}`, after: ":", flags: "i" },
  { kind: "marker", before: "(?:blocked|completion) note", after: ":", flags: "i" },
  { kind: "marker", before: lineStart, after: "<{7}|>{7}" },
  { kind: "marker", before: "^", after: String.raw`${checkbox}|[-*+](?:\s|$)|--|\*\*(?:[*\s]|$)` },
  { kind: "think", before: String.raw`^|\s`, after: String.raw`/think\b` },
  { kind: "block", before: String.raw`\n[ \t]*`, after: "[-*+](?:\\s|$)|```|~~~" },
  { kind: "block", before: String.raw`\n[ \t]*\d{1,9}`, after: String.raw`[.)](?:\s|$)` },
];

const pattern = ({ before, after, flags = "" }: Site, taken: string, backslashes: string): RegExp =>
  new RegExp(`(${before})${taken}(?=\\\\${backslashes}(?:${after}))`, `g${flags}`);

/** Control characters, and the white space that reading a card would trim or that a marker would be put after. */
// eslint-disable-next-line no-control-regex
const fragile = /[\x00-\x08\x0b-\x1f\x7f]|^\s|\s$|[^\S\n](?=\n)/g;
// eslint-disable-next-line no-control-regex
const restorable = /[\x00-\x1f\x7f\s]/;

function addBackslashes(text: string, live: readonly Site["kind"][]): string {
  // A site that stays live still gets one more where it has some already, so that reading can always take one away.
  return sites.reduce((sofar, site) => {
    return sofar.replace(pattern(site, "", live.includes(site.kind) ? "+" : "*"), "$1\\");
  }, text);
}

const addReferences = (text: string): string => text.replace(fragile, (character) => `&#${character.charCodeAt(0)};`);

/** For the text that a card starts with. */
export const escapeText = (text: string, live: readonly Site["kind"][]): string =>
  addReferences(addBackslashes(text, live));

/** For a note or a criterion, which starts in the middle of a line. */
export const escapeInner = (text: string): string => addReferences(addBackslashes(`: ${text}`, []).slice(2));

export function unescapeText(stored: string): string {
  const text = !stored.includes("&#")
    ? stored
    : stored.replace(/&#(\d{1,5});/g, (reference, code: string) => {
        const character = String.fromCodePoint(Number(code));
        return restorable.test(character) ? character : reference;
      });
  if (!text.includes("\\")) return text;
  return sites.reduceRight((sofar, site) => sofar.replace(pattern(site, "\\\\", "*"), "$1"), text);
}

export const unescapeInner = (stored: string): string => unescapeText(`: ${stored}`).slice(2);

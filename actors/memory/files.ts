/**
 * The three files of a project's memory. Only a person's command writes the one in the checkout. What runs write
 * lies in the state folder, so it is in no diff, meets no landing, and is out of reach of a sandboxed agent.
 */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Failure, unlessMissing } from "../../runtime/errors.ts";
import { makePrivateFolder } from "../../runtime/files.ts";
import { stageFile } from "../../runtime/replace.ts";
import { encode, isText, isUtf16 } from "../board/bytes.ts";
import { tasksFolder } from "../board/layout.ts";
import { waitForBoardLock } from "../board/lock.ts";
import { outline } from "../board/markdown.ts";
import { requireBoard } from "../board/root.ts";
import { projectPath } from "../state/paths.ts";
import { lineOf, parseNotes, type Draft, type Item } from "./note.ts";

export type Shelf = "project" | "runs" | "archive";

const titles: Record<Shelf, string> = { project: "Memory", runs: "Memory from runs", archive: "Archived memory" };

export const pathOf = (root: string, shelf: Shelf): string =>
  shelf === "project" ? join(tasksFolder(root), "memory.md") : projectPath(root, "memory", `${shelf}.md`);

/** One byte in each character, so that whatever is not changed goes back as it came. */
export function readBytes(path: string): string {
  const bytes = unlessMissing(() => readFileSync(path, "latin1")) ?? "";
  if (isUtf16(bytes)) throw new Failure("damaged", `${path} is in UTF-16.`, "Save it as UTF-8.");
  return bytes;
}

export const lineEndingOf = (bytes: string): string => /\r\n?|\n/.exec(bytes)?.[0] ?? "\n";

const lineAt = (bytes: string, offset: number): number => bytes.slice(0, offset).split("\n").length;

/** `bytes` with its last line ended. Throws if that leaves a block open, which would swallow what follows. */
export function readyForMore(path: string, bytes: string): string {
  const ended = bytes === "" || /[\r\n]$/.test(bytes) ? bytes : bytes + lineEndingOf(bytes);
  const { open } = outline(`${ended}\n`);
  if (open === null) return ended;
  const message = `${path} has a code block, comment or merge conflict at line ${lineAt(ended, open)} that never ends.`;
  throw new Failure("damaged", message, "Close it, then try again.");
}

/** A note in another encoding would reach agents garbled, and `compact` would keep only the garbled copy. */
export function readShelf(root: string, shelf: Shelf): Item[] {
  const path = pathOf(root, shelf);
  const bytes = readBytes(path);
  const items = parseNotes(bytes);
  const garbled = !isText(bytes) && items.find(({ start, end }) => !isText(bytes.slice(start, end)));
  if (!garbled) return items;
  const message = `${path} has a note at line ${lineAt(bytes, garbled.start)} that is not valid UTF-8 text.`;
  throw new Failure("damaged", message, "Save it as UTF-8.");
}

function write(root: string, shelf: Shelf, bytes: string): void {
  const path = pathOf(root, shelf);
  if (shelf !== "project") makePrivateFolder(dirname(path));
  stageFile(path, Buffer.from(bytes, "latin1"), {
    suffix: "memory",
    mode: shelf === "project" ? 0o666 : 0o600,
  }).commit();
}

/** Call it under `withLock`. A line that is already there is left out, so repeating it is harmless. */
export function addNotes(root: string, shelf: Shelf, drafts: readonly Draft[]): void {
  const path = pathOf(root, shelf);
  const bytes = readBytes(path);
  const present = new Set(bytes.split(/[\r\n]+/));
  const lines = [...new Set(drafts.map((draft) => encode(lineOf(draft))))].filter((line) => !present.has(line));
  if (lines.length === 0) return;
  const [before, ending] = [readyForMore(path, bytes) || `# ${titles[shelf]}\n`, lineEndingOf(bytes)];
  // Only a blank line ends a block of HTML.
  const follows =
    /(?:^|[\r\n])(?:[-*+] [^\r\n]*)?(?:\r\n|(?<!\r)\n|\r)$/.test(before.slice(-4_096)) && outline(before).open === null;
  write(root, shelf, before + (follows ? "" : ending) + lines.map((line) => line + ending).join(""));
}

const meaningOf = (items: readonly Item[]): string => items.map(({ id }) => id).join();

/**
 * Call it under `withLock`. Every other byte stays. Taking out "1." can turn "2." into prose, and then a blank line or
 * an empty comment is left in each gap, as on the board.
 */
export function dropNotes(root: string, shelf: Shelf, isDropped: (item: Item) => boolean): void {
  const path = pathOf(root, shelf);
  const bytes = readBytes(path);
  const items = parseNotes(bytes);
  const dropped = items.filter(isDropped);
  if (dropped.length === 0) return;
  const [first, ...rest] = [...dropped, { start: bytes.length }].map(({ start }, at) =>
    bytes.slice(dropped[at - 1]?.end, start),
  );
  const [wanted, ending] = [meaningOf(items.filter((item) => !isDropped(item))), lineEndingOf(bytes)];
  for (const divider of ["", ending, `${ending}<!-- -->${ending}`]) {
    const result = [first, ...rest.filter(Boolean)].join(divider);
    if (meaningOf(parseNotes(result)) === wanted) return write(root, shelf, result);
  }
  const message = `Notes cannot be taken out of ${path} without changing what its other lines mean.`;
  throw new Failure("tangled", message, "Delete them in an editor.");
}

/** The board's lock serves for its memory too. */
export async function withLock<T>(root: string, change: () => T): Promise<T> {
  requireBoard(root);
  const lock = await waitForBoardLock(root);
  try {
    return change();
  } finally {
    lock.release();
  }
}

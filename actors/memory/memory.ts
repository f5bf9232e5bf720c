/** The notes of all the files as one history, and which of them still hold. */
import type { Origin } from "../../machines/rules/memory.ts";
import { deletedTasks } from "./deleted.ts";
import { readShelf, type Shelf } from "./files.ts";
import { taskOf, type Item } from "./note.ts";
import { readWatched } from "./watch.ts";

export interface Note extends Item {
  shelf: Shelf;
  /** `closed`: ticked, resolved, replaced, or a deleted task's. `repeated`: another note says the same. */
  state: "open" | "closed" | "repeated";
}

type Shelves = Record<"runs" | "project", readonly Item[]>;

/** A note can close only one of its own standing or less. */
const standingOf = (origin: Origin | null): number => (origin === null ? 2 : origin.outside ? 0 : 1);

/** Oldest first. A note with no date is as old as the one above it. */
function inOrder(shelves: Shelves): Note[] {
  const dated = (["runs", "project"] as const).flatMap((shelf) => {
    let time = 0;
    const items = shelves[shelf];
    return items.map((item) => ({ note: { ...item, shelf, state: "open" as const }, time: (time = item.at ?? time) }));
  });
  return dated.sort((a, b) => a.time - b.time).map(({ note }) => note);
}

/** The names by which a later note can close this one, and those that it closes itself. */
function namesOf(note: Note): { own: string[]; closed: string[] } {
  const { id, type, text, closes } = note;
  // There is one current task, and one latest word on each task of the board.
  const seat = type === "task" ? ["task"] : type === "summary" && taskOf(note) ? [`summary ${taskOf(note)}`] : [];
  const words = `text ${text.toLowerCase()}`;
  return { own: [id, words, ...seat], closed: [...seat, ...(closes ? [closes] : type === "resolved" ? [words] : [])] };
}

function markClosed(notes: readonly Note[]): void {
  const closers = new Map<string, number>();
  const close = (note: Note) => {
    for (const name of namesOf(note).closed)
      closers.set(name, Math.max(closers.get(name) ?? 0, standingOf(note.origin)));
  };
  // Nothing says which of a run's notes such a one came after.
  for (const note of notes) if (note.type === "resolved" && note.at === null) close(note);
  for (const note of notes.toReversed()) {
    const isClosed = namesOf(note).own.some((name) => (closers.get(name) ?? -1) >= standingOf(note.origin));
    if (isClosed || note.ticked || note.type === "resolved") note.state = "closed";
    close(note);
  }
}

function markRepeated(notes: readonly Note[]): void {
  const best = new Map<string, Note>();
  for (const note of notes.filter(({ state }) => state === "open")) {
    const earlier = best.get(note.id);
    const wins = !earlier || standingOf(note.origin) >= standingOf(earlier.origin);
    if (earlier) (wins ? earlier : note).state = "repeated";
    if (wins) best.set(note.id, note);
  }
}

export function historyOf(root: string, shelves: Shelves): Note[] {
  const notes = inOrder(shelves);
  const deleted: Set<string | undefined> = deletedTasks(root, notes);
  for (const note of notes) if (note.type !== "summary" && deleted.has(taskOf(note))) note.state = "closed";
  markClosed(notes);
  markRepeated(notes);
  return notes;
}

export const readMemory = (root: string): Note[] =>
  historyOf(root, { runs: readShelf(root, "runs"), project: readWatched(root) });

export const readWithArchive = (root: string): Note[] => [
  ...readShelf(root, "archive").map((item): Note => ({ ...item, shelf: "archive", state: "closed" })),
  ...readMemory(root),
];

export const isOpen = ({ state }: Pick<Note, "state">): boolean => state === "open";

export const isForAgents = ({ origin }: Pick<Note, "origin">): boolean => !origin?.outside;

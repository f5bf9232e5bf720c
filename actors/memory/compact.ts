/** Moves what no longer holds to the archive, which only `search` and `learn` read. */
import { deletedTasks } from "./deleted.ts";
import { addNotes, dropNotes, type Shelf } from "./files.ts";
import { isOpen, readMemory, type Note } from "./memory.ts";
import { isRecord, taskOf } from "./note.ts";

const recordsMax = 2_000;

export function spentIn(history: readonly Note[]): Note[] {
  const old = new Set(history.filter((note) => isRecord(note) && isOpen(note)).slice(0, -recordsMax));
  return history.filter((note) => !isOpen(note) || old.has(note));
}

/** Call it under the lock. The archive is written first, so a crash loses nothing. */
export function archive(root: string, notes: readonly Note[]): void {
  addNotes(root, "archive", notes);
  for (const shelf of ["runs", "project"] satisfies Shelf[]) {
    const starts = new Set(notes.flatMap((note) => (note.shelf === shelf ? note.start : [])));
    if (starts.size > 0) dropNotes(root, shelf, ({ start }) => starts.has(start));
  }
}

/** For the daemon, which never writes in the checkout. */
export function archiveOldRecords(root: string): void {
  const history = readMemory(root);
  // Their notes would be open again once the summary that tells of the deletion had gone.
  const deleted: Set<string | undefined> = deletedTasks(root, history);
  archive(
    root,
    spentIn(history).filter((note) => note.shelf === "runs" && (isRecord(note) || deleted.has(taskOf(note)))),
  );
}

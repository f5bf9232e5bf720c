/** Changes to how tasks are stored that leave the tasks themselves alone, and their inverses for `undo`. */
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { statuses, type Place } from "../../machines/rules/task.ts";
import { encode } from "./bytes.ts";
import type { StoredCard } from "./card.ts";
import { digest } from "./digest.ts";
import { FolderColumn } from "./folder-column.ts";
import { makeBoard } from "./init.ts";
import { locate, stampOf, statOf, textFiles } from "./layout.ts";
import { contentOf } from "./list-item.ts";
import type { MarkdownColumn } from "./markdown-column.ts";
import { join as joinParts } from "./markers.ts";
import { fileNameFor, prefixes } from "./names.ts";
import type { Shelf } from "./shelf.ts";
import { fileEntry, intentFor, Overtaken, type Writer } from "./writer.ts";

export interface Expansion {
  place: Place;
  /** The name of the old file, which alone keeps its headings and prose. Null if the status was missing. */
  backup: string | null;
  /** Of the new folder's tasks. */
  digest: string;
}

/** An item as a task file. One that cannot be understood goes as it is. */
export const asFile = (card: StoredCard): string =>
  `${card.fault ? contentOf(card.entry.bytes) : encode(joinParts(card.parts, "file"))}\n`;

const digestOf = (shelf: Shelf, place: Place): string =>
  digest(
    JSON.stringify(
      shelf
        .column(place)
        .cards()
        .map(({ entry }) => [basename(entry.file), entry.bytes]),
    ),
  );

/** The folder appears whole, and wins over the file from that moment, so a crash leaves one or the other. */
export function expand(writer: Writer, column: MarkdownColumn): Expansion {
  const { shelf, place, location } = column;
  const folder = location.path.slice(0, -".md".length);
  const draft = join(shelf.folder, `.${place}.clt.tmp`);
  let backup = `${location.path}.bak`;
  for (let number = 2; existsSync(backup); number++) backup = `${location.path}-${number}.bak`;

  const discard = () => rmSync(draft, { recursive: true, force: true });
  const fill = () => {
    discard();
    mkdirSync(draft);
    const prefix = prefixes([], "last");
    // The backup holds the same tasks, so these files need not each wait for the disk.
    for (const card of column.cards())
      writeFileSync(join(draft, prefix() + fileNameFor(card.title)), asFile(card), "latin1");
    if (stampOf(statOf(location.path)) !== location.stamp) throw new Overtaken(location.path);
    return { commit: () => location.stamp && renameSync(location.path, backup), discard };
  };
  writer.commit([() => ({ commit: () => renameSync(draft, folder), discard }), fill]);
  shelf.forget(place);
  return { place, backup: location.stamp ? basename(backup) : null, digest: digestOf(shelf, place) };
}

export function canCollapse(shelf: Shelf, { place, backup, digest }: Expansion): boolean {
  const column = shelf.column(place);
  const { path } = column.location;
  if (!(column instanceof FolderColumn) || !existsSync(path) || existsSync(`${path}.md`)) return false;
  const isIntact = readdirSync(path).length === column.size && digestOf(shelf, place) === digest;
  return isIntact && (backup === null || existsSync(join(shelf.folder, basename(backup))));
}

export function collapse(writer: Writer, shelf: Shelf, { place, backup }: Expansion): void {
  const folder = shelf.column(place).location.path;
  const aside = join(shelf.folder, `.${place}.clt.tmp`);
  const commit = () => {
    if (backup !== null) renameSync(join(shelf.folder, basename(backup)), `${folder}.md`);
    rmSync(aside, { recursive: true, force: true });
    renameSync(folder, aside);
    rmSync(aside, { recursive: true });
  };
  writer.commit([() => ({ commit, discard() {} })]);
  shelf.forget(place);
}

/** Gives a task file or folder a board of its own, and returns the folder's name. */
export function nest(writer: Writer, card: StoredCard): string {
  const entry = fileEntry(card);
  if (entry.isFolder) {
    writer.commit([() => ({ commit: () => makeBoard(entry.path, false), discard() {} })]);
    return entry.name;
  }
  const stem = entry.path.slice(0, entry.path.length - extname(entry.name).length);
  let folder = stem;
  for (let number = 2; existsSync(folder); number++) folder = `${stem}-${number}`;
  const draft = join(dirname(folder), ".goal.clt.tmp");
  const discard = () => rmSync(draft, { recursive: true, force: true });
  const fill = () => {
    discard();
    makeBoard(draft, false);
    copyFileSync(entry.path, join(draft, textFiles[0]));
    return { commit: () => unlinkSync(entry.path), discard };
  };
  const intent = intentFor(card, card.status, { name: basename(folder), bytes: entry.bytes }, false);
  writer.commit([() => ({ commit: () => renameSync(draft, folder), discard }), fill], intent);
  return basename(folder);
}

/** Takes away a goal's empty board. If only its text is left, it becomes the file `name` again. */
export function unnest(writer: Writer, goal: StoredCard, name: string): void {
  const folder = goal.nested?.folder;
  if (folder === undefined || goal.subtasks?.length) return;
  const commit = () => {
    for (const status of statuses) {
      const found = locate(folder, status);
      if (found && !found.isFolder) rmSync(found.path);
    }
    const file = join(dirname(folder), basename(name));
    if (readdirSync(folder).join() !== textFiles[0] || existsSync(file)) return;
    renameSync(join(folder, textFiles[0]), file);
    rmSync(folder, { recursive: true });
  };
  writer.commit([() => ({ commit, discard() {} })]);
  goal.shelf.forget(goal.status);
}

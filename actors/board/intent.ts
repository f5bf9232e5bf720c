/** A move changes two files. Its intent is recorded first, so that a crash between the two can be seen and mended. */
import { join } from "node:path";
import { places, type Place } from "../../machines/rules/task.ts";
import { readText } from "../../runtime/files.ts";
import type { StoredCard } from "./card.ts";
import type { Mark } from "./column.ts";
import { privateFolder, statOf } from "./layout.ts";
import type { Shelf, StoredBoard } from "./shelf.ts";

export interface Side extends Mark {
  place: Place;
  position: number;
  /** How many cards bore this mark there before the move. */
  copies: number;
}

export interface Intent {
  /** The board's folder, relative to the project. */
  folder: string;
  from: Side;
  to: Side;
  /** A task file is rewritten where it is and then renamed, so it is never in two places. */
  renames: boolean;
}

export const intentPath = (root: string): string => join(privateFolder(root), "move.json");

/** One that is cut short was being written when its writer died, before either file had changed. */
export function readIntent(root: string): Intent | null {
  const json = statOf(intentPath(root)) && readText(intentPath(root));
  if (!json) return null;
  try {
    const intent = JSON.parse(json) as Intent;
    const isSound = ({ place, bytes, name = "" }: Side) =>
      places.includes(place) && bytes + name !== "" && !/^\.|\//.test(name);
    return isSound(intent.from) && isSound(intent.to) ? intent : null;
  } catch {
    return null;
  }
}

/** The card that a half-done move has yet to take from where it was. It goes by cards, so later edits do no harm. */
export function leftBehind(board: StoredBoard, { folder, from, to, renames }: Intent): StoredCard | undefined {
  const isIt = (shelf: Shelf) => shelf.folder === join(board.root, folder);
  const shelf = isIt(board.top) ? board.top : board.top.load().find(isIt);
  if (!shelf) return undefined;
  const source = shelf.column(from.place);
  const hasArrived = shelf.column(to.place).positionsOf(to).length > to.copies;
  if (renames) return hasArrived ? undefined : source.recognise({ ...from, bytes: to.bytes }, from.position);
  const hasLeft = source.positionsOf(from).length < from.copies;
  return hasArrived && !hasLeft ? source.recognise(from, from.position) : undefined;
}

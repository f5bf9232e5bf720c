import { errnoOf } from "../../runtime/errors.ts";
import { leftBehind, readIntent } from "./intent.ts";
import { requireBoard } from "./root.ts";
import { StoredBoard } from "./shelf.ts";

const retryForMs = 2_000;

/**
 * Takes no lock, since reading writes nothing. Instead it reads again if a file changed meanwhile: otherwise a card that
 * moved between two of the reads would be seen twice, or not at all.
 */
export function readStoredBoard(root: string): StoredBoard {
  const deadline = Date.now() + retryForMs;
  for (;;) {
    requireBoard(root);
    const isLastTry = Date.now() > deadline;
    try {
      const board = new StoredBoard(root);
      const shelves = board.top.load();
      const intent = readIntent(root);
      if (!isLastTry && !shelves.every((shelf) => shelf.isUnchanged())) continue;
      const twice = intent && !intent.renames ? leftBehind(board, intent) : undefined;
      twice?.shelf.column(twice.status).drop(twice.index - 1);
      return board;
    } catch (error) {
      if (isLastTry || errnoOf(error) !== "ENOENT") throw error;
    }
  }
}

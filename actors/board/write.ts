import { inTurn } from "../../runtime/turns.ts";
import { vouching } from "../state/vouching.ts";
import { Editor } from "./editor.ts";
import { waitForBoardLock } from "./lock.ts";
import { requireBoard } from "./root.ts";
import { StoredBoard } from "./shelf.ts";
import { Overtaken, Writer } from "./writer.ts";

const attemptsMax = 5;

/** `changeBoard`, with all that the board commands need. `edit` runs again if it is overtaken before its first write. */
export const editBoard = <T>(root: string, edit: (editor: Editor) => T, { fsync = true } = {}): Promise<T> =>
  inTurn(root, async () => {
    for (let attempt = 1; ; attempt++) {
      requireBoard(root);
      const board = new StoredBoard(root);
      const writer = new Writer(board, await waitForBoardLock(root), fsync);
      try {
        writer.finishInterruptedMove();
        return vouching(root, board, () => edit(new Editor(board, writer)));
      } catch (error) {
        if (!(error instanceof Overtaken) || writer.hasWritten || attempt === attemptsMax) throw error;
      } finally {
        writer.release();
      }
    }
  });

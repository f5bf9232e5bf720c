/** Repeats, on the board that a commit holds, the one move that a card is about to make on the live board. */
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isDone, statuses, type Card } from "../../machines/rules/task.ts";
import type { Change } from "./board.ts";
import { StoredCard } from "./card.ts";
import type { Editor } from "./editor.ts";
import { locate, tasksFolder } from "./layout.ts";
import { hasBoard } from "./root.ts";
import { boardFolders } from "./watch.ts";
import { editBoard } from "./write.ts";

/** The committed card may be older than the live one: with no id yet, and with the text that it had at the start. */
function twinOf(editor: Editor, live: Card, fingerprint: string | null): Card | undefined {
  const byId = editor.board.all().find((card) => card.id !== null && card.id === live.id);
  const siblings = live.parent
    ? twinOf(editor, live.parent, null)?.subtasks
    : editor.board.all().filter(({ parent }) => !parent);
  const isSame = (card: Card) => (fingerprint === null ? card.title === live.title : card.fingerprint === fingerprint);
  return byId ?? siblings?.find((card) => card.id === null && !isDone(card) && isSame(card));
}

/** Git holds no empty folder, so a status that is an empty folder is missing from every commit. */
function restoreFolders(root: string, live: StoredCard): void {
  for (const status of statuses) {
    if (locate(live.shelf.board.top.folder, status)?.isFolder && !locate(tasksFolder(root), status))
      mkdirSync(join(tasksFolder(root), status));
  }
}

/** The twin takes the same steps as the live card and gets its very bytes, so that afterwards the two boards agree. */
export async function mirrorMove(root: string, live: Card, fingerprint: string, change: Change): Promise<boolean> {
  const inside = `${realpathSync(root)}/`;
  // Through a symbolic link, it may be the live board itself.
  if (!hasBoard(root) || !boardFolders(root).every((folder) => realpathSync(folder).startsWith(inside))) return false;
  if (live instanceof StoredCard) restoreFolders(root, live);
  const move = (editor: Editor) => {
    const parent = live.parent && twinOf(editor, live.parent, null);
    const found = twinOf(editor, live, fingerprint);
    // A goal that was never committed is the person's to commit, with all that is in it.
    if (!found && (live.subtasks || (live.parent && !parent?.subtasks))) return false;
    const twin = found ?? editor.add("todo", { text: live.title || "task" }, parent ?? undefined);
    let doing = editor.change(twin, { status: "doing" });
    if (live instanceof StoredCard && live.entry.form === doing.entry.form)
      doing = editor.writer.rewrite(doing, live.entry.bytes);
    else if (!found) doing = editor.change(doing, { text: live.body, options: live.options });
    editor.change(doing, doing.error ? { status: change.status } : change);
    return true;
  };
  // It is only a step on the way into a commit.
  return editBoard(root, move, { fsync: false });
}

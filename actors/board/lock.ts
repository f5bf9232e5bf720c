/** One writer at a time on a board, across processes and within one. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure, errnoOf, unlessMissing } from "../../runtime/errors.ts";
import { takeLock } from "../../runtime/lock.ts";
import { privateFolder, statOf } from "./layout.ts";
import { limits } from "./limits.ts";

export interface BoardLock {
  /** False once `git clean` has deleted the lock file, since another writer can then lock a new one. */
  isHeld(): boolean;
  release(): void;
}

export function tryBoardLock(root: string): BoardLock | null {
  const path = join(privateFolder(root), "lock");
  return unlessMissing(() => {
    prepare(privateFolder(root));
    const before = statOf(path)?.ino;
    const release = takeLock(path);
    if (!release) return null;
    const inode = statOf(path)?.ino;
    if (inode !== undefined && (before ?? inode) === inode)
      return { release, isHeld: () => statOf(path)?.ino === inode };
    release();
    return null;
  });
}

export async function waitForBoardLock(root: string): Promise<BoardLock> {
  const deadline = Date.now() + limits.lockWaitMs;
  for (let waitMs = 1; Date.now() < deadline; waitMs = Math.min(waitMs * 2, 24)) {
    const lock = tryBoardLock(root);
    if (lock) return lock;
    await new Promise((resolve) => setTimeout(resolve, waitMs * (0.5 + Math.random())));
  }
  const message = `Another process has kept the board in ${root} locked for ${limits.lockWaitMs / 1000} s.`;
  throw new Failure("busy", message, `Find it with: lsof ${join(privateFolder(root), "lock")}`);
}

function prepare(folder: string): void {
  if (statOf(join(folder, ".gitignore"))?.size) return;
  try {
    mkdirSync(folder);
  } catch (error) {
    if (errnoOf(error) !== "EEXIST") throw error;
  }
  writeFileSync(join(folder, ".gitignore"), "*\n");
}

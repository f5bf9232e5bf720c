/**
 * Atomic replacement in two steps, so that several files can be written out before any of them is replaced.
 * The `atomically` package cannot do that, and it ignores a short write, so on a full disk it installs a cut-off file.
 */
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

export interface Staged {
  commit(this: void): void;
  discard(this: void): void;
}

interface Options {
  /** For a new file. One that exists keeps its own. */
  mode?: number;
  fsync?: boolean;
  /** Tells apart the copies of writers that may run at once. Under a lock, a fixed one clears up after a crash. */
  suffix?: string;
}

/** Writes `data` beside the file, or beside its target if it is a symbolic link. A read-only file is refused. */
export function stageFile(path: string, data: string | Uint8Array, options: Options = {}): Staged {
  const { mode = 0o666, fsync = true, suffix = String(process.pid) } = options;
  const old = statSync(path, { throwIfNoEntry: false });
  if (old) accessSync(path, constants.W_OK);
  const target = old ? realpathSync.native(path) : path;
  const copy = join(dirname(target), `.${basename(target).slice(0, 60)}.${suffix}.tmp`);
  const discard = () => rmSync(copy, { force: true });
  try {
    if (statSync(copy, { throwIfNoEntry: false })) discard();
    writeFileSync(copy, data, { flag: "wx", mode: old?.mode ?? mode, flush: fsync });
    if (old && process.getuid?.() === 0) chownSync(copy, old.uid, old.gid);
    if (old) chmodSync(copy, old.mode);
  } catch (error) {
    discard();
    throw error;
  }
  return { commit: () => renameSync(copy, target), discard };
}

/** File events are only a hint to look again; a slow sweep finds what they missed. */
import { watch, type FSWatcher } from "node:fs";
import { boardFolders, boardStamp } from "../board/board.ts";

/** With more projects than this, each sweep takes the next so many, so that an idle daemon stays idle. */
const sweptAtOnceMax = 200;
const settleMs = 200;

interface Watched {
  watchers: FSWatcher[];
  stamp: string | null;
  settling?: NodeJS.Timeout;
}

/** A board that cannot be read has no stamp and no folders; the project's scan says why. */
function unlessUnreadable<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

export class BoardWatcher {
  readonly #watched = new Map<string, Watched>();

  constructor(private readonly changed: (root: string) => void) {}

  add(root: string): void {
    if (!this.#watched.has(root)) this.#renew(root);
  }

  remove(root: string): void {
    const watched = this.#watched.get(root);
    this.#watched.delete(root);
    clearTimeout(watched?.settling);
    for (const watcher of watched?.watchers ?? []) watcher.close();
  }

  roots(): string[] {
    return [...this.#watched.keys()];
  }

  sweep(): void {
    // Each one swept goes to the back of the map.
    for (const [root, watched] of [...this.#watched].slice(0, sweptAtOnceMax)) {
      const stamp = unlessUnreadable(() => boardStamp(root));
      if (stamp !== watched.stamp || stamp === null) {
        this.#renew(root);
        this.changed(root);
      } else {
        this.#watched.delete(root);
        this.#watched.set(root, watched);
      }
    }
  }

  /** Folders come and go with nested boards and branch switches, so the watches are set afresh after each change. */
  #renew(root: string): void {
    const hint = (_event: string, name: string | null) => {
      const watched = this.#watched.get(root);
      if (!watched || name?.startsWith(".")) return;
      this.changed(root);
      watched.settling ??= setTimeout(() => {
        this.#renew(root);
        this.changed(root);
      }, settleMs);
    };
    const folders = unlessUnreadable(() => boardFolders(root)) ?? [];
    const watchers = folders.flatMap(
      (folder) => unlessUnreadable(() => watch(folder, hint).on("error", () => {})) ?? [],
    );
    this.remove(root);
    this.#watched.set(root, { watchers, stamp: unlessUnreadable(() => boardStamp(root)) });
  }
}

/** Listens to the daemon whenever there is one. It never starts one. */
import { setTimeout as sleep } from "node:timers/promises";
import type { FeedUpdate } from "../../actors/daemon/feed.ts";
import { followDaemon } from "../../actors/daemon/follow.ts";

const retryMs = 400;

export interface Listener {
  update(update: FeedUpdate): void;
  /** After each try that found no daemon, and when one has gone. */
  absent(): void;
}

export async function stayLinked(listener: Listener): Promise<never> {
  for (;;) {
    await followDaemon((update) => listener.update(update));
    listener.absent();
    await sleep(retryMs);
  }
}

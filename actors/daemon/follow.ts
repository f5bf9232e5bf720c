/** Listens to the daemon's feed. It never starts a daemon. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "../state/paths.ts";
import type { FeedUpdate } from "./feed.ts";

/** Resolves when the daemon has gone, to whether there was one. */
export async function followDaemon(hear: (update: FeedUpdate) => void, signal?: AbortSignal): Promise<boolean> {
  // Trying the socket costs an idle board far more, and would make a state folder that it may never need.
  if (!existsSync(join(stateFolder(), "daemon.pid"))) return false;
  const connection = await import("./start.ts").then(({ findDaemon }) => findDaemon()).catch(() => null);
  if (!connection) return false;
  const progress = (update: unknown) => hear(update as FeedUpdate);
  // A daemon that died, and one too old to have a feed, both leave the status file to go by.
  await connection.call("daemon.feed", { id: "feed", signal, progress }).catch(() => {});
  connection.close();
  return true;
}

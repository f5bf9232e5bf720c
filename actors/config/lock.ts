import { join } from "node:path";
import { Failure } from "../../runtime/errors.ts";
import { makePrivateFolder } from "../../runtime/files.ts";
import { takeLock } from "../../runtime/lock.ts";
import { stateFolder } from "../state/paths.ts";

const waitMaxMs = 10_000;
const retryMs = 2;

/** One writer at a time for the registry and config.toml. Each holds the lock for one small write, so waiting blocks. */
export function withSettingsLock<T>(change: () => T): T {
  makePrivateFolder(stateFolder());
  const path = join(stateFolder(), "settings.lock");
  const deadline = Date.now() + waitMaxMs;
  let release = takeLock(path);
  for (; !release; release = takeLock(path)) {
    if (Date.now() > deadline) {
      throw new Failure("busy", `Another clt has held ${path} for too long.`, "End that process, then try again.");
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, retryMs);
  }
  try {
    return change();
  } finally {
    release();
  }
}

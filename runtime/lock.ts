import { closeSync, openSync } from "node:fs";
import { tryLock } from "fs-native-extensions";

/** Takes an OS lock, which ends with the process. Returns the function that releases it, or null if it is held. */
export function takeLock(path: string): (() => void) | null {
  const fd = openSync(path, "a");
  if (tryLock(fd)) return () => closeSync(fd);
  closeSync(fd);
  return null;
}

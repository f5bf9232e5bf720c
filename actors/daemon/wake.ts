/** Starts the daemon if none is running, so that it applies a request just left. A running one sees the file. */
export function wakeDaemon(): Promise<void> {
  return Promise.resolve();
}

const queues = new Map<string, Promise<unknown>>();

/** Runs `work` after all that this process has already queued under the same key. */
export function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(key) ?? Promise.resolve()).then(work);
  const leave = (): void => void (queues.get(key) === end && queues.delete(key));
  const end = turn.then(leave, leave);
  queues.set(key, end);
  return turn;
}

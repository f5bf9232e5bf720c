export interface Clock {
  now(): number;
  /** Calls `run` once the wall clock has reached `at`. Returns the function that cancels it. */
  at(at: number, run: () => void): () => void;
}

/** Node's timers stand still while the machine sleeps, so a long wait looks at the wall clock this often. */
const lookEveryMs = 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  at(at, run) {
    if (at <= Date.now()) {
      const immediate = setImmediate(run);
      return () => clearImmediate(immediate);
    }
    const wait = () => setTimeout(look, Math.min(at - Date.now(), lookEveryMs));
    const look = () => (Date.now() >= at ? run() : void (timeout = wait()));
    let timeout = wait();
    return () => clearTimeout(timeout);
  },
};

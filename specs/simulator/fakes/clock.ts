/** Stands in for runtime/clock.ts, and for the globals through which time and chance could get in. */
import { world } from "../world.ts";

export const systemClock = { now: () => world.now, at: (at, run) => world.daemonAfter(at - world.now, run) };

Date.now = () => world.now;
Math.random = () => world.random();
globalThis.setTimeout = (run, ms) => world.daemonAfter(ms, run);
globalThis.clearTimeout = (cancel) => cancel?.();

/** A program to be killed: `victim MODE STORE`. */
import { writeSync } from "node:fs";
import { systemClock } from "../../runtime/clock.ts";
import { Host } from "../../runtime/host.ts";
import { LmdbStore } from "../../runtime/store/lmdb.ts";
import { doing, kindOf, note, send, spawn, work } from "./toys.ts";

const [mode, folder] = process.argv.slice(2);
const store = new LmdbStore(folder, "create");
const die = () => process.kill(process.pid, "SIGKILL");
const hostWith = (perform) =>
  new Host({ kinds: { puppet: kindOf({ work: perform }) }, store, clock: systemClock, isTrouble: () => false });

const modes = {
  inEffect() {
    const host = hostWith(die);
    host.spawnRoot("root", "puppet", null);
    host.post("root", doing(spawn("child"), send("child", note("once")), work("owed")));
  },

  inTransaction() {
    store.commit(new Map([["a", "before"]]), []);
    store.commit(new Map(Object.entries({ a: "after", b: { toJSON: die } })), []);
  },

  /** Counts on from where the last one was killed, and prints each count that it has committed. */
  counting() {
    for (let count = (store.load().rows.get("a") ?? 0) + 1; ; count++) {
      store.commit(new Map(Object.entries({ a: count, b: count })), []);
      writeSync(1, `${count}\n`);
    }
  },
};

modes[mode]();

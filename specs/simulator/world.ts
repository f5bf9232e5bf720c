/** Time, chance and death. All that varies between two simulations comes from here, and so from the seed. */

/** Unwinds whatever a daemon was doing when it was killed. */
export class Died extends Error {}

export const [second, minute, hour] = [1_000, 60_000, 3_600_000];
const epoch = Date.UTC(2030, 0, 1);

export const systemError = (code) => Object.assign(new Error(code), { code, errno: -1 });

/** The simulation under way. The fakes stand in for modules, so they cannot be handed one. */
export let world;

export class World {
  now = epoch;
  /** The daemon that is running, if any. */
  life = null;
  faulty = true;
  /** The chance that the daemon dies at any one write. */
  deathRate = 0;
  /** The same, for each side of a Git effect. */
  gitDeathRate = 0;
  diskFullUntil = 0;
  violation = null;
  #state;
  #timers = [];
  #outside = false;

  constructor(seed, { trace, sabotage, counts }) {
    Object.assign(this, { trace, sabotage, counts });
    this.#state = Math.imul(seed, 0x9e3779b1);
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    world = this;
  }

  /** Mulberry32. */
  random() {
    let bits = (this.#state = (this.#state + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (odds) => this.random() < odds;
  between = (least, most) => least + Math.floor(this.random() * (most - least + 1));
  pick = (items) => items[this.between(0, items.length - 1)];

  /** One key of `weights`. */
  weighted(weights) {
    let left = this.random() * Object.values(weights).reduce((sum, weight) => sum + weight);
    return Object.keys(weights).find((key) => (left -= weights[key]) < 0);
  }

  /** Races lie between things that are milliseconds apart, so short waits are as likely as long ones. */
  delay = (mostMs) => Math.floor(mostMs ** this.random());

  log(what, detail = "") {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
    this.trace?.push(`${((this.now - epoch) / second).toFixed(3).padStart(10)} ${what} ${detail}`);
  }

  /** Records rather than throws, since the code under test would take a throw for a fault of its own. */
  assert(holds, broken) {
    if (holds || this.violation) return;
    this.violation = broken;
    this.log("BROKEN", broken);
  }

  /** `owner` is a daemon's life, "process", or null. Returns the function that cancels it. */
  after(ms, run, owner = null) {
    const timer = { at: this.now + Math.max(ms, 0), run, owner };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => void (timer.run = null);
  }

  daemonAfter = (ms, run) => (this.life ? this.after(ms, run, this.life) : () => {});

  /** A wait inside the daemon. It never ends if the daemon dies first. */
  latency = (mostMs) => new Promise((resolve) => this.daemonAfter(this.delay(mostMs), resolve));

  /** The wall clock jumps, and processes get no further meanwhile. */
  suspend(ms) {
    this.now += ms;
    for (const timer of this.#timers) if (timer.owner === "process") timer.at += ms;
    this.#timers.sort((a, b) => a.at - b.at);
  }

  /** For what a person or a process does, which no fault of the daemon's can interrupt. */
  outside(act) {
    const before = this.#outside;
    this.#outside = true;
    try {
      return act();
    } finally {
      this.#outside = before;
    }
  }

  mayDie() {
    if (this.#outside) return;
    if (this.life && this.faulty && this.chance(this.deathRate)) this.life.kill();
    if (!this.life) throw new Died();
  }

  mayDieAt(moment) {
    // These come once in a task, and the others many times.
    const weight = /pushing|moving the branch/.test(moment) ? 8 : 1;
    // Only a store that is lost just after a landing needs the look-up, and chance seldom brings that about.
    if (this.life && this.sabotage === "look-up" && /^after (pushing|moving)/.test(moment) && this.chance(0.5)) {
      this.life.kill();
      this.store.lose();
    }
    if (this.life && this.faulty && this.chance(this.gitDeathRate * weight)) {
      this.log(`crash ${moment}`);
      this.life.kill();
      // Otherwise the store would seldom be lost in the middle of a landing.
      if (this.losesStore && this.chance(0.2)) this.store.lose();
    }
    if (!this.life) throw new Died();
  }

  /** Every change that the daemon makes to the world goes through here, and it may die on either side of it. */
  write(change) {
    this.mayDie();
    if (!this.#outside && this.now < this.diskFullUntil) throw systemError("ENOSPC");
    const result = change();
    this.mayDie();
    return result;
  }

  /** Returns whether `isOver` came to hold in time. Promises run dry after each step, so none outlasts its daemon. */
  async runUntil(isOver, mostMs) {
    const end = this.now + mostMs;
    for (let steps = 0; !this.violation; steps++) {
      if (isOver()) return true;
      if (!(this.#timers[0]?.at <= end)) break;
      this.assert(steps < 200_000, "the system spins without end");
      const { at, run, owner } = this.#timers.shift();
      if (!run || owner?.dead) continue;
      this.now = Math.max(this.now, at);
      try {
        run();
      } catch (error) {
        if (!(error instanceof Died)) throw error;
      }
      await new Promise(setImmediate);
    }
    this.now = Math.max(this.now, end);
    return false;
  }
}

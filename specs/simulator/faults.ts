/** The daemon's lives, and all that goes wrong around it. */
import { Daemon } from "../../actors/daemon/daemon.ts";
import { pushAsColleague } from "./committers.ts";
import { hour, minute, second, world } from "./world.ts";

export function startDaemon() {
  if (world.life) return;
  const life = {
    dead: false,
    watchers: new Set(),
    kill() {
      world.log("daemon dies");
      life.dead = true;
      world.life = null;
      world.after(world.delay(5 * minute), startDaemon);
    },
  };
  world.life = life;
  world.log("daemon starts");
  const { serving, store } = world;
  life.daemon = new Daemon({ serving, store, recovery: null, hidden: [], caller: null, log() {} });
  world.person.reconnect();
}

const anyProcess = () => world.pick(world.processes.alive());

const pushing = () => [...world.projects.values()].filter(({ settings }) => settings.git === "push");

const faults = {
  "kill -9": () => world.life?.kill(),
  "store is backed up": () => world.store.backUp(),
  "store is lost"() {
    world.life?.kill();
    world.store.lose();
  },
  "disk fills": () => (world.diskFullUntil = world.now + world.delay(20 * second)),
  "agent is killed": () => anyProcess()?.exit(137),
  "keeper is killed": () => Object.assign(anyProcess() ?? {}, { keeperKilled: true }),
  "machine reboots"() {
    world.life?.kill();
    world.processes.reboot();
    for (const { repo } of world.projects.values()) repo.calls.clear();
  },
  "machine sleeps": () => world.suspend(hour),
  "remote goes away": () => pushing().forEach(({ repo }) => (repo.remoteDownUntil = world.now + world.delay(hour))),
  "colleague pushes": () => pushing().forEach(pushAsColleague),
};

/** Each seed has only some kinds of fault: with all at once, the rarer paths would never be reached. */
export function chooseFaults() {
  const chosen = Object.keys(faults).filter(() => world.chance(0.6));
  world.deathRate = world.pick([0, 0.002, 0.01, 0.03]);
  world.gitDeathRate = world.pick([0, 0.01, 0.04]);
  world.losesStore = chosen.includes("store is lost");
  return () => {
    const name = world.pick(chosen);
    if (!name) return;
    world.log(name);
    faults[name]();
  };
}

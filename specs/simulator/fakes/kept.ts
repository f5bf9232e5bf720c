/** Stands in for actors/git/kept.ts, and gives every Git effect a moment on each side at which the daemon may die. */
import { world } from "../world.ts";

export const repoOf = (root) => world.projects.get(root).repo;
export const lastWords = ({ output }) => output;

export async function gitEffect(kind, change) {
  await world.latency(100);
  world.mayDieAt(`before ${kind}`);
  const result = world.write(change);
  world.mayDieAt(`after ${kind}`);
  return result;
}

export class Keepers {
  constructor(readonly folder) {}

  /** Once it has started, only a reboot keeps `change` from happening, however long the daemon has been dead. */
  async keep(root, kind, change, worktree = null) {
    await world.latency(20);
    world.mayDieAt(`before ${kind}`);
    const { life } = world;
    const { calls } = repoOf(root);
    const call = { folder: this.folder, kind, worktree, waiters: [] };
    const finish = () => {
      if (!calls.delete(call)) return;
      if (life.dead) world.log(`orphan finishes ${kind}`);
      call.result = world.outside(change);
      for (const waiter of call.waiters) world.after(0, waiter.wake, waiter.life);
    };
    world.write(() => {
      calls.add(call);
      world.after(world.delay(20_000), finish, "process");
    });
    world.mayDieAt(`during ${kind}`);
    await endOf(call);
    world.mayDieAt(`after ${kind}`);
    return call.result;
  }

  async settle() {
    for (const { repo } of world.projects.values())
      for (const call of [...repo.calls]) if (call.folder === this.folder && repo.calls.has(call)) await endOf(call);
  }
}

const endOf = (call) => new Promise((wake) => world.life && call.waiters.push({ life: world.life, wake }));

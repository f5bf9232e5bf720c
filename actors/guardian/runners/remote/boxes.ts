/** The life of a box: made for a run's first process on a runner, entered for each later one, and given up. */
import { setTimeout as sleep } from "node:timers/promises";
import type { ProcessSpec } from "../../../../machines/rules/process.ts";
import type { Work } from "../../../../machines/rules/work.ts";
import { explain, Failure, messageOf } from "../../../../runtime/errors.ts";
import type { Identity } from "../../../../runtime/keeper/process-table.ts";
import { inTurn } from "../../../../runtime/turns.ts";
import { runnerNamed } from "../../../config/runner-names.ts";
import type { Env } from "../../../redact.ts";
import { requireClient } from "../transports/client.ts";
import { transportFor } from "../transports/index.ts";
import type { Entrance } from "../transports/transport.ts";
import { isLasting, Link } from "./link.ts";
import {
  boxesOfTask,
  boxOf,
  forgetBox,
  isOrphan,
  listBoxes,
  newBoxName,
  readBox,
  writeBox,
  type BoxRecord,
} from "./records.ts";

const idleMs = 60_000;
const patienceMs = 15_000;

interface Around {
  hidden: readonly number[];
  envOf(root: string): Env | null;
  log(line: string): void;
  /** Of a process other than the daemon. Its boxes are in use for as long as it lives, and are kept if it dies. */
  owner?: Identity;
}

export class Boxes {
  readonly #links = new Map<string, { link: Link; timer: NodeJS.Timeout }>();
  /** Of each box that answers, but to no avail: what was last tried in vain, and why. */
  readonly #faults = new Map<string, { errand: string; cause: string }>();
  readonly #releasing = new Map<string, Promise<void>>();

  constructor(private readonly around: Around) {}

  get isBusy(): boolean {
    return this.#releasing.size > 0;
  }

  /** The run's box on that runner, made if it has none. */
  async take(spec: ProcessSpec, runner: string, env: Env, signal: AbortSignal, say: (text: string) => void) {
    const { root, task, generation } = spec;
    const isOwn = (box: BoxRecord) => box.runner === runner && box.generation === generation && !box.fenced;
    const owned = this.around.owner && ({ owner: this.around.owner, pinned: true } as const);
    // Holding one place while it waits for another could leave two tasks waiting for each other.
    for (const box of boxesOfTask(root, task))
      if (box.state === "held" && !isOwn(box)) this.#giveUp(box, box.generation === generation ? "park" : "keep", env);
    for (;;) {
      signal.throwIfAborted();
      const options = { ...runnerNamed(runner), env: undefined };
      const name = newBoxName(task, generation);
      const found = boxesOfTask(root, task).find((box) => isOwn(box) && box.state !== "remove");
      // Without the client, a record of a box that was never made could never be settled either.
      if (!found) requireClient(options.type, env, "runner");
      const fresh = { format: 1, name, root, task, generation, runner, options, provided: false, at: 0 } as const;
      const box =
        found?.state === "held" ? found : writeBox({ ...fresh, ...owned, ...found, state: "held", owed: false });
      const transport = this.#transport(box, env);
      await inTurn(box.name, async () => {
        if (readBox(box.name)?.provided !== false) return;
        const entrance = await transport.provide(boxOf(box), signal, say);
        const now = readBox(box.name);
        if (now) this.#connect(writeBox(now, { provided: true }), entrance, env);
      });
      const link = await this.reach(box.name, env);
      if (link) return { name: box.name, link, confines: transport.confines };
      if (!found)
        throw new Failure("unreachable", `The place on the runner ${runner} was gone as soon as it was made.`);
    }
  }

  /** Null if it is gone, or has been given up. Throws if that cannot be told. */
  async reach(name: string, env: Env): Promise<Link | null> {
    const usable = () => [readBox(name)].find((box) => box?.state === "held" && !box.fenced);
    if (!usable()) return null;
    return inTurn(name, async () => {
      const box = usable();
      const link = box ? await this.#enter(box, env) : null;
      if (box && !link) this.#giveUp(readBox(name) ?? box, "remove", env);
      return link;
    });
  }

  /** As `reach`, and then `talk`. A failure stands against the box until the same `errand` succeeds. */
  async visit<T>(name: string, env: Env, errand: string, talk: (link: Link) => Promise<T>): Promise<T | null> {
    const link = await this.reach(name, env);
    try {
      const answer = link && (await talk(link));
      if (this.#faults.get(name)?.errand === errand) this.#faults.delete(name);
      return answer;
    } catch (error) {
      if (link?.isOpen) this.#faults.set(name, { errand, cause: messageOf(error) });
      throw error;
    }
  }

  /** Why the task's box cannot be reached or used just now, if it has one that cannot. */
  async outOfReach(root: string, task: string, env: Env): Promise<string | null> {
    const held = () => boxesOfTask(root, task).find(({ state, provided }) => state === "held" && provided);
    const box = held();
    if (!box) return null;
    const asked = this.reach(box.name, env).then((link) => link?.ask("known", null));
    const silent = sleep(patienceMs, `The runner ${box.runner} does not answer.`, { ref: false });
    const cause = await Promise.race([asked.then(() => null, messageOf), silent]);
    return held()?.name === box.name ? (cause ?? this.#faults.get(box.name)?.cause ?? null) : null;
  }

  /** Whatever the task has running there counts as lost from now on, and is ended once it can be reached. */
  abandon(root: string, task: string): void {
    for (const box of boxesOfTask(root, task).filter(({ state }) => state === "held")) {
      this.#hangUp(box.name);
      this.#giveUp({ ...box, fenced: true }, "keep", this.around.envOf(root));
    }
  }

  pin(name: string): void {
    const box = readBox(name);
    if (box) writeBox(box, { pinned: true });
  }

  /** For a task that has stopped working, for now or for good. */
  settle({ root, id, generation, next, fresh, options, run }: Work): void {
    const isOver = next.kind === "finish" || next.kind === "release";
    const isWanted = options.keep ?? run?.plan.settings.keepBoxes;
    for (const found of boxesOfTask(root, id)) {
      const box = isWanted ? ({ ...found, pinned: true } as const) : found;
      const isSpent = isOver || box.generation !== generation;
      const state = isSpent && !box.pinned ? "remove" : isSpent || fresh ? "keep" : "park";
      if (box.state === "held" || (box.state === "park" && isSpent)) this.#giveUp(box, state, this.around.envOf(root));
    }
  }

  /** Resolves once it has been tried, to what is left of the box. */
  async dismiss(box: BoxRecord, state: "keep" | "remove", env: Env): Promise<BoxRecord | null> {
    this.#giveUp(box, state, env);
    await this.#releasing.get(box.name);
    return readBox(box.name);
  }

  /** Tries again what is owed, and removes the boxes that have been kept since before `time`. Returns how many went. */
  async sweep(time: number, env: Env | null = null): Promise<{ removed: number; left: string[] }> {
    const all = listBoxes();
    for (const box of all) {
      const lent = this.around.envOf(box.root) ?? env;
      if (box.state === "keep" && box.at < time) this.#giveUp(box, "remove", lent);
      // It may hold work that never came back.
      else if (isOrphan(box)) this.#giveUp(box, "keep", lent);
      else if (box.owed && !this.#releasing.has(box.name)) this.#release(box.name, lent);
    }
    await Promise.all(this.#releasing.values());
    const now = listBoxes();
    const left = now.flatMap(({ name, runner, owed }) => (owed ? `${name} on ${runner}` : []));
    return { removed: all.filter(({ name }) => !now.some((box) => box.name === name)).length, left };
  }

  close(): void {
    for (const name of this.#links.keys()) this.#hangUp(name);
  }

  #transport = ({ options }: BoxRecord, env: Env) => transportFor(options, env, this.around.hidden);

  async #enter(box: BoxRecord, env: Env): Promise<Link | null> {
    const open = this.#links.get(box.name);
    if (open?.link.isOpen) return (open.timer.refresh(), open.link);
    const entrance = await this.#transport(box, env).enter(boxOf(box));
    return entrance && this.#connect(box, entrance, env);
  }

  #connect({ name, runner, options: { node = "node" } }: BoxRecord, entrance: Entrance, env: Env): Link {
    this.#hangUp(name);
    const link = new Link({ runner, box: name, entrance, node, env, hidden: this.around.hidden });
    const timer = setTimeout(() => (link.isIdle ? this.#hangUp(name) : timer.refresh()), idleMs);
    this.#links.set(name, { link, timer });
    return link;
  }

  #hangUp(name: string): void {
    const open = this.#links.get(name);
    this.#links.delete(name);
    clearTimeout(open?.timer);
    open?.link.close();
  }

  #giveUp(box: BoxRecord, state: Exclude<BoxRecord["state"], "held">, env: Env | null): void {
    this.#faults.delete(box.name);
    writeBox(box, { state, owed: true });
    this.#release(box.name, env);
  }

  /** No task waits for it. If it fails, the record still says that it is owed. */
  #release(name: string, env: Env | null): void {
    if (!env) return;
    const done: Promise<void> = inTurn(name, () => this.#carryOut(name, env))
      .catch((error: unknown) => this.around.log(`The box ${name} is still to be given up. ${explain(error)}`))
      .then(() => void (this.#releasing.get(name) === done && this.#releasing.delete(name)));
    this.#releasing.set(name, done);
  }

  async #carryOut(name: string, env: Env): Promise<void> {
    const box = readBox(name);
    if (!box?.owed || box.state === "held") return;
    const transport = this.#transport(box, env);
    const remove = box.state === "remove";
    const how = box.pinned && box.provided && !remove ? "pin" : box.state;
    try {
      if (box.provided && transport.leavesFiles(how))
        await (await this.#enter(box, env))?.ask("halt", { remove }).catch(unlessLasting);
    } finally {
      this.#hangUp(name);
    }
    const isLeft = (await transport.release(boxOf(box), how)) && !remove;
    const now = readBox(name);
    if (!isLeft) forgetBox(name);
    else if (now?.state === box.state) writeBox(now, { owed: false });
  }
}

/** A host on which our program cannot start holds nothing of ours. */
function unlessLasting(error: unknown): void {
  if (!isLasting(error)) throw error;
}

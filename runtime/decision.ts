/** Works out what one transaction holds. Nothing here touches the world, so a decision that fails to commit is just dropped. */
import { initialTransition, transition, type AnyMachineSnapshot, type AnyStateMachine } from "xstate";
import { isRunning, type Event, type hostNotes, type JournalEntry, type Kind, type Row, type Source } from "./actor.ts";
import { messageOf } from "./errors.ts";
import { judge, restartGroup } from "./supervision.ts";

const mailboxEventsMax = 1_024;
const messagesMax = 1_000_000;

/** The actions that the host carries out itself. Any other named action is an effect. */
type Action =
  | { type: "send"; params: { to: string; event: Event } }
  | { type: "spawn"; params: { id: string; kind: string; input: unknown } }
  | { type: "dismiss"; params: { id: string } }
  | { type: "arm"; params: { name: string; at: number; event: Event } }
  | { type: "disarm"; params: { name: string } };

type Cause = Pick<JournalEntry, "event" | "source">;

/** `transition()` also works out an initial snapshot, only to drop it, and that costs as much as the step itself. */
const startingAt = (machine: AnyStateMachine, snapshot: AnyMachineSnapshot): AnyStateMachine =>
  Object.create(machine, { getInitialSnapshot: { value: () => snapshot } }) as AnyStateMachine;

export class Decision {
  readonly changes = new Map<string, Row | null>();
  readonly journal: JournalEntry[] = [];
  readonly #later: (() => void)[] = [];

  constructor(
    private readonly kinds: Readonly<Record<string, Kind>>,
    private readonly rows: ReadonlyMap<string, Row>,
    private readonly at: number,
    public position: number,
  ) {}

  get(id: string): Row | undefined {
    return this.changes.has(id) ? (this.changes.get(id) ?? undefined) : this.rows.get(id);
  }

  /** Runs `first`, then delivers the messages that follow from it, in order and in this same transaction. */
  settle(first: () => void): void {
    first();
    for (let next = 0; next < this.#later.length; next++) {
      if (next > messagesMax) throw new Error("Actors are sending each other messages without end");
      this.#later[next]?.();
    }
    this.#later.length = 0;
  }

  /** Does nothing if the actor exists. */
  spawn(id: string, kindName: string, input: unknown, parent: string | null): void {
    if (this.get(id)) return;
    const kind = this.#kind(kindName);
    const [snapshot, actions] = initialTransition(kind.machine, input);
    if (snapshot.status === "error") throw snapshot.error;
    const row: Row = {
      kind: kindName,
      version: kind.migrations.length,
      parent,
      born: this.position + 1,
      snapshot: { value: {}, context: null },
      effects: [],
      effectsMade: 0,
      timers: {},
      mailbox: [],
      crashes: [],
      restartAt: null,
      setAside: null,
    };
    const source: Source | undefined = parent === null ? undefined : { by: "actor", name: parent };
    this.#apply(id, row, { event: { type: "spawned" }, source }, snapshot, actions);
  }

  /** An event for an actor that has ended is dropped. */
  deliver(id: string, event: Event, source?: Source): void {
    const row = this.get(id);
    if (!row) return;
    if (isRunning(row)) return this.#step(id, row, { event, source });
    if (row.mailbox.length < mailboxEventsMax) this.#update(id, { mailbox: [...row.mailbox, event] });
    else this.#note(id, { type: "dropped", event });
  }

  finishEffect(id: string, effect: number, result: Event): void {
    const row = this.get(id);
    const finished = row?.effects.find((pending) => pending.id === effect);
    if (!row || !finished) return;
    this.#update(id, { effects: row.effects.filter((pending) => pending !== finished) });
    this.deliver(id, result, { by: "effect", name: finished.type });
  }

  /** Restarts the actor or fires its timers, whichever is due. */
  expire(id: string): void {
    const restartAt = this.get(id)?.restartAt ?? null;
    if (restartAt !== null && restartAt <= this.at) this.revive(id);
    for (const name of Object.keys(this.get(id)?.timers ?? {})) {
      const row = this.get(id);
      if (!row || !isRunning(row)) return;
      const { [name]: timer, ...timers } = row.timers;
      if (!timer || timer.at > this.at) continue;
      this.#update(id, { timers });
      this.deliver(id, timer.event, { by: "timer", name });
    }
  }

  /** Lets an actor go on from its last committed snapshot. */
  revive(id: string): void {
    const row = this.get(id);
    if (!row || isRunning(row)) return;
    this.#note(id, { type: "restarted" });
    this.#update(id, { restartAt: null, setAside: null, mailbox: [], crashes: row.setAside ? [] : row.crashes });
    this.migrate(id);
    for (const event of row.mailbox) this.deliver(id, event);
  }

  /** Brings a stored snapshot up to date. One that cannot be is set aside as it is, never reset. */
  migrate(id: string): void {
    const row = this.get(id);
    if (!row || row.setAside !== null) return;
    try {
      const { machine, migrations } = this.#kind(row.kind);
      if (row.version > migrations.length) throw new Error("a newer version of this program wrote it");
      const snapshot = migrations.slice(row.version).reduce((old, step) => step(old), row.snapshot);
      machine.resolveState(snapshot);
      if (row.version < migrations.length) this.#update(id, { snapshot, version: migrations.length });
    } catch (error) {
      this.#setAside(id, `Its stored state cannot be read: ${messageOf(error)}`, false);
    }
  }

  crash(id: string, cause: string): void {
    const row = this.get(id);
    if (!row || !isRunning(row)) return;
    this.#note(id, { type: "crashed", cause });
    const { spec } = this.#kind(row.kind);
    const verdict = judge(spec, row.crashes, this.at);
    if (verdict.type === "restart") {
      this.#update(id, { crashes: verdict.crashes });
      for (const member of restartGroup(spec, id, () => this.#children(row.parent))) {
        if (this.get(member)?.setAside === null) this.#update(member, { restartAt: verdict.at });
      }
    } else if (verdict.type === "escalate" && row.parent !== null) {
      this.#update(id, { setAside: cause });
      this.#setAside(row.parent, cause, true);
    } else {
      this.#setAside(id, cause, false);
    }
  }

  #setAside(id: string, cause: string, escalated: boolean): void {
    this.#update(id, { setAside: cause, restartAt: null });
    this.#note(id, { type: "setAside", cause });
    const parent = this.get(id)?.parent;
    const event = { type: "child.failed", child: id, cause, escalated, children: this.#children(id) };
    if (parent) this.#later.push(() => this.deliver(parent, event));
  }

  #step(id: string, row: Row, cause: Cause): void {
    const { event } = cause;
    const { machine } = this.#kind(row.kind);
    let result;
    try {
      const current = machine.resolveState(row.snapshot);
      result = transition(startingAt(machine, current), current, { ...event, at: this.at });
      if (result[0] === current && result[1].length === 0) return;
      if (result[0].status === "error") throw result[0].error;
    } catch (error) {
      this.#update(id, { mailbox: [event] });
      return this.crash(id, messageOf(error));
    }
    this.#apply(id, row, cause, ...result);
  }

  #apply(
    id: string,
    before: Row,
    cause: Cause,
    snapshot: AnyMachineSnapshot,
    actions: readonly { type: string; params: unknown }[],
  ) {
    const row: Row = { ...before, effects: [...before.effects], timers: { ...before.timers } };
    row.snapshot = { value: snapshot.value as Row["snapshot"]["value"], context: snapshot.context };
    for (const action of actions as readonly Action[]) {
      switch (action.type) {
        case "send":
          this.#later.push(() => this.deliver(action.params.to, action.params.event, { by: "actor", name: id }));
          break;
        case "spawn":
          this.#later.push(() => this.#spawnChild(id, action.params));
          break;
        case "dismiss":
          this.#later.push(() => this.#remove(action.params.id, "dismissed"));
          break;
        case "arm":
          row.timers[action.params.name] = { at: action.params.at, event: action.params.event };
          break;
        case "disarm":
          delete row.timers[action.params.name];
          break;
        default: {
          const { type, params } = action as { type: string; params: unknown };
          // XState lists its own actions too, though it has already applied them.
          if (!type.startsWith("xstate.")) row.effects.push({ id: ++row.effectsMade, type, params });
        }
      }
    }
    this.changes.set(id, row);
    const done = snapshot.status === "done";
    this.#record(id, cause, done);
    if (done) this.#remove(id, "done");
  }

  #spawnChild(parent: string, { id, kind, input }: { id: string; kind: string; input: unknown }): void {
    if (!this.get(parent)) return;
    try {
      this.spawn(id, kind, input, parent);
    } catch (error) {
      // There is no snapshot to restart from, so the parent hears of it at once.
      const event = { type: "child.failed", child: id, cause: messageOf(error), escalated: false, children: [] };
      this.deliver(parent, event);
    }
  }

  #remove(id: string, how: "done" | "dismissed"): void {
    for (const child of this.#children(id).reverse()) this.#remove(child, "dismissed");
    if (!this.get(id)) return;
    if (how === "dismissed") this.#record(id, { event: { type: "dismissed" } }, true);
    this.changes.set(id, null);
  }

  #children(parent: string | null): string[] {
    const found: [string, Row][] = [];
    for (const [id, row] of this.rows) if (row.parent === parent && !this.changes.has(id)) found.push([id, row]);
    for (const [id, row] of this.changes) if (row && row.parent === parent) found.push([id, row]);
    return found.sort(([, a], [, b]) => a.born - b.born).map(([id]) => id);
  }

  #update(id: string, patch: Partial<Row>): void {
    const row = this.get(id);
    if (row) this.changes.set(id, { ...row, ...patch });
  }

  #note<E extends { type: (typeof hostNotes)[number] }>(actor: string, event: E): void {
    this.#record(actor, { event }, false);
  }

  #record(actor: string, { event, source }: Cause, last: boolean): void {
    const row = this.get(actor);
    this.journal.push({ position: ++this.position, at: this.at, actor, event, source, last: last || undefined, row });
  }

  #kind(name: string): Kind {
    const kind = this.kinds[name];
    if (!kind) throw new Error(`There is no kind of actor called "${name}"`);
    return kind;
  }
}

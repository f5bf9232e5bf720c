import { world } from "../world.ts";

/** Holds only JSON, as the real one does. */
export class Store {
  rows = new Map();
  position = 0;
  backup = new Map();

  load() {
    return { rows: new Map([...this.rows].map(([id, json]) => [id, JSON.parse(json)])), position: this.position };
  }

  commit(rows, journal) {
    world.write(() => {
      for (const [id, row] of rows) {
        if (row) this.rows.set(id, JSON.stringify(row));
        else this.rows.delete(id);
      }
      this.position = journal.at(-1)?.position ?? this.position;
      world.invariants.committed(rows, journal);
    });
  }

  /** Only the root actor outlasts a rebuild. */
  backUp() {
    this.backup = new Map([...this.rows].filter(([id]) => id === "daemon"));
  }

  lose() {
    this.rows = new Map(this.backup);
    world.invariants.storeLost();
  }
}

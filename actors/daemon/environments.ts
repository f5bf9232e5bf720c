/** The environments that work runs with. They hold secrets, so they exist only here, and only while the work does. */
import type { ProjectContext } from "../../machines/project/schedule.ts";
import type { Env } from "../redact.ts";

export class Environments {
  readonly #byRoot = new Map<string, { lent: Env; orders: Map<string, Env> }>();

  /** `own` is for a daemon that picks work itself. */
  constructor(private readonly own: Env | null) {}

  /** Work that has lost its caller's environment to a restart takes that of the next caller in its project. */
  lend(root: string, env: Env, order?: string): void {
    const entry = this.#byRoot.get(root) ?? { lent: env, orders: new Map<string, Env>() };
    this.#byRoot.set(root, entry);
    if (order === undefined) return;
    entry.orders.set(order, env);
    entry.lent = env;
  }

  of(root: string, order: string | null): Env | null {
    const entry = this.#byRoot.get(root);
    return entry?.orders.get(order ?? "") ?? this.own ?? entry?.lent ?? null;
  }

  /** `busy` is the project if it still has work under way. */
  trim(root: string, busy: ProjectContext | undefined): void {
    if (!busy) return void this.#byRoot.delete(root);
    const needed = new Set([
      ...busy.orders.map(({ id }) => id),
      ...Object.values(busy.tasks).map(({ order }) => order),
    ]);
    const orders = this.#byRoot.get(root)?.orders;
    for (const order of orders?.keys() ?? []) if (!needed.has(order)) orders?.delete(order);
  }

  roots(): string[] {
    return [...this.#byRoot.keys()];
  }
}

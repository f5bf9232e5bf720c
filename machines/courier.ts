/** Tells a project's sources of its tasks. It stands beside the project, so that no service can hold up a landing. */
import { assign, setup } from "xstate";
import { arm, effect, hostActions, type Stamped } from "./actions.ts";

export interface CourierContext {
  root: string;
  /** The `clt run` whose environment holds the keys. */
  order: string | null;
  /** Something may have happened since the round under way began. */
  again: boolean;
  retryAt: number | null;
  /** A daemon that has nothing else to do stays for it. */
  soon: boolean;
  problem: string | null;
}

export type CourierRequest = { type: "wake"; order?: string | null };

export type CourierResult = { type: "delivered"; retryAt: number | null; problem: string | null };

export interface CourierEffects {
  deliver: Pick<CourierContext, "root" | "order">;
}

const soonMs = 70_000;

export const courierId = (project: string): string => `${project}.courier`;

const machine = setup({
  types: {
    context: {} as CourierContext,
    events: {} as Stamped<CourierRequest | CourierResult>,
    input: {} as { root: string },
  },
  actions: { ...hostActions, deliver: effect<CourierEffects["deliver"]>() },
});

const takeResult = machine.enqueueActions(({ event, enqueue }) => {
  if (event.type !== "delivered") return;
  const { retryAt, problem, at } = event;
  if (retryAt !== null) enqueue(arm("retry", retryAt, "wake"));
  enqueue.assign({ retryAt, problem, soon: retryAt !== null && retryAt - at <= soonMs });
});

export const courierMachine = machine.createMachine({
  id: "courier",
  context: ({ input: { root } }) => ({ root, order: null, again: false, retryAt: null, soon: false, problem: null }),
  initial: "waiting",
  on: { wake: { actions: assign(({ context, event }) => ({ again: true, order: event.order ?? context.order })) } },
  states: {
    waiting: { always: { guard: ({ context }) => context.again, target: "delivering" } },
    delivering: {
      entry: [
        assign({ again: false }),
        { type: "deliver", params: ({ context: { root, order } }) => ({ root, order }) },
      ],
      on: { delivered: { target: "deciding", actions: takeResult } },
    },
    deciding: {
      always: [
        { guard: ({ context }) => context.again || context.retryAt !== null, target: "waiting" },
        { target: "retired" },
      ],
    },
    retired: { type: "final" },
  },
});

/** Machines that know nothing of tasks, and the parts around them. */
import { assign, enqueueActions, setup } from "xstate";

const named = () => {};
const toy = setup({ actions: { send: named, spawn: named, dismiss: named, arm: named, disarm: named, work: named } });

/** Does whatever actions an event lists, and remembers each `note` and `child.failed`. */
export const puppet = toy.createMachine({
  context: { notes: [] },
  initial: "ready",
  on: {
    do: { actions: enqueueActions(({ event, enqueue }) => event.actions.forEach((action) => enqueue(action))) },
    note: { actions: assign({ notes: ({ context, event }) => [...context.notes, event.text] }) },
    "child.failed": { actions: assign({ notes: ({ context, event }) => [...context.notes, event] }) },
    explode: {
      actions: assign(() => {
        throw new Error("a bug");
      }),
    },
    end: ".ended",
  },
  states: { ready: {}, ended: { type: "final" } },
});

export const note = (text) => ({ type: "note", text });
export const doing = (...actions) => ({ type: "do", actions });
export const work = (params) => ({ type: "work", params });
export const send = (to, event) => ({ type: "send", params: { to, event } });
export const spawn = (id, kind = "puppet") => ({ type: "spawn", params: { id, kind } });
export const arm = (name, at, event) => ({ type: "arm", params: { name, at, event } });

const spec = { strategy: "oneForOne", restartsMax: 2, windowMs: 10_000, backoffMs: 100, onExhausted: "setAside" };

export const kindOf = ({ work = note, migrations = [], machine = puppet, ...policy } = {}) => ({
  machine,
  migrations,
  effects: { work },
  spec: { ...spec, ...policy },
});

export const never = () => new Promise(() => {});

export const notesOf = (host, id) => host.rows.get(id).snapshot.context.notes;

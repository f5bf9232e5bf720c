/** How a machine asks for things. The host reads these actions from a transition's result; none is ever run. */

/** Declares an action that only names what is wanted. */
export const effect =
  <Params>() =>
  (_: unknown, params: Params): void =>
    void params;

interface AnyEvent {
  type: string;
  [field: string]: unknown;
}

export const hostActions = {
  send: effect<{ to: string; event: AnyEvent }>(),
  /** Starts a supervised child, unless it exists. */
  spawn: effect<{ id: string; kind: string; input: unknown }>(),
  dismiss: effect<{ id: string }>(),
  /** Stores a deadline under a name, replacing any earlier one. */
  arm: effect<{ name: string; at: number; event: AnyEvent }>(),
  disarm: effect<{ name: string }>(),
};

export const send = (to: string, event: AnyEvent) => ({ type: "send", params: { to, event } }) as const;

/** At that time the machine gets an event of that type. */
export const arm = (name: string, at: number, type = name) =>
  ({ type: "arm", params: { name, at, event: { type } } }) as const;

export const disarm = (name: string) => ({ type: "disarm", params: { name } }) as const;

/** The host stamps every event with the time, which is all that a machine knows of the clock. */
export type Stamped<Event> = Event & { at: number };

/** From the host, when a child has been set aside. */
export interface ChildFailed {
  type: "child.failed";
  child: string;
  cause: string;
  /** The fault lay with a child of that child. */
  escalated: boolean;
  children: string[];
}

export const daemonId = "daemon";

export const finalizerId = (project: string, task: string): string => `${project}/finalizer.${task}`;

export const workerId = (project: string, task: string): string => `${project}/${task}`;

/** Beside its project rather than under it, since a project's actor ends whenever it has nothing to remember. */
export const schedulerId = (project: string): string => `${project}.scheduler`;

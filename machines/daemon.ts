/** The root: starts projects and their schedulers, and shares out what they have in common, which is job slots and accounts. */
import { setup } from "xstate";
import { hostActions, send, type Stamped } from "./actions.ts";
import { portBlocks } from "./rules/ports.ts";
import { pauseNeedsPerson, type Pause } from "./rules/status.ts";

/** A little over a weekly limit. A later time is the agent's word alone, so it is asked again. */
const longestLimitMs = 8 * 86_400_000;
const longestPauseMs = 30 * 60_000;

interface Applicant {
  worker: string;
  /** The account that it would rather have, and those that it could use instead. */
  agent: string | null;
  fallbacks?: string[];
}

export interface DaemonContext {
  jobs: number;
  holders: string[];
  /** The first port of each holder's block. */
  ports: Record<string, number>;
  /** First come, first served. A project asks again only after its last task, which makes that fair between them. */
  queue: Applicant[];
  pauses: Record<string, Pause>;
}

export type DaemonEvent =
  /** To the actor with that id, which is a project unless `kind` says otherwise. */
  | { type: "route"; project: string; root: string; kind?: "scheduler" | "courier"; event: { type: string } }
  /** `workers` are those that exist, when the store may have lost some. */
  | { type: "configured"; jobs: number; workers?: string[] }
  | ({ type: "slot.wanted" | "slot.freed" | "agent.answered" } & Applicant)
  | ({ type: "slot.taken"; portBase?: number | null } & Applicant)
  | ({ type: "agent.unavailable"; resetsAt: number | null; backoff: number } & Applicant &
      Pick<Pause, "agent" | "cause" | "detail">)
  /** A person wants it tried now. A mere `clt run` does not cut a usage limit short. */
  | { type: "agents.retry"; all: boolean };

type Event = Stamped<DaemonEvent>;

const mapPauses = (context: DaemonContext, change: (pause: Pause) => Pause | null): DaemonContext => ({
  ...context,
  pauses: Object.fromEntries(
    Object.values(context.pauses)
      .flatMap((pause) => change(pause) ?? [])
      .map((pause) => [pause.agent, pause]),
  ),
});

function keeping(context: DaemonContext, keep: (worker: string) => boolean): DaemonContext {
  const kept = {
    ...context,
    holders: context.holders.filter(keep),
    queue: context.queue.filter(({ worker }) => keep(worker)),
  };
  return mapPauses(kept, (pause) => (pause.probe === null || keep(pause.probe) ? pause : { ...pause, probe: null }));
}

function paused(earlier: Pause | undefined, event: Extract<Event, { type: "agent.unavailable" }>): Pause {
  const { agent, cause, detail, resetsAt, backoff, at } = event;
  // Runs that meet the same outage together count as one strike.
  const strikes = earlier && earlier.until > at ? earlier.strikes : (earlier?.strikes ?? 0) + 1;
  const guess = at + Math.min(Math.max(backoff * 1_000, 1) * 2 ** (strikes - 1), longestPauseMs);
  const told = resetsAt !== null && resetsAt > at ? Math.min(resetsAt, at + longestLimitMs) : null;
  const until = Math.max(told ?? guess, earlier?.until ?? 0);
  return { agent, cause, detail, until, strikes, probe: null };
}

const applicantIn = ({ worker, agent, fallbacks }: Applicant): Applicant => ({ worker, agent, fallbacks });

/** The account to use, or the pause to wait out. An outage is brief, and not worth leaving a session for. */
function choose({ agent, fallbacks = [] }: Applicant, pauses: DaemonContext["pauses"], at: number) {
  const barred = (account: string) => [pauses[account] ?? []].flat().filter(({ until }) => until > at);
  const [own] = agent === null ? [] : barred(agent);
  if (!own) return { account: agent };
  if (own.cause === "outage") return { pause: own };
  const account = fallbacks.find((one) => barred(one).length === 0);
  if (account !== undefined) return { account };
  // One that will end by itself is worth more than one that needs a person.
  const rank = ({ cause, until }: Pause) => until + (pauseNeedsPerson(cause) ? Number.MAX_SAFE_INTEGER / 2 : 0);
  return { pause: fallbacks.flatMap(barred).reduce((best, one) => (rank(one) < rank(best) ? one : best), own) };
}

function updated(context: DaemonContext, event: Exclude<Event, { type: "route" }>): DaemonContext {
  const others = (worker: string) => !("worker" in event) || worker !== event.worker;
  switch (event.type) {
    case "configured":
      return keeping({ ...context, jobs: event.jobs }, (worker) => event.workers?.includes(worker) ?? true);
    case "slot.wanted": {
      const rest = keeping(context, others);
      return { ...rest, queue: [...rest.queue, applicantIn(event)] };
    }
    case "slot.taken":
      return {
        ...context,
        holders: [...context.holders.filter(others), event.worker],
        ports: { ...context.ports, [event.worker]: event.portBase ?? 0 },
      };
    case "slot.freed":
      return keeping(context, others);
    // A run that was answered before the limit came proves nothing, so only the probe ends a pause.
    case "agent.answered":
      return mapPauses(context, (pause) =>
        pause.probe === event.worker && pause.agent === event.agent ? null : pause,
      );
    // It asks again, ahead of the rest, and so keeps its slot if a fallback is free.
    case "agent.unavailable": {
      const { queue, pauses, ...rest } = keeping(context, others);
      const pause = paused(pauses[event.agent], event);
      return { ...rest, queue: [applicantIn(event), ...queue], pauses: { ...pauses, [event.agent]: pause } };
    }
    case "agents.retry":
      return mapPauses(context, (pause) =>
        event.all || pauseNeedsPerson(pause.cause) ? { ...pause, until: 0, strikes: 0 } : pause,
      );
  }
}

const machine = setup({ types: { context: {} as DaemonContext, events: {} as Event }, actions: hostActions });

const share = machine.enqueueActions(({ context, event, enqueue }) => {
  if (event.type === "route") return;
  const next = updated(context, event);
  const holders = [...next.holders];
  const ports = Object.fromEntries(Object.entries(next.ports).filter(([worker]) => holders.includes(worker)));
  const pauses = { ...next.pauses };
  const queue: Applicant[] = [];
  for (const applicant of next.queue) {
    const { worker } = applicant;
    const { account: agent = null, pause: barring } = choose(applicant, pauses, event.at);
    const pause = agent === null ? undefined : pauses[agent];
    if (barring) {
      enqueue(send(worker, { type: "slot.denied", pause: barring }));
    } else if (holders.length >= next.jobs || pause?.probe) {
      queue.push(applicant);
      if (event.type === "slot.wanted" && event.worker === worker) enqueue(send(worker, { type: "slot.delayed" }));
    } else {
      if (pause) pauses[pause.agent] = { ...pause, probe: worker };
      holders.push(worker);
      let portBase = portBlocks.first;
      for (const used = new Set(Object.values(ports)); used.has(portBase);) portBase += portBlocks.size;
      ports[worker] = portBase;
      enqueue(send(worker, { type: "slot.granted", portBase, agent }));
    }
  }
  enqueue.assign({ jobs: next.jobs, holders, ports, queue, pauses });
});

export const daemonMachine = machine.createMachine({
  id: "daemon",
  context: { jobs: 0, holders: [], ports: {}, queue: [], pauses: {} },
  on: {
    route: {
      actions: [
        {
          type: "spawn",
          params: ({ event: { project, root, kind = "project" } }) => ({
            id: project,
            kind,
            input: { id: project, root },
          }),
        },
        { type: "send", params: ({ event }) => ({ to: event.project, event: event.event }) },
      ],
    },
    configured: { actions: share },
    "slot.*": { actions: share },
    "agent.*": { actions: share },
    "agents.retry": { actions: share },
  },
});

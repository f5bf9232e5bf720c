/** Whether Nomad can place a job, and waiting until it has. */
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../../../runtime/errors.ts";
import { matchesGlob } from "./client.ts";
import { bodyIn, isNoJob, listIn, type Cluster } from "./cluster.ts";
import { firstOf, groupName, hasEnded, isUp, storyOf, type Allocation, type Demand } from "./job.ts";
import { Shared } from "./shared.ts";

/** Under the minute after which a call, or a proxy, gives up. */
const longPoll = "20s";
/** Any change to any box ends a poll, so those that have no place yet take several changes at once. */
const pollGapMs = { placed: 100, unplaced: 400 };
/** How often a waiting job is asked about by name, in case it was stopped or its last node has left. */
const reviewMs = 60_000;
/** How soon to ask again about one that the scheduler has yet to try. */
const unscheduledMs = 500;

interface Resources {
  Cpu: { CpuShares: number };
  Memory: { MemoryMB: number };
}

export interface Node {
  Status: string;
  SchedulingEligibility: string;
  Datacenter: string;
  NodePool: string;
  Drivers: Record<string, { Detected: boolean; Healthy: boolean } | undefined> | null;
  NodeResources: Resources;
  ReservedResources: Resources | null;
}

interface Shortfall {
  NodesExhausted: number;
  NodesFiltered: number;
  DimensionExhausted: Record<string, number> | null;
  ConstraintFiltered: Record<string, number> | null;
  QuotaExhausted: string[] | null;
}

interface Evaluation {
  CreateIndex: number;
  FailedTGAllocs: Record<string, Shortfall> | null;
}

export const allocationOf = async (
  cluster: Cluster,
  job: string,
  signal?: AbortSignal,
): Promise<Allocation | undefined> => firstOf(await cluster.list<Allocation>(`job/${job}/allocations`, { signal }));

/** Null if the token may not list them. */
export async function nodesOf(cluster: Cluster): Promise<Node[] | null> {
  const reply = await cluster.send("GET", "nodes", { query: { resources: "true" } });
  return reply.status === 403 ? null : listIn<Node>(reply);
}

/** Those that could hold a box if they were up and empty. Throws if there is none. */
export function requireFitting(nodes: Node[], { driver, datacenters, pool, cpu, memory }: Demand): Node[] {
  const narrow = (keep: (node: Node) => boolean | undefined, lack: string, hint: string) => {
    nodes = nodes.filter(keep);
    if (nodes.length === 0) throw new Failure("runner", `No Nomad node ${lack}.`, hint);
  };
  narrow(
    (node) => [node.NodePool, "all"].includes(pool) && datacenters.some((glob) => matchesGlob(glob, node.Datacenter)),
    `is in the pool ${pool} and the datacenters ${datacenters.join(", ")}`,
    "Add one, or change the runner's `pool` or `datacenters`.",
  );
  narrow(
    (node) => node.Drivers?.[driver]?.Detected,
    `has the ${driver} driver`,
    "Enable it on one, or change the runner's `driver`.",
  );
  narrow(
    ({ NodeResources: all, ReservedResources: reserved }) =>
      all.Cpu.CpuShares - (reserved?.Cpu.CpuShares ?? 0) >= cpu &&
      all.Memory.MemoryMB - (reserved?.Memory.MemoryMB ?? 0) >= memory,
    `has ${cpu} MHz and ${memory} MB, even when empty`,
    "Lower the runner's `cpu` or `memory`.",
  );
  return nodes;
}

const nodeLists = new Shared<Node[] | null>();

/** Why a job has no allocation; null if the scheduler has yet to try. Throws if it will never get one. */
async function obstacleTo(cluster: Cluster, job: string, demand: Demand, signal: AbortSignal): Promise<string | null> {
  const reply = await cluster.send("GET", `job/${job}`, { signal });
  if (isNoJob(reply) || bodyIn<{ Stop: boolean }>(reply).Stop)
    throw new Failure("runner", `The Nomad job ${job} was stopped before it started.`, "Resume the task.");
  const evaluations = await cluster.list<Evaluation>(`job/${job}/evaluations`, { signal });
  const [shortfall] = evaluations
    .toSorted((a, b) => b.CreateIndex - a.CreateIndex)
    .flatMap(({ FailedTGAllocs }) => Object.values(FailedTGAllocs ?? {}));
  if (!shortfall) return null;

  const nodes = await nodeLists.join(cluster.key, signal, () => nodesOf(cluster));
  if (nodes) requireFitting(nodes, demand);
  const lacking = [...Object.keys(shortfall.DimensionExhausted ?? {}), ...(shortfall.QuotaExhausted ?? [])];
  if (lacking.length > 0 || shortfall.NodesExhausted > 0)
    return `Waiting for room in Nomad (${lacking.join(", ") || "all nodes are full"})`;
  if (nodes || shortfall.NodesFiltered === 0) return "Waiting for a Nomad node to be ready";
  const constraints = Object.keys(shortfall.ConstraintFiltered ?? {}).join(", ");
  throw new Failure("runner", `No Nomad node can run the job: ${constraints}.`, "Check the runner's `driver`.");
}

interface Survey {
  index: number;
  allocations: Allocation[];
}

/** One long poll serves all the boxes that wait for a cluster, because each call of the client is a large process. */
const polls = new Shared<Survey>();

/** The newest of each cluster, for a box that was busy when it came. */
const surveys = new Map<string, Survey>();

async function poll(cluster: Cluster, index: number, gapMs: number, signal: AbortSignal): Promise<Survey> {
  await sleep(gapMs, undefined, { signal });
  const query = { filter: `TaskGroup == "${groupName}"`, task_states: "false", index: `${index}`, wait: longPoll };
  const reply = await cluster.send("GET", "allocations", { query, signal });
  const survey = { index: reply.index, allocations: listIn<Allocation>(reply) };
  surveys.set(cluster.key, survey);
  return survey;
}

/** Resolves to the job's first allocation once that is no longer as `known`, or to nothing after `waitMs`. */
async function change(
  cluster: Cluster,
  job: string,
  known: Allocation | undefined,
  waitMs: number,
  signal: AbortSignal,
): Promise<Allocation | undefined> {
  const stop = new AbortController();
  const end = () => stop.abort();
  const timer = setTimeout(end, waitMs);
  signal.addEventListener("abort", end);
  try {
    signal.throwIfAborted();
    for (let survey = surveys.get(cluster.key); ;) {
      const first = firstOf(survey?.allocations.filter(({ JobID }) => JobID === job) ?? []);
      if (first && first.ModifyIndex > (known?.ModifyIndex ?? 0)) return first;
      const [index, gapMs] = [survey?.index ?? 0, pollGapMs[known ? "placed" : "unplaced"]];
      survey = await polls.join(cluster.key, stop.signal, (signal) => poll(cluster, index, gapMs, signal));
    }
  } catch (error) {
    signal.throwIfAborted();
    if (!stop.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", end);
  }
}

const awaitedOf = ({ ClientStatus, NodeName }: Allocation): string =>
  ClientStatus === "unknown" ? `Waiting for ${NodeName} to reconnect` : `Starting on ${NodeName}`;

/** Resolves to the job's first allocation, once that is up. */
export async function placed(
  cluster: Cluster,
  job: string,
  demand: Demand,
  signal: AbortSignal,
  say: (text: string) => void,
): Promise<Allocation> {
  let said = "";
  for (let polled: Allocation | undefined; ;) {
    // The poll leaves out the events that say why one has ended.
    const first = polled && !hasEnded(polled) ? polled : await allocationOf(cluster, job, signal);
    if (first && isUp(first)) return first;
    if (first && hasEnded(first)) {
      const message = `The Nomad job ${job} ended on ${first.NodeName}: ${storyOf(first)}.`;
      throw new Failure("runner", message, "Check the runner's options and that node, and resume the task.");
    }
    const reason = first ? awaitedOf(first) : await obstacleTo(cluster, job, demand, signal);
    if (reason && reason !== said) say((said = reason));
    polled = await change(cluster, job, first, reason ? reviewMs : unscheduledMs, signal);
  }
}

/** A box is the first allocation of a batch job, whose task only waits. */
import { Failure } from "../../../../runtime/errors.ts";
import { inTurn } from "../../../../runtime/turns.ts";
import type { NomadOptions } from "../../../config/runners.ts";
import { about, checking } from "../../../doctor/finding.ts";
import { requireClient } from "./client.ts";
import { bodyIn, Cluster, isNoJob, refusalOf } from "./cluster.ts";
import { demandOf, hasEnded, isUp, jobOf, taskConfigOf, taskName, type Allocation } from "./job.ts";
import { allocationOf, nodesOf, placed, requireFitting } from "./placement.ts";
import type { Box, Entrance, MakeTransport } from "./transport.ts";

/** Nomad answers 500 both when it will never take a job and when it has no leader. */
const invalid = /validation failed|errors? occurred|nonexistent (namespace|node pool)/i;

export const nomadTransport: MakeTransport<NomadOptions> = (options, env, hidden) => {
  const cluster = new Cluster(options, env, hidden);
  const demand = demandOf(options);
  // A release must not overtake a registration that is under way.
  const alone = <T>({ name }: Box, work: () => Promise<T>) => inTurn(`job ${name}`, work);

  const entranceTo = ({ ID }: Allocation): Entrance => ({
    folder: "$NOMAD_TASK_DIR/clt",
    command: (program, how) => [
      ...["nomad", "alloc", "exec", ...cluster.flags],
      ...["-i=true", `-t=${how?.terminal ?? false}`, "-e=none", `-task=${taskName}`, ID, ...program],
    ],
  });

  /** Never touches a job that is there: an update could replace its allocation. */
  async function register(box: Box): Promise<void> {
    const body = { Job: jobOf(box, options, cluster.namespace), EnforceIndex: true, JobModifyIndex: 0 };
    const reply = await cluster.send("POST", "jobs", { body });
    if (reply.text.includes("job already exists")) return;
    if (reply.status === 400 || reply.status === 403 || (reply.status === 500 && invalid.test(reply.text))) {
      const hint =
        reply.status === 403 ? "Set NOMAD_TOKEN to one that may submit jobs." : "Check the runner's options.";
      throw new Failure("runner", `Nomad refuses the job: ${refusalOf(reply)}`, hint);
    }
    bodyIn(reply);
  }

  return {
    confines: demand.driver !== "raw_exec",

    async provide(box, signal, say) {
      requireClient("nomad", env, "runner");
      await alone(box, () => (signal.throwIfAborted(), register(box)));
      return entranceTo(await placed(cluster, box.name, demand, signal, say));
    },

    async enter(box) {
      const first = await allocationOf(cluster, box.name);
      if (!first || hasEnded(first)) return null;
      if (isUp(first)) return entranceTo(first);
      const how = first.ClientStatus === "running" ? "stopping" : first.ClientStatus;
      const message = `Nomad reports the job ${box.name} on ${first.NodeName} as ${how}.`;
      throw new Failure("unreachable", message, `See \`nomad alloc status ${first.ID}\`.`);
    },

    leavesFiles: (how) => how === "pin",

    // Nomad soon collects the files of a job that has stopped, so one that is pinned goes on holding its room.
    release: (box, how) =>
      alone(box, async () => {
        const pinned = how === "pin" && (await allocationOf(cluster, box.name));
        if (pinned && !hasEnded(pinned)) return true;
        const reply = await cluster.send("DELETE", `job/${box.name}`, { query: { purge: "true" } });
        if (!isNoJob(reply)) bodyIn(reply);
        return false;
      }),

    check: () =>
      checking("nomad", async () => {
        const { ok, warn, fail } = about("nomad");
        taskConfigOf(options);
        await cluster.list("jobs", { query: { per_page: "1" } });
        const nodes = await nodesOf(cluster);
        if (!nodes)
          return [warn("Reachable, but the token may not list nodes.", "Grant it `node` read to check them.")];
        const ready = requireFitting(nodes, demand).filter(
          ({ Status, SchedulingEligibility, Drivers }) =>
            Status === "ready" && SchedulingEligibility === "eligible" && Drivers?.[demand.driver]?.Healthy,
        );
        return ready.length > 0
          ? [ok(`Nodes that can run a ${demand.driver} job: ${ready.length}.`)]
          : [fail(`No node with a healthy ${demand.driver} driver is ready.`, "See `nomad node status`.")];
      }),
  };
};

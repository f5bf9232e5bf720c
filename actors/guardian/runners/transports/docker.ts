/** A box is a container that only waits, with no mount and no variable of this machine. */
import { Failure } from "../../../../runtime/errors.ts";
import { inTurn } from "../../../../runtime/turns.ts";
import type { DockerOptions } from "../../../config/runners.ts";
import { about, checking } from "../../../doctor/finding.ts";
import { complaintOf, requireClient } from "./client.ts";
import { Engine } from "./engine.ts";
import { holder } from "./holder.ts";
import { provideImage, pruneImages, sourceOf } from "./image.ts";
import type { Box, Entrance, MakeTransport } from "./transport.ts";

/** Writable whichever user the image names. */
const folder = "/var/tmp/clt";
const stopGraceSeconds = 5;

/** In docker's words and in podman's. */
const stoppedStates = ["created", "exited", "configured", "initialized", "stopped"];

function createArgs({ type, cpus, memory, network, args = [] }: DockerOptions, box: Box, image: string): string[] {
  return [
    ...["create", "--name", box.name, "--label", `clt.project=${box.root}`, "--label", `clt.run=${box.run}`],
    ...["--init", "--entrypoint", "sh", "--no-healthcheck"],
    // Podman would copy the proxy variables, with any password in them.
    ...(type === "podman" ? ["--http-proxy=false"] : []),
    ...(cpus ? ["--cpus", String(cpus)] : []),
    ...(memory ? ["--memory", `${memory}m`, "--memory-swap", `${memory}m`] : []),
    ...(network ? ["--network", network] : []),
    ...[...args, image, "-c", holder()],
  ];
}

export const dockerTransport: MakeTransport<DockerOptions> = (options, env, hidden) => {
  const { type } = options;
  const engine = new Engine(type, env, hidden);
  // A release must not overtake a `create` that is under way.
  const alone = <T>({ name }: Box, work: () => Promise<T>) => inTurn(`container ${name}`, work);

  async function enter({ name }: Box, whenRefused: "runner" | "unreachable"): Promise<Entrance | null> {
    const state = await engine.stateOf(name);
    if (state === null || state === "dead") return null;
    if (stoppedStates.includes(state)) {
      const answer = await engine.call(["start", name]);
      if (answer.code !== 0) {
        await engine.require();
        const hint = "Check the runner's options, and that its image has `sh`.";
        throw new Failure(whenRefused, `The container ${name} does not start: ${complaintOf(answer)}`, hint);
      }
      // A start succeeds even if the init then finds nothing to run.
      if ((await engine.stateOf(name)) !== "running")
        throw new Failure(whenRefused, `The container ${name} ended as it started.`, `See \`${type} logs ${name}\`.`);
    } else if (state !== "running") {
      const hint = state === "paused" ? `Run \`${type} unpause ${name}\`.` : "Wait for the engine to finish.";
      throw new Failure("unreachable", `The container ${name} is ${state}.`, hint);
    }
    // Podman may look for its detach keys in the input even without a terminal.
    const exec = [type, "exec", "--interactive", ...(type === "podman" ? ["--detach-keys="] : [])];
    return { folder, command: (program, how) => [...exec, ...(how?.terminal ? ["--tty"] : []), name, ...program] };
  }

  async function create(box: Box, image: string): Promise<void> {
    const answer = await engine.call(createArgs(options, box, image), { timeoutMs: 600_000 });
    if (answer.code === 0 || (await engine.stateOf(box.name)) !== null) return;
    const message = `${type} does not make the container: ${complaintOf(answer)}`;
    throw new Failure("runner", message, "Check the runner's options.");
  }

  return {
    confines: true,

    async provide(box, signal, say) {
      requireClient(type, env, "runner");
      const isMade = (await engine.stateOf(box.name)) !== null;
      const image = isMade ? null : await provideImage(engine, sourceOf(options, box.root), box.root, signal, say);
      return alone(box, async () => {
        signal.throwIfAborted();
        if (image) await create(box, image);
        const entrance = await enter(box, "runner");
        if (entrance) return entrance;
        throw new Failure("runner", `The container ${box.name} was removed as it started.`, "Resume the task.");
      });
    },

    enter: (box) => alone(box, () => enter(box, "unreachable")),

    leavesFiles: (how) => how !== "remove",

    release: (box, how) =>
      alone(box, async () => {
        const isKept = how !== "remove";
        const verb = isKept ? ["stop", "-t", String(stopGraceSeconds)] : ["rm", "--force", "--volumes"];
        const answer = await engine.call([...verb, box.name]);
        if (answer.code !== 0) {
          const state = await engine.stateOf(box.name);
          if (state === null) return false;
          if (!isKept || !stoppedStates.includes(state)) throw engine.unreachable(answer);
        }
        if (!isKept && !options.image) await pruneImages(engine, box.root);
        return isKept;
      }),

    async check(root) {
      const { ok, warn } = about(type);
      const reached = await checking(type, async () => (await engine.require(), [ok("The engine answers.")]));
      const image = await checking(type, async () => {
        const source = sourceOf(options, root);
        if (source.kind === "dockerfile") return [ok(`Builds ${source.path}.`)];
        if (reached[0]?.level !== "ok") return [];
        if (await engine.hasImage(source.image)) return [ok(`Has ${source.image}.`)];
        return [
          warn(`${source.image} is not pulled yet.`, `Run \`${type} pull ${source.image}\`, or let a run do it.`),
        ];
      });
      return [...reached, ...image];
    },
  };
};

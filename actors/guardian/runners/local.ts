/** Runs a process on this machine, under a keeper, with its files in the run's folder. */
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Cut, ProcessSpec } from "../../../machines/rules/process.ts";
import { errnoOf, Failure, messageOf } from "../../../runtime/errors.ts";
import { makePrivateFolder, readJson, writeJson } from "../../../runtime/files.ts";
import { cutOf, sight, startKeeper, stopKeeper } from "../../../runtime/keeper/keeper.ts";
import { findPrograms } from "../../../runtime/programs.ts";
import { stageFile } from "../../../runtime/replace.ts";
import { socketPath } from "../../../runtime/socket/address.ts";
import { runFolder } from "../../state/paths.ts";
import { baseRootOf } from "../../state/runs.ts";
import { launchFor } from "../launch.ts";
import { ProcessFiles } from "./files.ts";
import type { Collected, Label, Launch, Place, Preparation, Ready, Sighting } from "./runner.ts";

const pollMs = 200;

interface OwnKeeper {
  ended: boolean;
  error?: unknown;
  wake?: () => void;
}

function obstacleTo([program = ""]: string[], cwd: string, path = ""): string | null {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return `${cwd} is not a folder`;
  return findPrograms(program, path, cwd).length > 0 ? null : `${program} was not found`;
}

export class LocalPlace extends ProcessFiles implements Place {
  /** Of a keeper that this very object started. An adopted one can only be polled. */
  #keeper: OwnKeeper | null = null;

  /** `hidden` are this process's descriptors that no child may inherit. */
  constructor(
    protected readonly spec: ProcessSpec,
    private readonly hidden: readonly number[],
    run = runFolder(spec.root, spec.task, spec.generation),
  ) {
    super(run, spec.name);
  }

  #cwd(): string {
    const { root, tree, directory } = this.spec;
    return join(tree === "checkout" ? root : tree === "base" ? baseRootOf(this.run) : tree.folder, directory);
  }

  async ready({ env }: Preparation): Promise<Ready> {
    const { spec } = this;
    const launch = await launchFor(spec, this.site(this.#cwd(), spec.job.kind), env);
    if (spec.given) await this.give(spec.given);
    return { refreshes: launch.refreshes, start: () => this.#launch(launch) };
  }

  async #launch({ argv: own, stdin, env, label, terminal }: Launch): Promise<void> {
    const cwd = this.#cwd();
    this.setLabel(label);
    stageFile(join(this.folder, "stdin"), stdin, { fsync: false }).commit();
    const obstacle = obstacleTo(own, cwd, env.PATH);
    if (obstacle) return this.#refuse(obstacle);
    const argv = terminal
      ? [process.execPath, join(__dirname, "terminal.js"), terminal, socketPath(this.folder), ...own]
      : own;
    try {
      const ended = startKeeper(this.folder, { argv, cwd, env: { ...env, PWD: cwd }, hidden: this.hidden });
      const keeper: OwnKeeper = { ended: false };
      this.#keeper = keeper;
      void ended
        .catch((error: unknown) => (keeper.error = error))
        .then(() => {
          keeper.ended = true;
          keeper.wake?.();
        });
    } catch (error) {
      if (errnoOf(error) !== "E2BIG") throw error;
      await this.#refuse("the command and its environment are too long for the system");
    }
  }

  refuse(label: Label, reason: string): Promise<void> {
    this.setLabel(label);
    return this.#refuse(reason);
  }

  async #refuse(reason: string): Promise<void> {
    writeJson(join(this.folder, "refused.json"), reason, { fsync: false });
    await stopKeeper(this.folder, null);
  }

  sight(): Promise<Sighting> {
    const keeper = this.#keeper;
    const seen = sight(this.folder);
    if (seen.kind === "unclaimed" && keeper) {
      if (!keeper.ended) return Promise.resolve({ kind: "alive" });
      const cause = keeper.error ? messageOf(keeper.error) : `nothing could be written to ${this.folder}`;
      throw new Failure(
        "launch",
        `The process could not be started: ${cause}.`,
        "Check for free disk space and memory.",
      );
    }
    const reason = seen.kind === "cancelled" && readJson<string>(join(this.folder, "refused.json"));
    return Promise.resolve(reason ? { kind: "spawnFailed", reason } : seen);
  }

  pause(signal: AbortSignal): Promise<void> {
    // A keeper that ended since the last look has nobody to wake.
    if (this.#keeper?.ended && !this.#keeper.wake) {
      this.#keeper.wake = () => {};
      return Promise.resolve();
    }
    return new Promise((resolve) => {
      const timeout = setTimeout(wake, pollMs);
      signal.addEventListener("abort", wake);
      if (this.#keeper) this.#keeper.wake = wake;
      function wake() {
        clearTimeout(timeout);
        signal.removeEventListener("abort", wake);
        resolve();
      }
    });
  }

  async stop(cut: Cut | null): Promise<Cut | null> {
    makePrivateFolder(this.folder);
    await stopKeeper(this.folder, cut);
    return cutOf(this.folder) as Cut | null;
  }

  async collect(session: string | null): Promise<Collected> {
    await this.tidy(this.spec.job, this.#cwd(), session);
    return {};
  }
}

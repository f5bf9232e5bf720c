/**
 * Runs a process in a box, whatever the transport. Its files are copied to its folder at home as they grow, so all
 * that reads a run reads it there, and a process that has been brought back needs its box no more.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Patch } from "../../../../machines/rules/delivery.ts";
import type { Away, Cut, ProcessEnd, ProcessSpec } from "../../../../machines/rules/process.ts";
import type { Given } from "../../../../machines/rules/thread.ts";
import { explain } from "../../../../runtime/errors.ts";
import { readJson, writeJson } from "../../../../runtime/files.ts";
import { cutOf } from "../../../../runtime/keeper/keeper.ts";
import { putFile } from "../../../../runtime/parcel.ts";
import { inTurn } from "../../../../runtime/turns.ts";
import { runnerNamed } from "../../../config/runner-names.ts";
import { tracesOf, type Env } from "../../../redact.ts";
import { valuePath } from "../../../state/inbox.ts";
import { labelFor } from "../../launch.ts";
import { LocalPlace } from "../local.ts";
import type { Collected, Label, Preparation, Ready, Sighting } from "../runner.ts";
import type { Boxes } from "./boxes.ts";
import { comesWhole, loginDigest, mirror, takeLogin, takeWork } from "./inbound.ts";
import { isLasting, type Link } from "./link.ts";
import { agentHome, keyToSend, patchToSend, send, terminalOf } from "./outbound.ts";

/** Between two looks at a process that never stops printing. */
const breathMs = 100;

/** Written before the box is told to start the process, and so stands for the claim until that is known. */
interface Trip {
  box: string;
  patch: Patch;
  /** Of the profile's login, as it was sent. */
  login: string | null;
  /** As far as it is known at home. */
  label: Label;
  /** The box has been seen to hold the claim, so if it no longer does, it has lost its files. */
  claimed?: true;
  end?: ProcessEnd;
  obstacle?: string;
  /** All that it left is at home, or never will be. */
  back?: true;
  gone?: true;
}

export class RemotePlace extends LocalPlace {
  #stamp: string | undefined;

  constructor(
    spec: ProcessSpec,
    private readonly away: Away,
    private readonly boxes: Boxes,
    private readonly env: () => Env,
    run?: string,
  ) {
    super(spec, [], run);
  }

  #trip = () => readJson<Trip>(join(this.folder, "trip.json"));

  #note(trip: Trip, change: Partial<Trip> = {}): Trip {
    const changed = { ...trip, ...this.#trip(), ...change };
    writeJson(join(this.folder, "trip.json"), changed);
    return changed;
  }

  /** Null if the box is gone or given up. */
  #there<T>({ box }: Trip, errand: string, talk: (link: Link) => Promise<T>): Promise<T | null> {
    return this.boxes.visit(box, this.env(), errand, talk);
  }

  override async ready({ env, signal, say }: Preparation): Promise<Ready> {
    const { spec, away } = this;
    const { job } = spec;
    const key = keyToSend(spec, env);
    const home = job.kind === "agent" ? agentHome(job, env) : null;
    const label = { ...labelFor(job), home, runner: away.runner, traces: tracesOf(env) };
    try {
      const own = runnerNamed(away.runner).env ?? {};
      label.traces.push(...tracesOf(own));
      const patch = this.#trip()?.patch ?? (await patchToSend(spec, away));
      const { name: box, link, confines } = await this.boxes.take(spec, away.runner, env, signal, say);
      const scratch = join(this.folder, "outbound");
      const order = await send(link, { spec, patch, confines, env, scratch, signal, say });
      const start = async () => {
        this.setLabel({ ...label, preparing: true });
        const trip = this.#trip() ?? this.#note({ box, patch, login: loginDigest(spec), label });
        if (trip.box === box) await link.ask("start", { order, env: { ...terminalOf(job, env), ...own }, key });
      };
      return { start, refreshes: (key === undefined && loginDigest(spec) !== null && home) || undefined };
    } catch (error) {
      if (!isLasting(error)) throw error;
      return { start: () => this.refuse({ ...label, obstacle: explain(error) }, error.message) };
    }
  }

  override async sight(): Promise<Sighting> {
    if (!this.#trip()) return super.sight();
    return inTurn(this.folder, () => this.#look());
  }

  async #look(): Promise<Sighting> {
    const trip = this.#trip();
    if (!trip || trip.end) return trip?.end ?? super.sight();
    const known = trip.label;
    const seen = await this.#there(trip, "look", async (link) => {
      const seen = await link.ask("look", { name: this.spec.name, seen: this.mailNames() });
      // Before any output, which its traces must mask.
      if (seen.label && (await this.label())?.preparing)
        this.setLabel({ ...known, ...seen.label, traces: [...(known.traces ?? []), ...(seen.label.traces ?? [])] });
      await mirror(link, this.spec, this, known.home, seen);
      return seen;
    });
    if (!seen || (seen.sighting.kind === "unclaimed" && trip.claimed)) {
      this.#note(trip, { end: { kind: "lost" }, back: true, gone: true });
      return { kind: "lost" };
    }
    const { sighting, obstacle, cut, stamp } = seen;
    this.#stamp = stamp;
    if (sighting.kind === "unclaimed") return { kind: "unclaimed" };
    if (!trip.claimed) this.#note(trip, { claimed: true });
    if (sighting.kind === "alive") return { kind: "alive" };
    // As a keeper would have left them, for the log.
    if (cut) writeFileSync(join(this.folder, "cut"), cut);
    if (sighting.kind === "exited") writeFileSync(join(this.folder, "exit"), `${sighting.code}\n`);
    const end = sighting as ProcessEnd;
    this.#note(trip, { end, ...(obstacle && !cut && { obstacle: `On the runner ${this.away.runner}: ${obstacle}` }) });
    return end;
  }

  override async pause(signal: AbortSignal): Promise<void> {
    const trip = this.#trip();
    await sleep(breathMs);
    if (!trip || signal.aborted) return;
    const input = { name: this.spec.name, seen: this.mailNames(), stamp: this.#stamp };
    // The next look tells what is wrong, after it has tried a new connection.
    await this.#there(trip, "look", (link) => link.ask("look", input)).catch(() => {});
  }

  override async stop(cut: Cut | null): Promise<Cut | null> {
    const trip = this.#trip();
    if (!trip) return super.stop(cut);
    if (!trip.back) await this.#there(trip, "stop", (link) => link.ask("stop", { name: this.spec.name, cut }));
    const { kind } = await this.sight();
    return (cutOf(this.folder) as Cut | null) ?? (kind === "lost" ? cut : null);
  }

  /** What to start on the person's terminal, once a console is ready there. Null if it never will be. */
  async terminalCommand(): Promise<string[] | null> {
    const [trip, label] = [this.#trip(), await this.label()];
    if (!trip || trip.end || !label?.pipe) return null;
    const program = ["/bin/sh", "-c", 'eval "$(cat "$0")"', label.pipe];
    const link = await this.boxes.reach(trip.box, this.env());
    return link && link.way.entrance.command(program, { terminal: true });
  }

  override async give(given: Given): Promise<void> {
    const trip = this.#trip();
    // Until then, it goes with the order.
    if (trip && !trip.end) await this.#there(trip, "give", (link) => link.ask("give", { given }));
  }

  override async collect(): Promise<Collected> {
    let trip = this.#trip();
    if (!trip) return { obstacle: (await this.label())?.obstacle };
    if (!trip.back) {
      const sent = trip;
      const news = await this.#there(trip, "collect", (link) => this.#bringBack(link, sent));
      trip = this.#note(trip, { ...(news ?? { gone: true }), back: true });
    }
    return { obstacle: trip.obstacle, ...(trip.gone && this.away.makesWork && { forfeited: true }) };
  }

  async #bringBack(link: Link, trip: Trip): Promise<Partial<Trip>> {
    const { spec, away } = this;
    let isOnlyCopy = away.makesWork;
    try {
      const { work, values, login } = await link.ask("gather", { name: spec.name });
      isOnlyCopy &&= work !== null && !comesWhole(work);
      takeLogin(spec, trip.login, login);
      if (spec.job.kind === "agent" && spec.job.profile) await link.ask("forget", { name: spec.name });
      for (const [key, value] of values) putFile(valuePath(this.inbox, key), value);
      if (work && away.makesWork) await takeWork(link, spec, this, trip.patch, work);
      return {};
    } catch (error) {
      if (!isLasting(error)) throw error;
      if (!isOnlyCopy) return { obstacle: explain(error) };
      this.boxes.pin(trip.box);
      return { obstacle: `${explain(error)} Its box is kept until \`clt box remove ${trip.box}\`.` };
    }
  }
}

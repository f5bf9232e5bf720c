import { outputBytesMax, type GuardianEffects, type GuardianResult } from "../../machines/guardian.ts";
import type { ProcessSpec, Verdict } from "../../machines/rules/process.ts";
import type { EffectScope, PendingEffect } from "../../runtime/actor.ts";
import { tailOf } from "../../runtime/lines.ts";
import { overspent } from "../cost/budgets.ts";
import { Ledger } from "../cost/ledger.ts";
import { redactor } from "../redact.ts";
import { readRequests } from "../state/requests.ts";
import { requireEnv, type Performers, type Surroundings } from "../surroundings.ts";
import { Refusal } from "./agents/agent.ts";
import { newTally } from "./agents/events.ts";
import { agentNamed } from "./agents/index.ts";
import { labelFor } from "./launch.ts";
import { readMail } from "./mail.ts";
import { Meter } from "./meter.ts";
import { outcomeOf } from "./outcome.ts";
import { Reading } from "./reading.ts";
import type { Place } from "./runners/runner.ts";
import { Stagger } from "./stagger.ts";
import { verdictOf } from "./verdict.ts";

/** An answer that spends the budget may be the agent's last, and it would be a waste to cut it short of its result. */
const lastWordMs = 10_000;

const goOn: Verdict = { kind: "overspent", detail: "Its budget was spent, and has been raised.", until: 0 };

type Attending = EffectScope<GuardianResult>;

/** A stop must be on record before its signal is sent. */
export const guardianOnlyLooks = ({ type, params }: PendingEffect): boolean =>
  type === "gauge" || (type === "reap" && (params as GuardianEffects["reap"]).cut === null);

const printedBy = async ({ setup, stdout, stderr }: Place): Promise<number> =>
  (await setup.size()) + (await stdout.size()) + (await stderr.size());

export function guardianEffects(around: Surroundings): Performers<GuardianEffects, GuardianResult> {
  const ledger = new Ledger();
  const stagger = new Stagger();

  async function open(spec: ProcessSpec, place: Place) {
    const { root, order, job } = spec;
    const label = await place.label();
    const redact = redactor(around.envOf(root, order) ?? {}, label?.traces);
    if (job.kind !== "agent") return { label, redact, reading: null };
    const agent = agentNamed(job.agent);
    const meter = new Meter({ ...spec, job: { ...job, title: redact(job.title ?? "") } }, agent, label, ledger);
    // A session at a terminal prints nothing here.
    const tally = { ...newTally(label?.session), session: job.interactive ? job.session : null };
    return { label, redact, reading: new Reading(agent, meter, place, tally) };
  }

  async function launchOnce(spec: ProcessSpec, place: Place, { signal, emit }: Attending): Promise<void> {
    if ((await place.sight()).kind !== "unclaimed") return;
    const { root, job } = spec;
    let waits: string | null = null;
    const say = (text: string | null) => {
      if (text !== waits) emit({ type: "news", news: { session: null, answered: false, mail: [], waits: text } });
      waits = text;
    };
    const env = requireEnv(around, spec);
    try {
      const spent =
        job.kind === "agent" && !job.interactive && overspent(root, job.used ?? [], [...ledger.today().values()]);
      if (spent) throw new Refusal(spent);
      const ready = await place.ready({ env, signal, say });
      if (ready.refreshes) await stagger.turn(ready.refreshes, signal);
      // A person may have taken the card since this was decided, long ago if the daemon was down.
      const withdrawn = readRequests(root).some(({ task }) => task === spec.task);
      if (!signal.aborted && !withdrawn && (await place.sight()).kind === "unclaimed") await ready.start();
    } catch (error) {
      if (!(error instanceof Refusal) || job.kind !== "agent") throw error;
      if ((await place.sight()).kind === "unclaimed")
        await place.refuse({ ...labelFor(job), refusal: error.verdict }, error.message);
    }
    say(null);
  }

  /** Passes on what the process says and spends, until it is gone. */
  async function follow(spec: ProcessSpec, place: Place, { signal, emit }: Attending): Promise<void> {
    const isPreparing = async () => (await place.sight()).kind === "alive" && (await place.label())?.preparing;
    while (spec.away && !signal.aborted && (await isPreparing())) await place.pause(signal);
    const { redact, reading } = await open(spec, place);
    const seen = new Set<string>();
    let cutAt: number | null = null;
    const isAttended = spec.job.kind === "agent" && spec.job.interactive;
    for (; !signal.aborted && (await place.sight()).kind === "alive"; await place.pause(signal)) {
      // The next look is up to a minute away, which is time enough to fill a disk.
      const bytes = await printedBy(place);
      if (bytes > outputBytesMax) emit({ type: "gauged", bytes });
      const before = reading?.tally ?? newTally();
      // First, so that the output is known at least as far as the answer that is counted.
      const used = await reading?.meter.look(before);
      const latest = reading
        ? await reading.readOn(false, redact)
        : redact((await tailOf(place.stdout, 1_024)).trimEnd().split("\n").at(-1) ?? "");
      if (latest) around.showActivity(spec, latest);
      const tally = reading?.tally ?? before;
      const { session, answered, result } = tally;
      const mail = await readMail(place, seen, redact);
      if (used || mail.length > 0 || session !== before.session || answered !== before.answered)
        emit({ type: "news", news: { session, answered, mail, spent: reading?.meter.spent } });
      if (!result !== !before.result) emit({ type: result ? "concluded" : "continued" });
      if (used && !isAttended) cutAt = reading?.meter.overspent() ? (cutAt ?? Date.now() + lastWordMs) : null;
      if (cutAt !== null && !result && (!reading?.endsInMessage || Date.now() > cutAt)) emit({ type: "overspent" });
    }
  }

  return {
    async attend(spec, attending) {
      const place = around.runners.place(spec);
      await launchOnce(spec, place, attending);
      await follow(spec, place, attending);
      return { type: "gone" };
    },

    async give(spec) {
      if (spec.given) await around.runners.place(spec).give(spec.given);
      return { type: "gave" };
    },

    async gauge(spec) {
      const place = around.runners.place(spec);
      const launched = (await place.sight()).kind !== "unclaimed";
      return { type: "gauged", bytes: launched ? await printedBy(place) : null };
    },

    async reap({ spec, cut: wanted }) {
      const place = around.runners.place(spec);
      const cut = await place.stop(wanted);
      const end = await place.sight();
      if (end.kind === "alive" || end.kind === "unclaimed") throw new Error(`A stopped process is ${end.kind}`);
      const { label, redact, reading } = await open(spec, place);
      const { job } = spec;
      await reading?.readOn(true, redact);
      const outcome = await outcomeOf(job, place, { end, cut, label, session: reading?.tally.session ?? null }, redact);
      if (!reading || job.kind !== "agent") return { type: "reaped", outcome };

      const { agent, meter, tally, recap } = reading;
      let verdict = await verdictOf(agent, { job, tally, label, end, cut, stderr: outcome.tail }, redact);
      const answered = tally.answered || verdict?.kind === "finished";
      await meter.settle(tally, answered || (tally.message !== "" && verdict?.kind !== "unavailable"));
      // It may have been raised since.
      if (cut === "budget" && verdict?.kind !== "finished") verdict = meter.overspent() ?? goOn;
      // The login is the runner's own, so the account here is none the worse.
      if (spec.away && !job.profile && verdict?.kind === "unavailable" && verdict.cause === "login")
        outcome.obstacle ??= `On the runner ${spec.away.runner}: ${verdict.detail} Log in there, or choose a profile, whose login travels.`;
      if (outcome.obstacle || outcome.forfeited) verdict = null;
      const { used, spent } = meter;
      return { type: "reaped", outcome: { ...outcome, answered, verdict, used, spent, recap } };
    },
  };
}

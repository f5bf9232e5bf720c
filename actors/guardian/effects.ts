import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import type { GuardianEffects, GuardianResult } from "../../machines/guardian.ts";
import type { Mail } from "../../machines/rules/mail.ts";
import type { ProcessEnd, ProcessSpec, Verdict } from "../../machines/rules/process.ts";
import type { PendingEffect } from "../../runtime/actor.ts";
import { LineReader, tailOf } from "../../runtime/lines.ts";
import { redactor } from "../redact.ts";
import { readRequests } from "../state/requests.ts";
import { requireEnv, type Performers, type Surroundings } from "../surroundings.ts";
import { describeEvent, emptyAccount, tally, type Account, type Agent } from "./agents/agent.ts";
import { agents } from "./agents/index.ts";
import { launchFor } from "./launch.ts";
import type { Place } from "./runners/runner.ts";

/** Of each stream. It bounds what a failed check adds to a prompt. */
const tailBytes = 8 << 10;
const messageCharactersMax = 8_000;
const detailCharactersMax = 500;

type Redact = (text: string) => string;

const text = z.string().check(z.minLength(1));

const envelope = z.object({
  run: z.string().check(z.maxLength(100)),
  message: z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal("add"), text, criteria: z.array(text), blocked: z.optional(text) }),
    z.strictObject({ kind: z.literal("note"), text }),
    z.strictObject({ kind: z.literal("block"), text }),
  ]),
});

async function readMail(place: Place, seen: Set<string>, redact: Redact): Promise<Mail[]> {
  return (await place.mail(seen)).map(({ name, text }) => {
    seen.add(name);
    try {
      return {
        name,
        ...envelope.parse(JSON.parse(text, (_, value: unknown) => (typeof value === "string" ? redact(value) : value))),
      };
    } catch {
      return { name, run: "", message: null };
    }
  });
}

async function readOn(agent: Agent, reader: LineReader, before: Account, toEnd: boolean) {
  let account = before;
  let latest: string | null = null;
  for await (const lines of reader.pages(toEnd)) {
    for (const event of lines.map((line) => agent.read(line))) {
      account = tally(account, event);
      if (event && event.kind !== "output" && event.kind !== "finished") latest = describeEvent(event);
    }
  }
  return { account, latest };
}

async function verdictOf(
  agent: Agent,
  account: Account,
  end: ProcessEnd,
  place: Place,
  redact: Redact,
): Promise<Verdict | null> {
  const { result, message } = account;
  if (result?.kind === "finished")
    return { kind: "finished", message: redact(message).slice(-messageCharactersMax), usage: result.usage };
  if (end.kind === "spawnFailed" && end.reason.endsWith("was not found")) {
    return { kind: "unavailable", cause: "missing", detail: `${end.reason}. ${agent.install}`, resetsAt: null };
  }
  const verdict = await agent.diagnose(
    account,
    await tailOf(place.stderr, tailBytes),
    (await place.label())?.home ?? null,
  );
  return verdict && { ...verdict, detail: redact(verdict.detail).slice(0, detailCharactersMax) };
}

/** A stop must be on record before its signal is sent. */
export const guardianOnlyLooks = ({ type, params }: PendingEffect): boolean =>
  type === "gauge" || (type === "reap" && (params as GuardianEffects["reap"]).cut === null);

export function guardianEffects(around: Surroundings): Performers<GuardianEffects, GuardianResult> {
  const redactorFor = async ({ root, order }: ProcessSpec, place: Place) =>
    redactor(around.envOf(root, order) ?? {}, (await place.label())?.traces);
  const agentOf = ({ job }: ProcessSpec) => (job.kind === "agent" ? agents[job.agent] : null);

  async function launchOnce(spec: ProcessSpec, place: Place, signal: AbortSignal): Promise<void> {
    if ((await place.sight()).kind !== "unclaimed") return;
    const env = requireEnv(around, spec);
    const site = await place.site();
    // A person may have taken the card since this was decided, long ago if the daemon was down.
    const withdrawn = readRequests(spec.root).some(({ task }) => task === spec.task);
    if (!signal.aborted && !withdrawn) await place.launch(launchFor(spec, site, env));
  }

  return {
    async attend(spec, { signal, emit }) {
      const place = around.runner(spec);
      await launchOnce(spec, place, signal);
      const agent = agentOf(spec);
      const reader = new LineReader(place.stdout);
      const seen = new Set<string>();
      const redact = await redactorFor(spec, place);
      let account = emptyAccount;
      for (; !signal.aborted && (await place.sight()).kind === "alive"; await place.pause(signal)) {
        const before = account;
        let latest;
        if (agent) ({ account, latest } = await readOn(agent, reader, before, false));
        else latest = (await tailOf(place.stdout, 1_024)).trimEnd().split("\n").at(-1);
        if (latest) around.showActivity(spec, redact(latest));
        const mail = await readMail(place, seen, redact);
        if (mail.length > 0 || account.session !== before.session || account.answered !== before.answered) {
          emit({ type: "news", news: { session: account.session, answered: account.answered, mail } });
        }
        if (account.result && !before.result) emit({ type: "concluded" });
      }
      return { type: "gone" };
    },

    async gauge(spec) {
      const place = around.runner(spec);
      const launched = (await place.sight()).kind !== "unclaimed";
      return { type: "gauged", bytes: launched ? (await place.stdout.size()) + (await place.stderr.size()) : null };
    },

    async reap({ spec, cut: wanted }) {
      const place = around.runner(spec);
      const cut = await place.stop(wanted);
      const end = await place.sight();
      if (end.kind === "alive" || end.kind === "unclaimed") throw new Error(`A stopped process is ${end.kind}`);
      const redact = await redactorFor(spec, place);
      const agent = agentOf(spec);
      const { account } = agent
        ? await readOn(agent, new LineReader(place.stdout), emptyAccount, true)
        : { account: emptyAccount };
      const tails = await Promise.all(
        (agent ? [place.stderr] : [place.stdout, place.stderr]).map((stream) => tailOf(stream, tailBytes)),
      );
      const outcome = {
        end,
        cut,
        session: account.session,
        answered: account.answered,
        mail: await readMail(place, new Set(), redact),
        verdict: agent && (await verdictOf(agent, account, end, place, redact)),
        tail: redact(stripVTControlCharacters(tails.filter(Boolean).join("\n"))).trimEnd(),
      };
      return { type: "reaped", outcome };
    },
  };
}

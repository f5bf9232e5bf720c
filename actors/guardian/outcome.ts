/** What any process has left behind, whether it was an agent, a command or a check. */
import { stripVTControlCharacters } from "node:util";
import type { Job, Outcome } from "../../machines/rules/process.ts";
import { labelled } from "../../machines/rules/report.ts";
import { LineReader, tailOf, type Source } from "../../runtime/lines.ts";
import type { Redact } from "../redact.ts";
import { readMail } from "./mail.ts";
import type { Label, Place } from "./runners/runner.ts";

/** Of each stream. It bounds what a failed check adds to a prompt. */
const tailBytes = 8 << 10;

type Ending = Pick<Outcome, "end" | "cut" | "session"> & { label: Label | null };

async function lastResult(output: Source, results: readonly string[]): Promise<string | undefined> {
  let last: string | undefined;
  for await (const lines of new LineReader(output).pages(true)) {
    const text = stripVTControlCharacters(lines.filter((line) => line.includes("RESULT: ")).join("\n"));
    last = labelled(text, "RESULT").findLast((name) => results.includes(name)) ?? last;
  }
  return last;
}

export async function outcomeOf(
  job: Job,
  place: Place,
  { label, ...ending }: Ending,
  redact: Redact,
): Promise<Outcome> {
  const { obstacle, forfeited } = await place.collect(ending.session);
  const own = job.kind === "agent" ? [place.stderr] : [place.stdout, place.stderr];
  const tails = await Promise.all((label?.preparing ? [place.setup] : own).map((stream) => tailOf(stream, tailBytes)));
  const tail = redact(stripVTControlCharacters(tails.filter(Boolean).join("\n")).replaceAll("\r\n", "\n")).trimEnd();
  // All of it: a guardian that is ending its process passes on no more news. The worker acts on each message once.
  const mail = await readMail(place, new Set(), redact);
  const outcome: Outcome = { ...ending, answered: false, mail, verdict: null, tail };
  if (forfeited) Object.assign(outcome, { forfeited, end: { kind: "lost" }, tail: "" });
  if (obstacle) outcome.obstacle = redact(obstacle);
  const values =
    job.kind === "check" ? [] : Object.entries(await place.values()).filter(([key]) => redact(key) === key);
  if (values.length > 0) outcome.kv = Object.fromEntries(values.map(([key, value]) => [key, redact(value)]));
  if (job.kind === "command" && job.results?.length) outcome.result = await lastResult(place.stdout, job.results);
  return outcome;
}

/** `clt artifact`: a run's files by name, never by path, masked and in pages that fit a model's context. */
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { changesOf } from "../../../machines/rules/work.ts";
import { Failure } from "../../../runtime/errors.ts";
import { listFolder, readText } from "../../../runtime/files.ts";
import { patchOf } from "../../git/diffs.ts";
import { redactorOfRun, RunLog } from "../../guardian/run-log.ts";
import { runFolder } from "../../state/paths.ts";
import { readRun } from "../../state/runs.ts";
import { usageError } from "../input.ts";
import type { Call } from "../operation.ts";
import { ranAs, runNumbered, Standing } from "../runs/standing.ts";
import type { InputOf } from "./index.ts";
import { isWithheld } from "./withheld.ts";

const pageCharacters = 7_000;

export interface Page {
  offset: number;
  text: string;
  /** The offset of the page after it, if there is one. */
  next: number | null;
}

export type Artifact = { id: string; run: number } & ({ artifacts: string[] } | ({ name: string } & Page));

type Parts = AsyncIterable<string> | Iterable<string>;

/** The whole run's, or one process's. */
async function* logOf(log: RunLog, process?: string): AsyncGenerator<string> {
  let isWanted = process === undefined;
  for await (const lines of log.pages(true)) {
    const [first] = lines;
    if (process !== undefined && first?.kind === "step") {
      if (isWanted) return;
      isWanted = first.text.startsWith(`${process}: `);
    }
    if (isWanted) yield lines.map(({ text }) => `${stripVTControlCharacters(text)}\n`).join("");
  }
}

function artifactsOf({ root, env }: Call, id: string, run: number): Map<string, () => Parts | Promise<Parts>> {
  const folder = runFolder(root, id, run);
  const log = () => new RunLog(root, id, run, { raw: false, env });
  const masked = (text: string) => [redactorOfRun(root, id, run, env)(text)];
  const found = new Map<string, () => Parts | Promise<Parts>>([["log", () => logOf(log())]]);
  const work = readRun(root, id, run)?.work;
  const spans = work ? changesOf(work) : [];
  if (spans.length > 0) found.set("diff", async () => masked(await patchOf(root, spans, "--patch")));
  const processes = listFolder(folder).filter((name) => /^\d+-/.test(name));
  for (const name of processes.sort((a, b) => parseInt(a) - parseInt(b))) {
    const prompt = readText(join(folder, name, "stdin"));
    if (prompt) found.set(`${name}/prompt`, () => masked(prompt));
    found.set(name, () => logOf(log(), name));
  }
  return found;
}

/** Holds no more than a page and one part at a time. With no offset, it gives the last page. */
async function pageOf(parts: Parts, offset: number | null): Promise<Page> {
  let [text, length] = ["", 0];
  for await (const part of parts) {
    text = offset === null ? (text + part).slice(-pageCharacters) : text + part.slice(Math.max(offset - length, 0));
    length += part.length;
    if (offset === null || text.length <= pageCharacters) continue;
    // A page does not end between the halves of a character.
    const page = text.slice(0, pageCharacters).replace(/[\ud800-\udbff]$/, "");
    return { offset, text: page, next: offset + page.length };
  }
  return { offset: length - text.length, text, next: null };
}

export async function artifact(input: InputOf<"artifact">, call: Call): Promise<Artifact> {
  const { name, offset = 0, end } = input;
  if (offset < 0 || (end && offset > 0)) throw usageError("artifact", "Give --end, or an --offset of 0 or more.");
  const id = ranAs(new Standing(call).find(input.task), call.root);
  const run = runNumbered(call.root, id, input.run);
  const record = readRun(call.root, id, run)?.work.run;
  if (record && isWithheld(call, id, record))
    throw new Failure("denied", `Run ${run} of ${id} worked on outside text, and no person has approved it.`);
  const artifacts = artifactsOf(call, id, run);
  if (name === undefined) return { id, run, artifacts: [...artifacts.keys()] };
  const read = artifacts.get(name);
  if (!read) {
    const hint = `It has: ${[...artifacts.keys()].join(", ")}.`;
    throw new Failure("not-found", `Run ${run} of ${id} has no artifact '${name}'.`, hint);
  }
  return { id, run, name, ...(await pageOf(await read(), end ? null : offset)) };
}

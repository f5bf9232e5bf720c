/** Reads a run's output from its folder, process by process, for a person. */
import { join } from "node:path";
import { listFolder, readJson } from "../../runtime/files.ts";
import { cutOf, recordedExit } from "../../runtime/keeper/keeper.ts";
import { fileSource, LineReader } from "../../runtime/lines.ts";
import { redactor, type Env } from "../redact.ts";
import { runFolder } from "../state/paths.ts";
import { describeEvent, type AgentEvent } from "./agents/events.ts";
import { agentNamed } from "./agents/index.ts";
import type { Label } from "./runners/runner.ts";

/** How far back from a stream's end to look for each line of a tail. */
const tailBytesPerLine = 16 << 10;

export interface LogLine {
  kind: "step" | AgentEvent["kind"];
  text: string;
}

interface Options {
  raw: boolean;
  env: Env;
  tail?: number;
  /** Which processes to show, by the step that each is of. */
  only?: (step: string) => boolean;
}

interface Streams {
  name: string;
  label: Label;
  setup: LineReader;
  stdout: LineReader;
  stderr: LineReader;
}

export const labelIn = (...folder: string[]): Label | null => readJson<Label>(join(...folder, "label.json"));

const labelsIn = (folder: string) =>
  listFolder(folder).flatMap((name) => (/^\d+-/.test(name) && labelIn(folder, name)) || []);

/** Masks the run's own secrets too, whatever shell it is read from. */
export const redactorOfRun = (root: string, task: string, generation: number, env: Env) =>
  redactor(
    env,
    labelsIn(runFolder(root, task, generation)).flatMap(({ traces = [] }) => traces),
  );

export class RunLog {
  readonly #folder: string;
  #redact = (text: string) => text;
  readonly #read = new Set<string>();
  #current: Streams | null = null;
  #tail: number | undefined;

  constructor(
    root: string,
    task: string,
    generation: number,
    private readonly options: Options,
  ) {
    this.#folder = runFolder(root, task, generation);
    this.#tail = options.tail;
  }

  /** What has been written since the last call. `toEnd` if nothing more will be. */
  async *pages(toEnd: boolean): AsyncGenerator<LogLine[], void> {
    const tail = this.#tail;
    if (tail === undefined) return yield* this.#unread(toEnd);
    let last: LogLine[] = [];
    for await (const lines of this.#unread(toEnd)) last = tail === 0 ? [] : [...last, ...lines].slice(-tail);
    this.#tail = undefined;
    yield last;
  }

  async *#unread(toEnd: boolean): AsyncGenerator<LogLine[], void> {
    for (;;) {
      const following = this.#following();
      if (this.#current?.label.preparing) this.#relabel(this.#current);
      if (this.#current) yield* this.#drain(this.#current, toEnd || following !== null);
      if (!following) return;
      this.#read.add(following.name);
      const isWanted = this.options.only?.(following.name.replace(/^\d+-/, "")) ?? true;
      this.#current = isWanted ? following : null;
      if (!isWanted) continue;
      this.#redact = redactor(this.options.env, following.label.traces);
      const { title, login, refusal, runner } = following.label;
      const heading = `${title}${runner ? `, on ${runner}` : ""}${login ? `, using ${login}` : ""}${refusal && "detail" in refusal ? `. ${refusal.detail}` : ""}`;
      if (!this.options.raw) yield [{ kind: "step", text: `${following.name}: ${this.#redact(heading)}` }];
    }
  }

  /** A box names its own secrets before it prints anything. */
  #relabel(streams: Streams): void {
    streams.label = labelIn(this.#folder, streams.name) ?? streams.label;
    this.#redact = redactor(this.options.env, streams.label.traces);
  }

  #following(): Streams | null {
    const names = listFolder(this.#folder).filter((name) => /^\d+-/.test(name) && !this.#read.has(name));
    for (const name of names.sort((a, b) => parseInt(a) - parseInt(b))) {
      const label = labelIn(this.#folder, name);
      const reader = (stream: string) => this.#reader(name, stream);
      if (label) return { name, label, setup: reader("setup"), stdout: reader("stdout"), stderr: reader("stderr") };
    }
    return null;
  }

  #reader(name: string, stream: string): LineReader {
    const source = fileSource(join(this.#folder, name, stream));
    return new LineReader(source, Math.max(source.size() - ((this.#tail ?? Infinity) + 64) * tailBytesPerLine, 0));
  }

  async *#drain({ name, label, setup, stdout, stderr }: Streams, ended: boolean): AsyncGenerator<LogLine[]> {
    const { raw } = this.options;
    const agent = raw || label.agent === null ? null : agentNamed(label.agent);
    const linesOf = (kind: LogLine["kind"], text: string) =>
      this.#redact(text)
        .split("\n")
        .map((line) => ({ kind, text: line }));
    if (!raw) for await (const page of setup.pages(ended || !label.preparing)) yield linesOf("output", page.join("\n"));
    for await (const page of stdout.pages(ended)) {
      if (!agent) yield linesOf("output", page.join("\n"));
      else {
        yield page
          .flatMap((line) => agent.read(line))
          .flatMap((event) => {
            const text = describeEvent(event);
            return text ? linesOf(event.kind, text) : [];
          });
      }
    }
    // Raw output stays valid JSON lines.
    if (!raw || label.agent === null)
      for await (const page of stderr.pages(ended)) yield linesOf("warning", page.join("\n"));
    const code = ended && !raw ? recordedExit(join(this.#folder, name))?.code : undefined;
    if (code === undefined) return;
    const cut = cutOf(join(this.#folder, name)) ? ", ended by clt" : "";
    const aside = /^\d+-baseline$/.test(name) ? ", without the task's changes. The check that failed is above." : "";
    yield [{ kind: code === 0 ? "finished" : "failed", text: `exit ${code}${cut}${aside}` }];
  }
}

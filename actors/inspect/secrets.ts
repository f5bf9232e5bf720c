/** Makes what an actor holds fit to be shown: redacted, whatever shell it is looked at from, and bounded. */
import type { Daemon } from "../daemon/daemon.ts";
import { labelIn } from "../guardian/run-log.ts";
import type { Label } from "../guardian/runners/runner.ts";
import { redactor, type Env, type Trace } from "../redact.ts";
import { projectsFolder } from "../state/paths.ts";

const textLengthMax = 20_000;

/** `<project>/<task>/<generation>.<process>` */
const guardianId = /^([^/]+)\/([^/]+)\/(\d+)\.([^/]+)$/;

export type Mask = <T>(value: T) => T;

/** Text by text: in a whole JSON document, what looks like a credential could span two values. */
function masking(redact: (text: string) => string): Mask {
  const mask = (value: unknown): unknown => {
    if (typeof value === "string") {
      const text = redact(value);
      const more = text.length - textLengthMax;
      return more > 0 ? `${text.slice(0, textLengthMax)}… (${more} more characters)` : text;
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(mask);
    const fields = Object.entries(value).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(fields.map(([key, inner]) => [redact(key), mask(inner)]));
  };
  return mask as Mask;
}

export class Secrets {
  /** Each process traces its secrets with a salt of its own. Length and sum tell which traces are of the same one. */
  readonly #traces = new Map<string, Trace>();
  readonly #read = new Set<string>();

  constructor(private readonly daemon: Pick<Daemon, "tree" | "environments">) {}

  /** Masks the caller's secrets, those of the work under way, and those that any of these actors ever ran with. */
  maskFor(env: Env, actors: Iterable<string>): Mask {
    for (const id of actors) if (!this.#read.has(id)) this.#readTraces(id);
    const { tree, environments } = this.daemon;
    const lent = environments.roots().flatMap((root) => {
      const orders = tree.project(root)?.orders.map(({ id }) => id) ?? [];
      return [null, ...orders].map((order) => environments.of(root, order) ?? {});
    });
    return masking(redactor([...new Set([env, ...lent])], [...this.#traces.values()]));
  }

  #readTraces(id: string): void {
    const [, project, task = "", generation = "", name = ""] = guardianId.exec(id) ?? [];
    let label: Label | null = null;
    try {
      if (project) label = labelIn(projectsFolder(), project, "runs", task, generation, name);
    } catch {
      // A label that a power cut tore must not keep anyone from looking at the rest.
    }
    for (const trace of label?.traces ?? []) this.#traces.set(`${trace.length} ${trace.sum}`, trace);
    // A live guardian may have yet to launch.
    if (label || !project || !this.daemon.tree.host.rows.has(id)) this.#read.add(id);
  }
}

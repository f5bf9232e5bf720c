/** One conversation with the program in a box, in JSON lines over whatever the transport starts. */
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { Failure } from "../../../../runtime/errors.ts";
import { stdioHiding } from "../../../../runtime/keeper/keeper.ts";
import type { Env } from "../../../redact.ts";
import { parseLine } from "../../agents/agent.ts";
import type { Entrance } from "../transports/transport.ts";
import { buildToSend, loader } from "./loader.ts";
import { answers, pulseMs, reply, silenceMsMax, type Answer, type Requests } from "./terms.ts";

const lineCharactersMax = 32 << 20;
const complaintCharactersMax = 1_000;

/** Asking again would not help. */
export const isLasting = (error: unknown): error is Failure => error instanceof Failure && error.code === "runner";

export interface Way {
  /** The runner's name, for messages. */
  runner: string;
  box: string;
  entrance: Entrance;
  node: string;
  env: Env;
  hidden: readonly number[];
}

export class Link {
  readonly #child: ChildProcessWithoutNullStreams;
  /** The greeting has the id 0. */
  readonly #waiting = new Map<number, { resolve(answer: unknown): void; reject(error: Failure): void }>();
  readonly #greeted: Promise<unknown>;
  readonly #silence: NodeJS.Timeout;
  readonly #pulse = setInterval(() => this.#isUp && this.#child.stdin.write("\n"), pulseMs);
  #sent = 0;
  #complaint = "";
  #ended: Failure | null = null;
  #isUp = false;

  constructor(readonly way: Way) {
    const { entrance, node, box, env, hidden } = way;
    const [program = "", ...args] = entrance.command([node, "-e", loader, entrance.folder, CLT_BUILD, box]);
    this.#child = stdioHiding(hidden, "pipe", (stdio) =>
      spawn(program, args, { env, cwd: "/", stdio, detached: true }),
    ) as ChildProcessWithoutNullStreams;
    this.#greeted = new Promise((resolve, reject) => this.#waiting.set(0, { resolve, reject }));
    this.#greeted.then(() => (this.#isUp = true)).catch(() => {});
    this.#silence = setTimeout(() => this.close(`it has been silent for ${silenceMsMax / 1_000} s`), silenceMsMax);

    let partial = "";
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => {
      this.#silence.refresh();
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      if (partial.length > lineCharactersMax) this.close("it sent a line without end");
      for (const line of lines) this.#hear(line);
    });
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#complaint = (this.#complaint + text).slice(-complaintCharactersMax);
    });
    this.#child.stdin.on("error", () => {});
    this.#child.on("error", ({ message }) => this.close(message));
    this.#child.on("close", (code) => this.#exited(code));
  }

  get isOpen(): boolean {
    return this.#ended === null;
  }

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  async ask<Name extends keyof Requests>(name: Name, input: Requests[Name]): Promise<Answer<Name>> {
    await this.#greeted;
    const answer = await new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended);
      this.#waiting.set(++this.#sent, { resolve, reject });
      this.#send(JSON.stringify({ id: this.#sent, name, input }));
    });
    const checked = answers[name].safeParse(answer);
    if (checked.success) return checked.data as Answer<Name>;
    throw this.#unreachable(`its answer to "${name}" makes no sense`);
  }

  close(cause = "the connection was closed"): void {
    this.#end(this.#unreachable(cause));
  }

  #unreachable = (cause: string) =>
    new Failure("unreachable", `The runner ${this.way.runner} cannot be reached: ${cause}.`);

  #unfit = (cause: string) =>
    new Failure("runner", `The runner ${this.way.runner} cannot be used: ${cause}.`, "`clt doctor` tries it.");

  #send(line: string): void {
    // A slow upload is no silence.
    this.#child.stdin.write(`${line}\n`, () => this.isOpen && this.#silence.refresh());
  }

  /** Any other line is the greeting of a login shell. */
  #hear(line: string): void {
    if (!this.#isUp && line.startsWith("clt:unfit ")) return this.#end(this.#unfit(line.slice(10, 200)));
    if (!this.#isUp && line === "clt:wanted")
      return void buildToSend().then(
        (build) => this.#send(build),
        (error: Error) => this.close(error.message),
      );
    const { id = -1, answer = null, error } = parseLine(reply, line) ?? {};
    const asker = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!error) asker?.resolve(answer);
    else
      asker?.reject(
        new Failure(error.lasting ? "runner" : "unreachable", `On the runner ${this.way.runner}: ${error.message}`),
      );
  }

  #exited(code: number | null): void {
    const lines = this.#complaint.trim().split(/\s*\n\s*/);
    const said = (lines.find((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1))?.replace(/\.$/, "");
    const lacksNode =
      !this.#isUp && (code === 126 || code === 127 || /executable file not found/.test(this.#complaint));
    if (lacksNode)
      this.#end(
        this.#unfit(`\`${this.way.node}\` does not start there (${said}). Install Node, or name it in \`node\``),
      );
    else this.close(said || `the connection ended with ${code}`);
  }

  #end(failure: Failure): void {
    if (this.#ended) return;
    this.#ended = failure;
    clearTimeout(this.#silence);
    clearInterval(this.#pulse);
    this.#child.stdin.destroy();
    this.#child.stdout.destroy();
    this.#child.kill();
    for (const asker of this.#waiting.values()) asker.reject(failure);
    this.#waiting.clear();
  }
}

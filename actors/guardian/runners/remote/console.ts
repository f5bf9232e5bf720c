/** `clt console --runner`: one process of no task, whose box the caller itself makes and gives up. */
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import type { AgentJob, ProcessSpec } from "../../../../machines/rules/process.ts";
import { explain, Failure } from "../../../../runtime/errors.ts";
import { removePath } from "../../../../runtime/files.ts";
import { processTable } from "../../../../runtime/keeper/process-table.ts";
import { LineReader } from "../../../../runtime/lines.ts";
import { dropIndexes } from "../../../git/snapshots.ts";
import type { Call } from "../../../operations/operation.ts";
import { leftOutOf } from "../../../state/runs.ts";
import { Boxes } from "./boxes.ts";
import { RemotePlace } from "./place.ts";
import { boxesOfTask } from "./records.ts";

interface Wish {
  job: AgentJob;
  runner: string;
  directory: string;
  setup: string[];
  keep: boolean;
  /** Stands for a run's folder. It is removed, unless something that came back lies only there. */
  folder: string;
}

/** Null if it never came to a session. */
async function setUp(place: RemotePlace, call: Call<string>): Promise<string[] | null> {
  const { env, signal } = call;
  await (await place.ready({ env, signal, say: (text) => call.progress(text) })).start();
  // A pause lasts for as long as the set-up is silent.
  const interrupted = once(signal, "abort");
  const pause = () => Promise.race([place.pause(signal), interrupted]);
  for (const log = new LineReader(place.setup); !signal.aborted; await pause()) {
    const { kind } = await place.sight();
    for await (const lines of log.pages()) for (const line of lines) call.progress(stripVTControlCharacters(line));
    if (kind !== "alive" || !(await place.label())?.preparing) return place.terminalCommand();
  }
  return null;
}

async function attend([program = "", ...args]: string[], { env }: Call<string>): Promise<number> {
  const [code] = (await once(spawn(program, args, { env, cwd: "/", stdio: "inherit" }), "exit")) as [number | null];
  return code ?? 1;
}

export async function consoleInBox({ job, runner, directory, setup, keep, folder }: Wish, call: Call<string>) {
  const { root, env } = call;
  const task = `console-${randomBytes(3).toString("hex")}`;
  const away = { runner, setup, follows: false, makesWork: true };
  const unlimited = { order: null, portBase: null, stallMs: null, timeLeftMs: null };
  const spec: ProcessSpec = {
    root,
    task,
    generation: 1,
    name: "01-console",
    job,
    tree: "checkout",
    directory,
    away,
    ...unlimited,
  };
  const owner = processTable.get(process.pid) ?? undefined;
  const boxes = new Boxes({ hidden: [], envOf: () => env, log: (line) => call.warn?.(line), owner });
  const place = new RemotePlace(spec, away, boxes, () => env, folder);

  let code: number | null = null;
  let trouble: unknown;
  try {
    const command = await setUp(place, call);
    if (command) code = await attend(command, call);
    await place.stop("stop");
    const { obstacle, forfeited } = await place.collect();
    if (obstacle) throw new Failure("runner", obstacle);
    if (forfeited) throw new Failure("runner", `Its box on ${runner} is gone, and so is all that changed there.`);
  } catch (error) {
    if (code !== null || !call.signal.aborted) trouble = error;
  }

  const mayHoldWork = code !== null && trouble !== undefined;
  const [box] = boxesOfTask(root, task);
  const left = box && (await boxes.dismiss(box, keep || mayHoldWork ? "keep" : "remove", env));
  const kept = left?.state === "keep" ? left.name : null;
  boxes.close();
  dropIndexes(root);
  const leftOut = leftOutOf(folder);
  if (leftOut) call.warn?.(leftOut);
  else if (!mayHoldWork) removePath(folder);
  if (trouble === undefined) return { code: code ?? 1, kept };
  if (kept === null || explain(trouble).includes(kept)) throw trouble as Error;
  throw new Failure("runner", explain(trouble), `Its box is kept until \`clt box remove ${kept}\`.`);
}

/** `clt agent daemon`: this very process becomes the daemon. */
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { outcomeNote } from "../../../machines/rules/work.ts";
import { Failure } from "../../../runtime/errors.ts";
import { protocolVersion } from "../../../runtime/socket/protocol.ts";
import { askToExit, describe } from "../../daemon/client.ts";
import type { Daemon } from "../../daemon/daemon.ts";
import type { runDaemon } from "../../daemon/main.ts";
import { daemonProgram, findDaemon } from "../../daemon/start.ts";
import { latestRun } from "../../state/runs.ts";
import type { Call } from "../operation.ts";

const patienceMs = 60_000;

/** An on-demand daemon gives way, and so does one of another build. */
async function makeRoom(): Promise<void> {
  const connection = await findDaemon();
  if (!connection) return sleep(20);
  const { pid, build, protocol } = connection.peer;
  try {
    const other = protocol === protocolVersion ? await describe(connection).catch(() => null) : { serving: true };
    if (other?.serving && (build === CLT_BUILD || protocol !== protocolVersion)) {
      throw new Failure(
        "running",
        `A daemon is already running (pid ${pid}).`,
        "`clt agent status` shows what it is doing.",
      );
    }
    await askToExit(connection);
  } finally {
    connection.close();
  }
}

function endOf(root: string, id: string): string {
  const work = latestRun(root, id)?.work;
  return work?.next.kind === "finish" ? `"${work.title}" done: ${outcomeNote(work)}` : "is the person's again.";
}

/** One line for each change in a task's course. */
function narrate({ tree }: Daemon, say: (line: string) => void): void {
  const known = new Map<string, Map<string, string>>();
  tree.host.subscribe((changed) => {
    for (const project of new Set(changed.flatMap((actor) => tree.projectById(actor) ?? []))) {
      const { tasks, problem } = tree.statusOf(project);
      const now = new Map(tasks.map(({ id, title, phase, reason }) => [id, `${id} "${title}" ${phase}: ${reason}`]));
      if (problem !== null) now.set("", problem);
      const earlier = known.get(project.id);
      for (const [id, line] of now) if (earlier?.get(id) !== line) say(`${project.root}: ${line}`);
      for (const id of earlier?.keys() ?? [])
        if (id !== "" && !now.has(id)) say(`${project.root}: ${id} ${endOf(project.root, id)}`);
      if (now.size > 0) known.set(project.id, now);
      else known.delete(project.id);
    }
  });
}

export async function foreground(_input: unknown, call: Call<string>): Promise<null> {
  if (call.daemon)
    throw new Failure("running", "A daemon is already running.", "Run `clt agent daemon` in a terminal.");
  const program = createRequire(__filename)(daemonProgram()) as { runDaemon: typeof runDaemon };
  const log = (line: string) => call.progress(line);
  const ready = (daemon: Daemon) => {
    narrate(daemon, log);
    log(`The daemon is running (pid ${process.pid}). Ctrl-C ends it and leaves running tasks alone.`);
  };
  // It must not keep a drive from being unmounted.
  process.chdir("/");
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await makeRoom()) {
    try {
      if (await program.runDaemon({ serving: true, caller: null, signal: call.signal, log, ready })) return null;
    } catch (error) {
      // The daemon's bundle has a Failure class of its own.
      const { code = "daemon", message, hint } = error as Partial<Failure> & Error;
      throw new Failure(code, message, hint);
    }
  }
  throw new Failure("running", "Another daemon holds the lock and does not answer.", "End that process and try again.");
}

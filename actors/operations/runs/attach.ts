/** `clt attach`. The daemon has the session opened under a keeper, and the caller's own process joins it. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDone } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import { joinTerminal } from "../../../runtime/keeper/terminal-client.ts";
import { callDaemon } from "../../daemon/client.ts";
import { pty } from "../../doctor/install.ts";
import { readStatus } from "../../state/published.ts";
import type { Call } from "../operation.ts";
import { openConsole, requireTerminal } from "./console.ts";
import type { InputOf } from "./index.ts";
import { joinStep, terminalOf } from "./join.ts";
import { daemonOf, workOf, type OrderCall } from "./orders.ts";
import { explained, refusal, Standing, type Explained, type Target } from "./standing.ts";
import { askToVisit } from "./visit.ts";

const lookMs = 25;
const leaveMs = 15_000;

interface Opened {
  id: string;
  /** Where the keeper of its pty listens. Null if the person gave up waiting. */
  socket: string | null;
}

async function openSession(input: InputOf<"attach">, call: OrderCall): Promise<Opened> {
  const { root, signal } = call;
  const { tree } = daemonOf(call);
  const id = await askToVisit(input, call);
  for (let said = ""; !signal.aborted; await sleep(lookMs)) {
    const work = workOf(call, id);
    const status = tree.project(root)?.tasks[id];
    if (work?.visit?.call !== call.id || !work.run) {
      const now = new Standing(call).byId(id);
      throw now ? refusal(now, "was not opened") : new Failure("not-found", "Its card was taken away.");
    }
    const socket = work.visit.stage === "open" && terminalOf(work, work.run);
    if (socket && existsSync(socket)) return { id, socket };
    const text = status?.phase === "queued" ? `${status.reason} Ctrl-C gives up.` : said;
    if (text !== said) call.progress({ kind: "notice", text: (said = text) });
  }
  await tree.tell(root, { type: "stop", task: id });
  return { id, socket: null };
}

/** A task that is done has no run to be part of, so its session opens in the checkout. */
async function reopenFinished(target: Target, call: Call<unknown>): Promise<Explained | null> {
  const { card, readiness } = target;
  if (!card?.session || (readiness.started && !isDone(card))) return null;
  if (!isDone(card))
    throw refusal(target, "has a session that clt has not taken up; `clt run` or `clt resume` it first");
  await openConsole(card, {}, card.session, call);
  return explained(target);
}

export async function attach(input: InputOf<"attach">, call: OrderCall): Promise<Opened | Explained> {
  if (call.daemon) return openSession(input, call);
  requireTerminal("attach");
  const here = call as Call<unknown>;
  const named = new Standing(call).find(input.task);
  const finished = await reopenFinished(named, here);
  if (finished) return finished;
  if (named.id !== null && (await joinStep(named.id, call)))
    return explained(new Standing(call).byId(named.id) ?? named);
  // Nothing is stopped for a session that could not be opened.
  const [{ level, detail, fix } = { level: "ok", detail: "", fix: null }] = await pty(call.env);
  if (level !== "ok") throw new Failure("no-pty", detail, fix ?? undefined);

  const { id, socket } = (await callDaemon("attach", input, here)) as Opened;
  if (socket !== null) await joinTerminal(socket, call.signal);
  const after = { ...here, signal: new AbortController().signal };
  const isStillOpen = () => readStatus(call.root).tasks.some((task) => task.id === id && task.attended);
  // This also brings back a daemon that died meanwhile, and lends it an environment.
  for (const deadline = Date.now() + leaveMs; Date.now() < deadline; await sleep(lookMs)) {
    await callDaemon("daemon.wake", {}, after);
    if (!isStillOpen()) break;
  }
  const target = new Standing(call).byId(id);
  return target ? explained(target) : { id, socket: null };
}

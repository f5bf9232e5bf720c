import { statSync } from "node:fs";
import { resolve } from "node:path";
import { agentNames, type AgentName } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import { profileProblem } from "../../accounts/lineup.ts";
import { loginFor } from "../../accounts/login.ts";
import { decode, encode, isText } from "../../board/bytes.ts";
import { Refusal } from "../../guardian/agents/agent.ts";
import { hasBlock, writeBlock } from "../../memory/block.ts";
import { addNotes, readBytes, withLock } from "../../memory/files.ts";
import { readWithArchive } from "../../memory/memory.ts";
import { clipped, idOf, parseNotes, type Draft } from "../../memory/note.ts";
import { readExchange, transcriptsIn, type Transcript } from "../../memory/sessions.ts";
import { redactor } from "../../redact.ts";
import { usageError } from "../input.ts";
import type { Call } from "../operation.ts";
import { openConsole, requireTerminal, setupFor } from "../runs/console.ts";
import { compile } from "./handoffs.ts";
import type { InputOf } from "./index.ts";
import { shown, type Shown } from "./shown.ts";
import { sessionOrigin } from "./writer.ts";

const summaryBytesMax = 1 << 20;
const transcriptsMax = 500;

type Found = Pick<Draft, "type" | "text">;

/** Returns those that were new. */
function store(found: readonly Found[], agent: AgentName | undefined, { root, env }: Call): Promise<Shown[]> {
  return withLock(root, () => {
    const known = new Set(readWithArchive(root).map(({ id }) => id));
    const drafts = found
      .map(({ type, text }): Draft => ({ type, text: clipped(text), origin: sessionOrigin(agent), at: Date.now() }))
      .filter((draft) => !known.has(idOf(draft)) && known.add(idOf(draft)));
    addNotes(root, "runs", drafts);
    return drafts.map((draft) => shown({ ...draft, id: idOf(draft), state: "open" }, redactor(env)));
  });
}

/** The config folder of that login, unless it cannot be used here. */
const homesOf = (account: Parameters<typeof loginFor>[0], { env }: Call): Promise<string[]> =>
  loginFor(account, env).then(
    ({ home }) => [home],
    (error: unknown) => {
      if (error instanceof Refusal) return [];
      throw error;
    },
  );

/** Those of the login that a console would use, and without `profile` of the agent's usual one too. Newest first. */
async function transcriptsOf(agents: readonly AgentName[], profile: string | undefined, call: Call) {
  const problem = profile && profileProblem(profile);
  if (problem) throw new Failure("not-found", problem);
  const found: Transcript[][] = [];
  for (const agent of agents) {
    const setup = setupFor(undefined, { agent, profile }, null, call);
    const own = await homesOf({ ...setup, agent }, call);
    const usual = profile ? [] : await homesOf({ ...setup, agent, profile: null }, call);
    for (const home of new Set([...own, ...usual])) found.push(transcriptsIn(agent, home));
  }
  return found.flat().sort((a, b) => b.changedAt - a.changedAt);
}

async function captureFirst(transcripts: readonly Transcript[], call: Call) {
  const redact = redactor(call.env);
  for (const transcript of transcripts.slice(0, transcriptsMax)) {
    const exchange = await readExchange(transcript, call.root);
    if (!exchange) continue;
    const [asked, answered] = [redact(exchange.asked), redact(exchange.answered)];
    const summary = `A session began with "${clipped(asked, 200)}" and ended: ${clipped(answered, 600)}`;
    const found: Found[] = [...parseNotes(encode(answered), { typedOnly: true }), { type: "summary", text: summary }];
    const { agent, id } = transcript;
    return { session: `${agent}:${id}`, notes: await store(found, agent, call) };
  }
  return null;
}

function notesInFile(path: string, { env }: Call): Found[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new Failure("not-found", `${path} is not a file.`, "Give the path of a Markdown summary.");
  if (stat.size > summaryBytesMax) throw usageError("memory capture", `${path} is over 1 MiB, too long for a summary.`);
  const bytes = readBytes(path);
  if (!isText(bytes)) throw new Failure("damaged", `${path} is not valid UTF-8 text.`, "Save it as UTF-8.");
  const found = parseNotes(encode(redactor(env)(decode(bytes)))).filter(({ ticked }) => !ticked);
  if (found.length > 0) return found;
  throw new Failure("not-found", `${path} has no open list item.`, "List each note under a heading such as Decisions.");
}

export async function capture({ agent, profile, session, file }: InputOf<"capture">, call: Call) {
  if (file !== undefined && session !== undefined)
    throw usageError("memory capture", "Give --file or --session, not both.");
  if (file !== undefined)
    return { session: null, notes: await store(notesInFile(resolve(call.cwd, file), call), agent, call) };
  const transcripts = await transcriptsOf(agent ? [agent] : agentNames, profile, call);
  const named = transcripts.filter(
    (one) => session === undefined || [one.id, `${one.agent}:${one.id}`].includes(session),
  );
  const captured = await captureFirst(named, call);
  if (captured) return captured;
  const message = `No answered session${session ? ` ${session}` : ""} that you ran in ${call.root} was found.`;
  throw new Failure("not-found", message, "Runs are summarised by themselves. For a summary of your own, use --file.");
}

export async function switchTo({ budget, ...options }: InputOf<"switch">, call: Call) {
  if (call.daemon) throw new Failure("no-terminal", "`clt memory switch` runs in a terminal, not in the daemon.");
  requireTerminal("memory switch", "clt memory compile");
  const { agent, profile } = options;
  const hadBlock = hasBlock(call.root, agent);
  const compiled = await compile({ agent, budget }, call);
  const since = Date.now();
  const { code } = await openConsole(undefined, options, null, call).catch((error: unknown) => {
    // A session that never opened leaves no edit in the checkout.
    if (!hadBlock) writeBlock(call.root, agent, null);
    throw error;
  });
  const recent = (await transcriptsOf([agent], profile, call)).filter(({ changedAt }) => changedAt >= since);
  return { compiled, code, captured: await captureFirst(recent, call) };
}

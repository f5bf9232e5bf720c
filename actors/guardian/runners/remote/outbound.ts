/** What goes to a box for one process: the tree, a copy of the board, the agent's session, and a profile's login. */
import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { basename, join, relative } from "node:path";
import type { Patch } from "../../../../machines/rules/delivery.ts";
import type { AgentJob, Away, Job, ProcessSpec } from "../../../../machines/rules/process.ts";
import { Failure } from "../../../../runtime/errors.ts";
import { listFolder, makePrivateFolder, readText, removePath } from "../../../../runtime/files.ts";
import { fileSource } from "../../../../runtime/lines.ts";
import { filesAt, wrap } from "../../../../runtime/parcel.ts";
import { profileProblem } from "../../../accounts/lineup.ts";
import { findProvider } from "../../../config/catalog.ts";
import { homeOf, profileHome, readProfile } from "../../../config/profiles.ts";
import { loadTables } from "../../../config/settings.ts";
import type { Template } from "../../../config/tables.ts";
import { settingLine } from "../../../config/toml.ts";
import { makePack } from "../../../git/packs.ts";
import { ownExcludes } from "../../../git/provisions.ts";
import { repositoryOf } from "../../../git/repository.ts";
import { snapshot } from "../../../git/snapshots.ts";
import { commitTree, isUnder } from "../../../git/trees.ts";
import { pathOf as memoryPath } from "../../../memory/files.ts";
import type { Env } from "../../../redact.ts";
import { lacking } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/index.ts";
import type { Link } from "./link.ts";
import { chunkBytes, type Order } from "./terms.ts";

const noticeableMegabytes = 10;

type File = readonly [string, Buffer];

export const agentHome = (job: AgentJob, env: Env): string => homeOf(agentNamed(job.agent), job.profile, env);

/** The checkout has no commit that stands for it, so one is made of the files as the task found them. */
export async function patchToSend({ root, tree }: ProcessSpec, { patch, found }: Away): Promise<Patch> {
  if (patch) return patch;
  const to = tree === "base" ? found : await snapshot(root);
  if (!to)
    throw new Failure(
      "runner",
      "A runner needs a Git repository, as the files travel as a tree.",
      "Run `git init` and commit.",
    );
  return { base: await commitTree(root, found ?? to, "The project before the task"), from: found ?? to, to };
}

/** The one secret of the environment that travels. Throws a Refusal. */
export function keyToSend({ job }: ProcessSpec, env: Env): string | undefined {
  if (job.kind !== "agent" || !job.profile) return undefined;
  const problem = profileProblem(job.profile);
  if (problem) throw lacking(problem);
  const name = readProfile(job.profile)?.key;
  if (name && !env[name])
    throw lacking(
      `The profile ${job.profile} needs its key in ${name}, which is not set where clt runs its work.`,
      "login",
    );
  return name ? env[name] : undefined;
}

/** A console's agent must know what it draws on. */
export function terminalOf(job: Job, { TERM, COLORTERM }: Env): Record<string, string> {
  return job.kind === "agent" && job.interactive ? { ...(TERM && { TERM }), ...(COLORTERM && { COLORTERM }) } : {};
}

/** `~` in it is the home folder there. Any other path in `writable` is this machine's alone. */
function portable({ command, resume, writable = [], ...rest }: Template): Template {
  const home = homedir();
  const fromHome = (word: string) => (isUnder(word, home) ? `~${word.slice(home.length)}` : word);
  return {
    ...rest,
    command: command.map(fromHome),
    ...(resume && { resume: resume.map(fromHome) }),
    writable: writable.filter((path) => isUnder(path, home)).map(fromHome),
  };
}

function* agentFiles(job: AgentJob, env: Env): Generator<File> {
  const [agent, home] = [agentNamed(job.agent), agentHome(job, env)];
  const [template, provider] = [loadTables().agents[job.agent], findProvider(job.provider)];
  if (template)
    yield ["config/clt/config.toml", Buffer.from(settingLine("agents", { [job.agent]: portable(template) }))];
  if (provider) yield ["config/clt/models.json", Buffer.from(JSON.stringify({ format: 1, providers: [provider] }))];
  for (const name of job.profile ? listFolder(profileHome(job.profile)) : [])
    if (/\.(json|toml)$/.test(name)) yield* filesAt(join(home, name), `login/${name}`);
  for (const path of job.session === null ? [] : agent.transcripts(home, job.session, 0))
    yield* filesAt(path, `session/${relative(home, path)}`);
}

/** `clt`, called in the box, reads these. */
function* luggage({ root, job }: ProcessSpec, env: Env): Generator<File> {
  if (job.kind === "check") return;
  for (const name of listFolder(join(root, "tasks")))
    if (/^((todo|doing|done|backlog|memory)\.md|todo|doing|done|backlog)$/.test(name))
      yield* filesAt(join(root, "tasks", name), `project/tasks/${name}`);
  yield* filesAt(join(root, "clt.toml"), "project/clt.toml");
  yield* filesAt(join(root, ".clt"), "project/.clt");
  yield* filesAt(memoryPath(root, "runs"), "memory/runs.md");
  if (job.kind === "agent") yield* agentFiles(job, env);
}

async function upload(link: Link, read: (offset: number) => Buffer, signal: AbortSignal): Promise<string> {
  const name = randomUUID();
  for (let offset = 0, data = read(0); data.length > 0; data = read((offset += data.length))) {
    signal.throwIfAborted();
    await link.ask("put", { upload: name, data: data.toString("base64") });
  }
  return name;
}

interface Sending {
  spec: ProcessSpec;
  patch: Patch;
  /** The box is a boundary already. */
  confines: boolean;
  env: Env;
  /** Ours to use and remove. */
  scratch: string;
  signal: AbortSignal;
  say(this: void, text: string): void;
}

export async function send(link: Link, { spec, patch, confines, env, scratch, signal, say }: Sending): Promise<Order> {
  const { root, job } = spec;
  const { top, prefix, commonDir } = await repositoryOf(root);
  const excludes = `${await ownExcludes(root)}\n${readText(join(commonDir, "info/exclude")) ?? ""}`;
  const parcel = await wrap(luggage(spec, env));
  const trees = [patch.from, patch.to, ...(spec.away?.shown ?? [])];
  const cargo = { commit: patch.base, trees, known: await link.ask("known", null) };
  makePrivateFolder(scratch);
  try {
    const pack = fileSource(await makePack(root, join(scratch, "out"), cargo));
    const megabytes = Math.round((pack.size() + parcel.length) / 1e6);
    if (megabytes >= noticeableMegabytes) say(`Sending ${megabytes} MB to the runner.`);
    // The paths in `writable` are this machine's.
    const there = job.kind === "agent" ? { ...job, access: confines ? "full" : job.access, writable: [] } : job;
    return {
      spec: { ...spec, job: there },
      patch,
      project: { name: basename(top), prefix, excludes },
      pack: await upload(link, (offset) => pack.read(offset, chunkBytes), signal),
      parcel: await upload(link, (offset) => parcel.subarray(offset, offset + chunkBytes), signal),
      profile: job.kind === "agent" && job.profile ? readProfile(job.profile) : null,
    };
  } finally {
    removePath(scratch);
  }
}

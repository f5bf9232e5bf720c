/**
 * The first thing that a keeper in a box runs, so that it too happens once, outlasts the connection and can be stopped.
 * It returns a script with which the keeper's shell becomes the process. That passes through a pipe alone.
 */
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { AgentJob, ProcessSpec } from "../../../../machines/rules/process.ts";
import { explain, Failure } from "../../../../runtime/errors.ts";
import { removePath } from "../../../../runtime/files.ts";
import { fileSource } from "../../../../runtime/lines.ts";
import { putFile, unwrap } from "../../../../runtime/parcel.ts";
import { shellQuoted } from "../../../../runtime/programs.ts";
import { profileHome, writeProfile } from "../../../config/profiles.ts";
import { tracesOf, type Env } from "../../../redact.ts";
import { projectPath } from "../../../state/paths.ts";
import { Refusal } from "../../agents/agent.ts";
import { agentCommand, environmentFor, labelFor, launchFor } from "../../launch.ts";
import type { ProcessFiles } from "../files.ts";
import { agentHome } from "../remote/outbound.ts";
import type { Order } from "../remote/terms.ts";
import type { Launch } from "../runner.ts";
import { keyVariable, type Begun, type Layout } from "./layout.ts";
import { placeTree } from "./tree.ts";

function unpack(box: Layout, order: Order, env: Env): void {
  const { spec, profile } = order;
  if (spec.job.kind === "check") return;
  const root = box.root(order);
  const contents = [...unwrap(readFileSync(join(box.uploads, order.parcel)))];
  const under = (part: string) =>
    contents.flatMap(([path, data]) =>
      path.startsWith(`${part}/`) ? [[path.slice(part.length + 1), data] as const] : [],
    );
  for (const old of [join(root, "tasks"), join(root, ".clt"), box.files(spec.name).inbox]) removePath(old);
  if (profile) writeProfile(profile);
  const places = {
    project: root,
    memory: projectPath(root, "memory"),
    config: join(box.folder, "config"),
    login: profileHome(profile?.name ?? ""),
  };
  for (const [part, folder] of Object.entries(places))
    for (const [path, data] of under(part)) putFile(join(folder, path), data);
  if (spec.job.kind !== "agent") return;
  // A session's files only ever grow, and this may be the very folder that they came from.
  const home = agentHome(spec.job, env);
  for (const [path, data] of under("session"))
    if (fileSource(join(home, path)).size() < data.length) putFile(join(home, path), data);
}

function scriptFor({ argv, env }: Pick<Launch, "argv" | "env">, cwd: string): string {
  const names = Object.keys({ ...process.env, ...env }).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  const settings = names.map((name) =>
    env[name] === undefined ? `command unset ${name}` : `command export ${name}=${shellQuoted(env[name])}`,
  );
  const words = argv.map(shellQuoted).join(" ");
  return [...settings, `cd ${shellQuoted(cwd)} || exit`, "unset OLDPWD", `exec ${words}`].join("\n");
}

/**
 * A console's agent needs the terminal of another session, so the keeper only passes the script on, and waits. The
 * agent has the keeper's mark in its environment, and so is stopped with it.
 */
async function offerConsole(job: AgentJob, files: ProcessFiles, cwd: string, callers: Env) {
  const { temp } = files.site(cwd, job.kind);
  const { argv, env, home, session } = await agentCommand(job, { cwd, temp, inbox: temp }, callers, randomUUID());
  const pipe = join(files.folder, "pipe");
  execFileSync("mkfifo", ["-m", "600", pipe]);
  const script = scriptFor({ argv, env: environmentFor(env) }, cwd);
  return {
    label: { ...labelFor(job), home, session, pipe, at: Date.now() },
    script: `printf %s ${shellQuoted(script)} >${shellQuoted(pipe)}; while sleep 86400; do :; done`,
  };
}

async function startProcess(spec: ProcessSpec, files: ProcessFiles, cwd: string, callers: Env) {
  const launch = await launchFor(spec, files.site(cwd, spec.job.kind), callers);
  const input = join(files.folder, "input");
  putFile(input, launch.stdin);
  return { label: launch.label, script: `${scriptFor(launch, cwd)} <${shellQuoted(input)}` };
}

async function begin(box: Layout, order: Order): Promise<string> {
  const { spec, patch, profile } = order;
  const { [keyVariable]: key, ...own } = box.env;
  const ports = spec.portBase === null ? {} : { CLT_PORT_BASE: String(spec.portBase) };
  const takenAt = Date.now();
  const files = box.files(spec.name);
  files.setLabel({ ...labelFor(spec.job), traces: tracesOf(own), preparing: true });
  const { worktree, failed } = await placeTree(box, order, { ...environmentFor(own), ...ports });
  // As at home: on the task's own changes, a set-up that fails is a failed check, which its agent may mend.
  const isOwnDoing = patch.from !== patch.to && spec.job.kind !== "command";
  if (failed && !isOwnDoing)
    throw new Failure(
      "runner",
      `The set-up command \`${failed.command}\` exited with ${failed.code}.`,
      `See \`clt logs ${spec.task}\`.`,
    );
  if (failed && spec.job.kind === "check") return `exit ${failed.code}`;

  const callers = { ...own, ...(profile?.key && { [profile.key]: key }) };
  unpack(box, order, callers);
  const cwd = join(worktree.folder, spec.directory);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Failure("runner", `${spec.directory} is not a folder of the project.`);
  const { label, script } =
    spec.job.kind === "agent" && spec.job.interactive
      ? await offerConsole(spec.job, files, cwd, callers)
      : await startProcess(box.spec(order, worktree), files, cwd, callers);
  box.write(spec.name, "begun", { cwd, takenAt } satisfies Begun);
  files.setLabel(label);
  return script;
}

export async function prepare(box: Layout, name: string): Promise<string> {
  try {
    const order = box.read<Order>(name, "order");
    if (!order) throw new Error("Its order is missing.");
    return await begin(box, order);
  } catch (error) {
    box.write(name, "obstacle", (error instanceof Refusal ? error.message : explain(error)).slice(0, 2_000));
    return "exit 1";
  } finally {
    removePath(box.uploads);
  }
}

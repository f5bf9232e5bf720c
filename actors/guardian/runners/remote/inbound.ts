/** What comes back from a box: output and sessions as they grow, and at the end the work. Nothing there is trusted. */
import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { listed, type Patch, type Span } from "../../../../machines/rules/delivery.ts";
import type { ProcessSpec } from "../../../../machines/rules/process.ts";
import { errnoOf, Failure, messageOf } from "../../../../runtime/errors.ts";
import { listFolder, makePrivateFolder, readJson, readText, removePath, writeJson } from "../../../../runtime/files.ts";
import { fileSource } from "../../../../runtime/lines.ts";
import { isInnerPath, putFile, unwrap } from "../../../../runtime/parcel.ts";
import { stageFile } from "../../../../runtime/replace.ts";
import { profileHome } from "../../../config/profiles.ts";
import { applyToCheckout, applyToWorktree } from "../../../git/apply.ts";
import { git } from "../../../git/git.ts";
import { takePack } from "../../../git/packs.ts";
import { keepWork } from "../../../git/refs.ts";
import { repositoryOf } from "../../../git/repository.ts";
import { Worktree } from "../../../git/worktree.ts";
import { valuePath } from "../../../state/inbox.ts";
import { noteLeftOut } from "../../../state/runs.ts";
import { agentNamed } from "../../agents/index.ts";
import type { ProcessFiles } from "../files.ts";
import type { Link } from "./link.ts";
import { streams, type Answer } from "./terms.ts";

/** A little past the most that a process may print, so that its guardian sees the flood. */
const streamBytesMax = (1 << 30) + (1 << 20);

const packBytesMax = 4 * 2 ** 30;
const sessionFilesMax = 200;

/** What this machine is short of for now. */
const shortage = /^E(NOSPC|DQUOT|[MN]FILE|NOMEM|AGAIN)$/;

/** Each byte is written at its own place, so fetching twice, or a folder that both machines share, does no harm. */
async function fetchRest(link: Link, name: string, file: string, size: number, path: string) {
  for (let offset = fileSource(path).size(); offset < size;) {
    const data = Buffer.from(await link.ask("read", { name, file, offset }), "base64");
    if (data.length === 0) return;
    makePrivateFolder(dirname(path));
    const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
    try {
      offset += writeSync(fd, data, 0, data.length, offset);
    } finally {
      closeSync(fd);
    }
  }
}

/** `home` is the agent's folder here. Only what has the name of one of its session files may go there. */
export async function mirror(
  link: Link,
  { name, job }: ProcessSpec,
  files: ProcessFiles,
  home: string | null,
  seen: Answer<"look">,
) {
  const sessionFile = job.kind === "agent" ? agentNamed(job.agent).sessionFile : null;
  function pathOf(file: string): string | null {
    if (streams.includes(file)) return join(files.folder, file);
    const inHome = file.slice("session/".length);
    return home && isInnerPath(inHome) && sessionFile?.test(inHome) ? join(home, inHome) : null;
  }
  // A box could name new files for ever, so all of a process's session shares the room of one stream.
  const record = join(files.folder, "sessions.json");
  const taken = new Map(readJson<[string, number][]>(record));
  for (const { file, size } of seen.files) {
    const path = pathOf(file);
    if (!path) continue;
    if (!streams.includes(file) && size > (taken.get(file) ?? 0)) {
      const all = new Map(taken).set(file, size);
      if (all.size > sessionFilesMax || [...all.values()].reduce((sum, one) => sum + one) > streamBytesMax) continue;
      writeJson(record, [...taken.set(file, size)], { fsync: false });
    }
    await fetchRest(link, name, file, Math.min(size, streamBytesMax), path);
  }
  for (const { name, text } of seen.mail) putFile(join(files.inbox, name), text);
  const display = valuePath(files.inbox, "display");
  if (seen.display !== undefined && seen.display !== readText(display)) putFile(display, seen.display);
}

function loginPath({ job }: ProcessSpec): string | null {
  const file = job.kind === "agent" && job.profile && agentNamed(job.agent).login.file;
  return file ? join(profileHome(job.profile ?? ""), file) : null;
}

const digest = (text: string | null) => (text === null ? null : createHash("sha256").update(text).digest("hex"));

export const loginDigest = (spec: ProcessSpec): string | null => digest(readText(loginPath(spec) ?? ""));

/** Renewing a login ends the old one, so the new one must come home, unless another run's has come first. */
export function takeLogin(spec: ProcessSpec, sent: string | null, login: string | null): void {
  const path = loginPath(spec);
  if (path && login && sent !== null && sent !== digest(login) && sent === loginDigest(spec))
    stageFile(path, login).commit();
}

/** A full disk is waited out. Anything else is a fault of what came. */
async function unlessUnsound(pack: string, take: () => Promise<void>): Promise<void> {
  try {
    await take();
  } catch (error) {
    if (shortage.test(errnoOf(error) ?? "") || /No space left|quota/i.test(messageOf(error))) throw error;
    throw new Failure(
      "runner",
      `What came back from the runner is not sound, and is left in ${pack}. ${messageOf(error)}`,
    );
  }
}

async function takeIntoCheckout({ root, task, generation, name }: ProcessSpec, { run }: ProcessFiles, span: Span) {
  const ref = `${task}/${generation}.${parseInt(name)}.away`;
  await keepWork(root, ref, span);
  const { inTheWay, leftOut } = await applyToCheckout(root, span);
  if (inTheWay.length > 0) {
    const cause = `You changed ${listed(inTheWay)} while it worked on that elsewhere, so none of its changes are in the checkout.`;
    throw new Failure("runner", cause, `They are kept: \`git cherry-pick -n refs/clt/work/${ref}\` merges them.`);
  }
  if (leftOut.length > 0)
    noteLeftOut(
      run,
      `Its changes to ${listed(leftOut)} are not in the checkout: they are ignored here, or outside the project. They are kept on refs/clt/work/${ref}.`,
    );
}

type Packed = NonNullable<Answer<"gather">["work"]>;

export const comesWhole = ({ packBytes, stayed }: Packed): boolean => packBytes <= packBytesMax && !stayed;

/** Safe to repeat. Throws a Failure with the code `runner` if the work cannot be put where it belongs. */
export async function takeWork(link: Link, spec: ProcessSpec, files: ProcessFiles, sent: Patch, work: Packed) {
  const { root, name, tree: where } = spec;
  const { top } = await repositoryOf(root);
  const keep = join(files.run, "stranded");
  const [pack, stranded] = [join(files.folder, "work.pack"), join(files.folder, "stranded.gz")];
  if (work.packBytes > packBytesMax)
    throw new Failure(
      "runner",
      "Its changes are larger than 4 GiB, so they stay on the runner.",
      "Have Git ignore what is not source.",
    );
  await fetchRest(link, name, "work", work.packBytes, pack);
  await fetchRest(link, name, "stranded", Math.min(work.strandedBytes, streamBytesMax), stranded);
  await unlessUnsound(pack, async () => {
    if (work.packBytes > 0) await takePack(top, pack, { strict: true });
    await git(root, ["cat-file", "tree", `${work.tree}^{tree}`]);
    if (work.strandedBytes > 0)
      for (const [path, data] of unwrap(readFileSync(stranded))) putFile(join(keep, path), data);
  });
  if (work.tree !== sent.to && typeof where === "object") {
    const worktree = await Worktree.holding(root, where.folder);
    await unlessUnsound(pack, () => applyToWorktree(worktree, sent, work.tree));
  } else if (work.tree !== sent.to) await takeIntoCheckout(spec, files, { from: sent.to, to: work.tree });
  if (work.strandedBytes > 0 && where === "checkout")
    noteLeftOut(files.run, `Its changes under ${listed(listFolder(keep))} are not in the checkout, but in ${keep}.`);
  for (const path of [pack, stranded]) removePath(path);
  if (work.stayed) {
    const cause = `Its changes are back, but not the files that no commit can hold. ${work.stayed}`;
    throw new Failure("runner", cause, "Fetch from the runner what you need of them.");
  }
}
